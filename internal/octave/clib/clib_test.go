package clib

import "testing"

func TestAppendFloat(t *testing.T) {
	for _, c := range []struct {
		x          float64
		conversion byte
		precision  int
		want       string
	}{
		{100000, 'g', 6, "100000"}, {999999.5, 'g', 6, "1e+06"}, {0.0001, 'g', 6, "0.0001"}, {0.00001234, 'G', 6, "1.234E-05"},
		{0, 'g', 6, "0"}, {25, 'g', 0, "2e+01"}, {1e22, 'g', 30, "10000000000000000000000"}, {2.5, 'f', 0, "2"}, {1e100, 'e', 2, "1.00e+100"},
	} {
		if got := string(appendFloat(nil, c.x, c.conversion, c.precision)); got != c.want {
			t.Errorf("%%.%d%c of %v is %s, want %s", c.precision, c.conversion, c.x, got, c.want)
		}
	}
}
