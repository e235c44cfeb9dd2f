package arm64_test

// The tests whose names start with TestRun execute arm64 code. On another CPU,
// TestEmulated runs them under qemu, along with the other packages' tests of machine code.

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/internal/compiled"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/testenv"
	"github.com/sinter/sinter/targets/internal/arm64"
)

var seeds = flag.Uint64("seeds", 1, "how many modules of patterns to generate")

func must[T any](t *testing.T) func(T, error) T {
	return func(x T, err error) T {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
		return x
	}
}

func compile(t *testing.T, text string, options core.Options) *core.Program {
	t.Helper()
	return must[*core.Program](t)(core.Compile(t.Context(), "test.wat", []byte(text), options))
}

func imageOf(p *core.Program) *mach.Image { return (*compiled.Program)(p).Native().Image }

func needARM64(t *testing.T) {
	if runtime.GOARCH != "arm64" || host.CheckNative() != nil {
		t.Skip("runs on linux/arm64, or by way of TestEmulated")
	}
}

func instantiate(t *testing.T, p *core.Program, options ...host.StoreOption) *host.Instance {
	store := host.NewStore(options...)
	t.Cleanup(func() { store.Close() })
	return must[*host.Instance](t)(store.Instantiate(t.Context(), must[*host.Module](t)(host.LoadProgram(p)), nil))
}

// pair is a module both as machine code and in the interpreter.
type pair struct{ native, reference *host.Instance }

func newPair(t *testing.T, text string, level core.Level) pair {
	return pair{
		instantiate(t, compile(t, text, core.Options{Target: arm64.Target, Level: level, Verify: true})),
		instantiate(t, compile(t, text, core.Options{Level: core.O0}), host.Interpreted()),
	}
}

// agrees calls a function that has one result, of so many slots, in both.
func (p pair) agrees(t *testing.T, name string, args ...uint64) bool {
	t.Helper()
	got, want, slots := slices.Clone(args), slices.Clone(args), 1
	f := p.native.Func(name)
	if f.Type().Results[0] == host.V128 {
		slots = 2
	}
	gotErr, wantErr := f.CallStack(t.Context(), got), p.reference.Func(name).CallStack(t.Context(), want)
	if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || gotErr == nil && !slices.Equal(got[:slots], want[:slots]) {
		t.Errorf("function %s of %#x gives %#x, %v; want %#x, %v", name, args, got[:slots], gotErr, want[:slots], wantErr)
		return false
	}
	return true
}

func TestRunPatterns(t *testing.T) {
	needARM64(t)
	const funcs, calls = 1200, 12
	for seed := range *seeds {
		for _, level := range []core.Level{core.O0, core.O2} {
			t.Run(fmt.Sprint("seed ", seed, " at O", int(level-core.O0)), func(t *testing.T) {
				text, g := generate(seed, funcs), generator{rand.New(rand.NewPCG(seed, 2))}
				p := newPair(t, text, level)
				got, want := p.native.Memory("memory").UnsafeBytes(), p.reference.Memory("memory").UnsafeBytes()
				for _, at := range []int{0, 1 << 25} {
					rand.NewChaCha8([32]byte{}).Read(want[at:][:200_000])
					copy(got[at:], want[at:][:200_000])
				}
				for i := range funcs * calls {
					var args [12]uint64
					for j := range args {
						if args[j] = pick(g, g.integer(), g.Uint64(), args[j&^1]); j/2 == 0 || j/2 == 2 {
							args[j] = uint64(uint32(args[j]))
						}
					}
					if !p.agrees(t, fmt.Sprint(i/calls), args[:]...) {
						t.Fatal(strings.Split(text, "\n")[1+i/calls])
					}
				}
				if !bytes.Equal(got, want) {
					t.Error("the memories differ")
				}
			})
		}
	}
}

func TestRunFarCode(t *testing.T) {
	needARM64(t)
	for _, size := range []int{40 << 10, 1100 << 10} {
		p := newPair(t, farCode(size), core.O0)
		for _, x := range []uint64{0, 1, 5, 6, 9, 64} {
			p.agrees(t, "f", x)
		}
	}
}

func TestRunLargeFrames(t *testing.T) {
	needARM64(t)
	for _, values := range []int{5, 40, 70, 600, 4500} {
		p := newPair(t, largeFrame(values), core.O0)
		p.agrees(t, "f", 3)
		_, err := p.native.Call(t.Context(), "f", int32(-1))
		if trap, ok := errors.AsType[*host.Trap](err); !ok || trap.Kind != host.TrapStack || len(trap.Frames) < 2 {
			t.Errorf("with %d values, endless recursion ends in %v", values, err)
		}
	}
}

func TestRunSavedRegisters(t *testing.T) {
	needARM64(t)
	for _, typ := range []string{"i64", "f64", "v128"} {
		newPair(t, pressure(typ), core.O0).agrees(t, "outer", 1000, 0)
	}
}

// shortReach is arm64 with calls that do not go far.
type shortReach struct {
	mach.Target
	t *testing.T
}

const reach = 4096

func (s shortReach) Veneer() (int, *mach.Code) {
	_, code := s.Target.Veneer()
	return reach, code
}

func (s shortReach) Patch(text []byte, r mach.Reloc, to int64) {
	if distance := to - int64(r.Offset); r.Kind == mach.RelocCall && (distance < -reach || distance >= reach) {
		s.t.Errorf("the call at %d cannot reach %d", r.Offset, to)
	}
	s.Target.Patch(text, r, to)
}

// callers returns a module in which function i calls two others, far and near, until its argument runs out.
func callers(funcs int) string {
	var text strings.Builder
	for i := range funcs {
		fmt.Fprintf(&text, `(func (export "%d") (param i32) (result i32) (if (result i32) (local.get 0)
			(then (i32.sub (call %d (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))) (i32.mul (call %d (local.get 0)) (i32.const 3))))
			(else (i32.const %[1]d))))`, i, (i*37+11)%funcs, (i+1)%funcs)
	}
	return text.String()
}

func TestRunVeneers(t *testing.T) {
	needARM64(t)
	const funcs = 300
	p := newPair(t, callers(funcs), core.O0)
	p.native = instantiate(t, compile(t, callers(funcs), core.Options{Target: shortReach{arm64.Target, t}, Level: core.O0}))
	for i := range funcs {
		p.agrees(t, fmt.Sprint(i), 3)
	}
}

func TestFunctionBeyondReachIsRefused(t *testing.T) {
	_, err := core.Compile(t.Context(), "test.wat", []byte(farCode(reach)), core.Options{Target: shortReach{arm64.Target, t}, Level: core.O0})
	if err == nil || !strings.Contains(err.Error(), "the limit is 2048") {
		t.Errorf("got %v", err)
	}
}

func TestEmulated(t *testing.T) {
	if testing.Short() {
		t.Skip("emulation is slow")
	}
	const root = "../../.."
	for dir, flags := range map[string][]string{".": {"-test.run=^TestRun", fmt.Sprint("-seeds=", *seeds)}, root + "/host": nil} {
		t.Run(filepath.Base(must[string](t)(filepath.Abs(dir))), func(t *testing.T) {
			t.Parallel()
			cmd := testenv.OnARM64(t, "test", "-c", dir)(append(flags, "-test.v")...)
			cmd.Dir = dir
			if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS")) {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	t.Run("scripts", func(t *testing.T) {
		t.Parallel()
		sinter := testenv.OnARM64(t, "build", root+"/cmd/sinter")
		for name, list := range map[string]func(*testing.T) []string{
			"cases": func(t *testing.T) []string { return must[[]string](t)(filepath.Glob(root + "/testdata/cases/*.wast")) },
			"2.0":   func(t *testing.T) []string { return testenv.SpecFiles(t, "2.0") },
			"3.0 cases": func(t *testing.T) []string {
				return must[[]string](t)(filepath.Glob(root + "/testdata/cases/3.0/*.wast"))
			},
			"3.0": func(t *testing.T) []string { // the scripts whose machine code the 2.0 suite has nothing like
				wanted := regexp.MustCompile(`^(return_call|throw|try_table|call_ref|br_on_n|relaxed_|(address|call_indirect|memory_trap)64)`)
				return slices.DeleteFunc(testenv.SpecFiles(t, "3.0"), func(file string) bool { return !wanted.MatchString(filepath.Base(file)) })
			},
		} {
			for _, level := range []string{"-O0", "-O1", "-O2"} {
				t.Run(name+level, func(t *testing.T) {
					t.Parallel()
					// Any other output would be a failure, or word that the interpreter has stood in.
					features := "--features=3.0"
					if name == "2.0" {
						features = "--features=2.0"
					}
					out, err := sinter(append([]string{"wast", "--verify", "--jobs=1", features, level}, list(t)...)...).CombinedOutput()
					var passed int
					if _, scanErr := fmt.Sscanf(string(out), "%d passed, 0 failed, 0 skipped\n", &passed); err != nil || scanErr != nil || passed == 0 {
						t.Errorf("%v\n%.4000s", err, out)
					}
				})
			}
		}
	})
}
