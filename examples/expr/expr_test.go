package main

import (
	"math"
	"testing"

	"github.com/sinter/sinter/host"
)

func TestFormulas(t *testing.T) {
	for source, want := range map[string]float64{
		"1 - 2 - x * -3 / (4 + 2)":                      1,
		"if x > 3 then sqrt(x) else 0":                  2,
		"(let x = x + 1 in x * x) + x":                  29,
		"sum i = 1 to x of sum j = 1 to i of j":         20,
		"sum i = 1 to x of if i < 3 then 0 else cos(0)": 2,
		"exp(x)": math.Exp(4),
	} {
		store := host.NewStore()
		defer store.Close()
		module, err := translate(source)
		if err != nil {
			t.Fatal(err)
		}
		formula, err := load(t.Context(), store, module)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := formula(t.Context(), 4); got != want || err != nil {
			t.Errorf("%s: got %v and %v, want %v", source, got, err, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for source, want := range map[string]string{
		"x + y":       "formula:1:5: expected a number or a known name",
		"if x then 1": `formula:1:12: expected "else"`,
		"1 2":         "formula:1:3: expected an operator",
	} {
		if _, err := translate(source); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}
