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
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa/sir"
	"github.com/sinter/sinter/internal/testing/testenv"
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

// link returns a function of the package.
func link(t *testing.T, name string) func(x, y float64) float64 {
	n := arity(name)
	source := fmt.Sprintf("import func @%s(%s) -> f64\nexport func @f(%%x: f64, %%y: f64) -> f64 {\n%%r = call @%[1]s(%[3]s)\nreturn %%r\n}",
		name, []string{"f64", "f64, f64"}[n-1], []string{"%x", "%x, %y"}[n-1])
	options := core.Options{Verify: true}
	if host.CheckNative() == nil {
		options.Target = targets.Host()
	}
	m := must(sir.Parse([]byte(source)))
	libm.Link(m)
	program := must((*core.Module)(compiled.NewModule(nil, m)).Compile(t.Context(), options))
	store := host.NewStore()
	t.Cleanup(func() { store.Close() })
	inst := must(store.Instantiate(t.Context(), must(host.LoadProgram(program)), nil))
	f := must(host.Bind[[2]float64, float64](inst.Func("f")))
	return func(x, y float64) float64 { return must(f(t.Context(), [2]float64{x, y})) }
}

// apart counts the doubles from one to another.
func apart(x, y float64) uint64 {
	switch a, b := math.Float64bits(x), math.Float64bits(y); {
	case math.IsNaN(x) && math.IsNaN(y):
		return 0
	case math.IsNaN(x) || math.IsNaN(y):
		return math.MaxUint64
	default:
		return max(a, b) - min(a, b)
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
	if out, err := exec.Command(testenv.Compiler(t, "cc"), "-o", program, program+".c", "-lm").CombinedOutput(); err != nil {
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
	angles := []kind{between(-4, 4), between(-40, 24), between(23, 1023), func() (x, y float64) { return float64(r.IntN(100_000)) * math.Pi / 2, 0 }}
	sines := []kind{between(-4, 0), between(-1000, 0), func() (x, y float64) { return signed(1 - sized(-53, -3)), 0 }}
	exponents := []kind{between(-3, 10), between(-60, 0), func() (x, y float64) { return 1420*r.Float64() - 710, 0 }}
	points := []kind{between(-4, 4), between(-300, 300), between(-1074, 1023), between(990, 1023), between(-1074, -1000)}
	evenly := func(least, most float64) kind {
		return func() (x, y float64) { return least + (most-least)*r.Float64(), 0 }
	}
	const asC = 0 // as far off as C's is
	for name, c := range map[string]struct {
		kinds  []kind
		places float64 // the greatest error, in units of the last place
	}{
		"exp": {exponents, 0.52},
		"log": {positives, 0.52}, "log2": {positives, 0.52}, "log10": {positives, asC},
		"sin": {angles, 0.52}, "cos": {angles, 0.52}, "tan": {angles, 0.52},
		"atan": {[]kind{between(-8, 8), between(-1074, 1023)}, 0.52}, "atan2": {points, 0.52},
		"asin": {sines, 0.52}, "acos": {sines, 0.52}, "hypot": {points, 0.52},
		"expm1": {exponents, asC}, "log1p": {[]kind{between(-60, 0), between(-3, 3), positives[0]}, asC},
		"sinh": {exponents, asC}, "cosh": {exponents, asC}, "tanh": {exponents, asC},
		"asinh": {[]kind{between(-3, 3), between(-60, 60)}, asC}, "acosh": {positives, asC}, "atanh": {sines, asC},
		"tgamma": {[]kind{evenly(-13, 13), evenly(-190, 175), between(-60, 0)}, asC},
		"lgamma": {[]kind{evenly(0, 9), positives[0], positives[2]}, asC},
		"erf":    {[]kind{evenly(-7, 7), between(-1000, 1)}, asC}, "erfc": {[]kind{evenly(-7, 29), between(-60, 2)}, asC},
		"pow": {[]kind{
			func() (x, y float64) { return sized(-8, 8), signed(sized(-8, 6)) },
			func() (x, y float64) { return -sized(-8, 8), float64(r.IntN(100) - 50) },
			func() (x, y float64) { return sized(-1074, 1023), signed(sized(-3, 1)) },
			func() (x, y float64) {
				x = nearOne()
				return x, signed(sized(0, 12)) / math.Log(math.Nextafter(x, 9)+0x1p-51) / 4
			},
		}, 0.52},
	} {
		t.Run(name, func(t *testing.T) {
			var args [][2]float64
			r = rand.New(rand.NewPCG(1, 2))
			for i := range *samples * len(c.kinds) {
				x, y := c.kinds[i%len(c.kinds)]()
				args = append(args, [2]float64{x, y})
			}
			f, differing, further, furthest := link(t, name), 0, 0, uint64(0)
			if c.places == asC {
				requireOctavesLibrary(t)
			}
			for i, want := range askC(t, name, args) {
				got := f(args[i][0], args[i][1])
				distance := apart(got, want.Rounded)
				furthest = max(furthest, distance)
				if distance > 0 {
					differing++
				}
				if distance > 1 {
					further++
				}
				size := math.Abs(want.Rounded)
				places := math.Abs(got-want.Rounded-want.Rest) / (math.Nextafter(size, math.Inf(1)) - size)
				if distance > 5 || c.places != asC && (distance > 1 || size > 0x1p-960 && places > c.places) {
					t.Fatalf("%s%v is %v, which is %.3f places from %v", name, args[i], got, places, want.Rounded)
				}
			}
			t.Logf("%s: of %d, %d differ from C's, and %d by more than one place: at most %d", name, len(args), differing, further, furthest)
			if differing > len(args)/200 || further > len(args)/1000 {
				t.Fail()
			}
		})
	}
}

// hasOctavesLibrary reports whether C rounds here as for the Octave whose digits scripts print.
func hasOctavesLibrary() bool {
	version, _ := exec.Command("getconf", "GNU_LIBC_VERSION").Output()
	return runtime.GOARCH == "amd64" && string(version) == "glibc 2.36\n"
}

func requireOctavesLibrary(t *testing.T) {
	if !hasOctavesLibrary() {
		t.Skip("it compares with glibc 2.36 on amd64")
	}
}

// TestEdges lets another C library round otherwise, but zeros, infinities and NaNs are the same in all.
func TestEdges(t *testing.T) {
	edges := []float64{0, 5e-324, 0x1p-1022, 1e-200, 0.5, 1, 2, 3, 0x1p53, 700, 710, 750, 1e22, 1.7e308, math.Inf(1), math.NaN()}
	for _, x := range edges {
		edges = append(edges, -x)
	}
	var args [][2]float64
	for _, x := range edges {
		for _, y := range edges {
			args = append(args, [2]float64{x, y})
		}
	}
	roundsAlike := hasOctavesLibrary()
	for name := range strings.FieldsSeq(`exp expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 hypot
		sinh cosh tanh asinh acosh atanh tgamma erf erfc`) {
		f := link(t, name)
		for i, want := range askC(t, name, args) {
			allowed := uint64(5)
			if roundsAlike || want.Rounded == 0 || math.IsInf(want.Rounded, 0) {
				allowed = 0
			}
			if got := f(args[i][0], args[i][1]); apart(got, want.Rounded) > allowed {
				t.Errorf("%s%v is %v, want %v", name, args[i], got, want.Rounded)
			}
		}
	}
}

func TestFactorialsAreCs(t *testing.T) {
	requireOctavesLibrary(t)
	var args [][2]float64
	for n := 1.0; n <= 172; n++ {
		args = append(args, [2]float64{n, 0})
	}
	gamma := link(t, "tgamma")
	for i, want := range askC(t, "tgamma", args) {
		if got := gamma(args[i][0], 0); got != want.Rounded {
			t.Errorf("gamma(%v) is %v, want %v", args[i][0], got, want.Rounded)
		}
	}
}

func TestExactResults(t *testing.T) {
	log2, log10, pow, tanh := link(t, "log2"), link(t, "log10"), link(t, "pow"), link(t, "tanh")
	expect := func(name string, f func(x, y float64) float64, x, y, want float64) {
		if got := f(x, y); math.Float64bits(got) != math.Float64bits(want) {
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
	const nearestToRightAngle = 6381956970095103 * 0x1p797 // of all doubles, as Kahan and McDonald found
	expect("cos", link(t, "cos"), nearestToRightAngle, 0, -4.687165924254627611e-19)
	for _, n := range []float64{-307, -300, 300, 307} {
		expect("pow", pow, 10, n, must(strconv.ParseFloat(fmt.Sprint("1e", n), 64)))
	}
	for _, x := range []float64{1, -1} {
		expect("tanh", tanh, 0*x, 0, 0*x)
		expect("tanh", tanh, 25*x, 0, x)
	}
}
