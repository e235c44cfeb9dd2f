package libm_test

import (
	"encoding/binary"
	"flag"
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

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/core/internal/libm"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/internal/compiled"
	"github.com/sinter/sinter/internal/ssa/sir"
	"github.com/sinter/sinter/internal/testenv"
	"github.com/sinter/sinter/targets"
)

var samples = flag.Int("samples", 10_000, "the number of arguments of each kind")

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func arity(name string) int {
	if name == "pow" || name == "atan2" || name == "hypot" {
		return 2
	}
	return 1
}

// link returns a function of the package. Its second result is false if it asked the host.
func link(t *testing.T, name string) func(x, y float64) (float64, bool) {
	n := arity(name)
	source := fmt.Sprintf("import func @%s(%s) -> f64\nexport func @f(%%x: f64, %%y: f64) -> f64 {\n%%r = call @%[1]s(%[3]s)\nreturn %%r\n}",
		name, []string{"f64", "f64, f64"}[n-1], []string{"%x", "%x, %y"}[n-1])
	options := core.Options{Verify: true}
	if host.CheckNative() == nil {
		options.Target = targets.Host()
	}
	program := must((*core.Module)(compiled.NewModule(nil, libm.Link(must(sir.Parse([]byte(source)))))).Compile(t.Context(), options))
	store, asked, doubles := host.NewStore(), false, []host.ValueType{host.F64, host.F64}
	t.Cleanup(func() { store.Close() })
	fallback := host.NewFunc(host.FuncType{Params: doubles[:n], Results: doubles[:1]}, func(*host.Caller, []uint64) error { asked = true; return nil })
	inst := must(store.Instantiate(t.Context(), must(host.LoadProgram(program)), host.Imports{"env": {name: fallback}}))
	f := must(host.Bind[[2]float64, float64](inst.Func("f")))
	return func(x, y float64) (float64, bool) {
		asked = false
		result := must(f(t.Context(), [2]float64{x, y}))
		return result, !asked
	}
}

// reference is C's answer, and its answer in long doubles less that.
type reference struct{ Rounded, Rest float64 }

func askC(t *testing.T, name string, args [][2]float64) []reference {
	if runtime.GOOS != "linux" {
		t.Skip("it compares with the GNU C library")
	}
	program := filepath.Join(t.TempDir(), "c")
	source := fmt.Sprintf(`#include <math.h>
		#include <stdio.h>
		int main(void) {
			for (double a[2], r[2]; fread(a, 8, 2, stdin); fwrite(r, 8, 2, stdout)) { r[0] = %s(%s); r[1] = %[1]sl(%[2]s) - r[0]; }
		}`, name, []string{"a[0]", "a[0], a[1]"}[arity(name)-1])
	if err := os.WriteFile(program+".c", []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(testenv.Tool(t, "cc"), "-o", program, program+".c", "-lm").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd, results := exec.Command(program), make([]reference, len(args))
	cmd.Stdin = strings.NewReader(string(must(binary.Append(nil, binary.NativeEndian, args))))
	must(binary.Decode(must(cmd.Output()), binary.NativeEndian, results))
	return results
}

func TestAgainstC(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	type kind = func() (x, y float64)
	sized := func(least, most int) float64 { return math.Ldexp(1+r.Float64(), least+r.IntN(most-least)) }
	signed := func(x float64) float64 { return math.Copysign(x, r.NormFloat64()) }
	between := func(least, most int) kind {
		return func() (x, y float64) { return signed(sized(least, most)), signed(sized(least, most)) }
	}
	nearOne := func() float64 { return 1 + signed(sized(-53, -3)) }
	positives := []kind{
		func() (x, y float64) { return sized(-1022, 1023), 0 },
		func() (x, y float64) { return sized(-2, 3), 0 },
		func() (x, y float64) { return nearOne(), 0 },
	}
	angles := []kind{between(-4, 4), between(-40, 23), func() (x, y float64) { return float64(r.IntN(100_000)) * math.Pi / 2, 0 }}
	sines := []kind{between(-4, 0), between(-100, 0), func() (x, y float64) { return signed(1 - sized(-53, -3)), 0 }}
	hyperbolic := []kind{between(-3, 8), between(-60, 0)}
	for name, c := range map[string]struct {
		kinds []kind
		// These are the greatest error, in units of the last place, and the share of results that may differ from C's.
		places, differing float64
	}{
		"exp": {[]kind{between(-3, 9), between(-60, 0)}, 0.52, 0.005},
		"log": {positives, 0.52, 0.005}, "log2": {positives, 0.52, 0.005},
		"log10": {positives, 2.1, 0.005},
		"tanh":  {hyperbolic, 3.5, 0.06},
		"sin":   {angles, 0.52, 0.005}, "cos": {angles, 0.52, 0.005}, "tan": {angles, 0.52, 0.005},
		"atan": {[]kind{between(-8, 8), between(-300, 300)}, 0.52, 0.005}, "atan2": {[]kind{between(-4, 4), between(-300, 300)}, 0.52, 0.005},
		"asin": {sines, 0.52, 0.005}, "acos": {sines, 0.52, 0.005}, "hypot": {[]kind{between(-2, 2), between(-300, 300)}, 0.52, 0.005},
		"sinh": {hyperbolic, 2.5, 0.06}, "cosh": {hyperbolic, 1.5, 0.005},
		"pow": {[]kind{
			func() (x, y float64) { return sized(-8, 8), signed(sized(-8, 6)) },
			func() (x, y float64) { return -sized(-8, 8), float64(r.IntN(100) - 50) },
			func() (x, y float64) {
				x = nearOne()
				return x, signed(sized(0, 9)) / math.Log(math.Nextafter(x, 9)+0x1p-51) / 4
			},
		}, 0.52, 0.005},
	} {
		t.Run(name, func(t *testing.T) {
			var args [][2]float64
			r = rand.New(rand.NewPCG(1, 2))
			for i := range *samples * len(c.kinds) {
				x, y := c.kinds[i%len(c.kinds)]()
				args = append(args, [2]float64{x, y})
			}
			f, differing, declined, worst := link(t, name), 0, 0, 0.0
			for i, want := range askC(t, name, args) {
				got, isOwn := f(args[i][0], args[i][1])
				if !isOwn {
					declined++
					continue
				}
				size := math.Abs(want.Rounded)
				places := math.Abs(got-want.Rounded-want.Rest) / (math.Nextafter(size, math.Inf(1)) - size)
				if worst = max(worst, places); !(places <= c.places) {
					t.Fatalf("%s%v is %v, which is %.3f places from %v", name, args[i], got, places, want.Rounded)
				}
				if got != want.Rounded {
					differing++
				}
			}
			t.Logf("%s: at most %.3f places off; of %d, %d differ from C's and %d went to the host", name, worst, len(args), differing, declined)
			if float64(differing) > c.differing*float64(len(args)) || declined > len(args)/100 {
				t.Fail()
			}
		})
	}
}

// At the edges a function may ask the host. If it does not, it must be right to the bit.
func TestEdges(t *testing.T) {
	edges := []float64{0, 5e-324, 0x1p-1022, 1e-200, 0.5, 1, 2, 3, 0x1p53, 700, 750, 1e22, 1.7e308, math.Inf(1), math.NaN()}
	for _, x := range edges {
		edges = append(edges, -x)
	}
	var args [][2]float64
	for _, x := range edges {
		for _, y := range edges {
			args = append(args, [2]float64{x, y})
		}
	}
	for _, name := range strings.Fields("exp log log2 log10 pow sin cos tan asin acos atan atan2 hypot") {
		f := link(t, name)
		for i, want := range askC(t, name, args) {
			if got, isOwn := f(args[i][0], args[i][1]); isOwn && math.Float64bits(got) != math.Float64bits(want.Rounded) {
				t.Errorf("%s%v is %v, want %v", name, args[i], got, want.Rounded)
			}
		}
	}
}

func TestExactResults(t *testing.T) {
	log2, log10, pow, tanh := link(t, "log2"), link(t, "log10"), link(t, "pow"), link(t, "tanh")
	expect := func(name string, f func(x, y float64) (float64, bool), x, y, want float64) {
		if got, isOwn := f(x, y); !isOwn || math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("%s(%v, %v) is %v, want %v", name, x, y, got, want)
		}
	}
	for n := -22.0; n <= 22; n++ {
		power := must(strconv.ParseFloat(fmt.Sprint("1e", n), 64))
		expect("log10", log10, power, 0, n)
		expect("pow", pow, 10, n, power)
		expect("log2", log2, math.Ldexp(1, 40*int(n)), 0, 40*n)
		expect("pow", pow, (n+23)*(n+23), 1.5, (n+23)*(n+23)*(n+23))
	}
	for _, x := range []float64{1, -1} {
		expect("tanh", tanh, 0*x, 0, 0*x)
		expect("tanh", tanh, 25*x, 0, x)
	}
}
