package clib

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/testenv"
)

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

func TestExactResults(t *testing.T) {
	for _, n := range []float64{-307, -300, -22, 0, 22, 300, 307} {
		if x, _ := strconv.ParseFloat(fmt.Sprint("1e", n), 64); pow(10, n) != x {
			t.Errorf("wrong for the power %v", n)
		}
	}
	if sin(math.Pi) != 1.2246467991473532e-16 || pow(-2, -3) != -0.125 {
		t.Error("wrong at a special point")
	}
}

// TestAgainstC allows one result in a hundred to be a place off, since C's are not all correctly rounded.
func TestAgainstC(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it compares with the GNU C library")
	}
	calls := []string{"sin(x)", "cos(x)", "tan(x)", "pow(y,z)"}
	program := filepath.Join(t.TempDir(), "c")
	source := "#include <math.h>\n#include <stdio.h>\nint main(void) { double x, y, z; while (scanf(\"%la %la %la\", &x, &y, &z) == 3) {"
	for _, call := range calls {
		source += `printf("%.17g\n", ` + call + ");"
	}
	if err := os.WriteFile(program+".c", []byte(source+"}}"), 0o666); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(testenv.Tool(t, "cc"), "-o", program, program+".c", "-lm").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const n = 5000
	random := rand.New(rand.NewPCG(1, 2))
	var input strings.Builder
	var got []float64
	for range n {
		y := math.Exp(random.NormFloat64() * 3)
		x, z := math.Ldexp(random.NormFloat64(), random.IntN(47)-10), 705*(2*random.Float64()-1)/math.Log(y)
		fmt.Fprintf(&input, "%x %x %x\n", x, y, z)
		got = append(got, sin(x), cos(x), tan(x), pow(y, z))
	}
	cmd := exec.Command(program)
	cmd.Stdin = strings.NewReader(input.String())
	out, err := cmd.Output()
	results := strings.Fields(string(out))
	if err != nil || len(results) != len(got) {
		t.Fatalf("%d results: %v", len(results), err)
	}
	off := make([]int, len(calls))
	for i, text := range results {
		if want, _ := strconv.ParseFloat(text, 64); got[i] != want {
			if off[i%len(calls)]++; math.Nextafter(got[i], want) != want {
				t.Errorf("%s is %v, want %v", calls[i%len(calls)], got[i], want)
			}
		}
	}
	for i, count := range off {
		if t.Logf("%s: %d of %d differ", calls[i], count, n); count > n/100 {
			t.Fail()
		}
	}
}
