package wasm_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/testing/filetest"
	"github.com/sinter/sinter/targets/internal/wasm"
)

var encodings = regexp.MustCompile(` +; +[0-9a-f]+:.*`)

// TestFiles matches patterns against a function's instructions, all on one line.
func TestFiles(t *testing.T) {
	filetest.Run(t, "testdata/*.sir", filetest.Config{Render: func(f *ssa.Func) string {
		module := (*core.Module)(compiled.NewModule(nil, f.Module))
		var listing strings.Builder
		program := must(module.Compile(t.Context(), core.Options{Target: wasm.Target, Level: core.O0, Listing: true, Verify: true}))
		if err := program.WriteAssembly(&listing); err != nil {
			t.Fatal(err)
		}
		_, text, _ := strings.Cut(listing.String(), "\n"+f.Name()+":")
		text, _, _ = strings.Cut(text, "\n\n")
		heading, text, _ := strings.Cut(text, "\n")
		return heading + "\n" + strings.Join(strings.Fields(encodings.ReplaceAllString(text, "")), " ") + "\n"
	}})
}

func bytesOf(program *core.Program) []byte {
	var out bytes.Buffer
	if err := program.WriteWasm(&out); err != nil {
		panic(err)
	}
	return out.Bytes()
}

func build(t *testing.T, source string, level core.Level) []byte {
	t.Helper()
	program, err := core.Compile(t.Context(), "test.sir", []byte(source), core.Options{Target: wasm.Target, Level: level, Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	return bytesOf(program)
}

func newWazero(t *testing.T) wazero.Runtime {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	t.Cleanup(func() { runtime.Close(context.Background()) })
	return runtime
}

func call(t *testing.T, m api.Module, name string, args ...uint64) []uint64 {
	t.Helper()
	results, err := m.ExportedFunction(name).Call(t.Context(), args...)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// load runs output on Sinter's own interpreter, which tells all kinds of trap apart.
func load(t *testing.T, binary []byte) *host.Instance {
	store := host.NewStore(host.Interpreted())
	t.Cleanup(func() { store.Close() })
	module := must(host.Compile(t.Context(), binary, host.WithInterpreter(), host.WithOptions(core.Options{Level: core.O0})))
	return must(store.Instantiate(t.Context(), module, nil))
}

func TestTrapsKeepTheirKinds(t *testing.T) {
	for kind := ssa.TrapUnreachable; kind < ssa.NumTrapKinds; kind++ {
		for _, declarations := range []string{"", "memory @heap 1\ntable @t funcref 1\n"} {
			inst := load(t, build(t, fmt.Sprintf(`%s
				export func @always(%%c: i32) { trap %s }
				export func @sometimes(%%c: i32) {
					trap_if %%c, %[2]s
					return
				}`, declarations, kind), core.O0))
			for _, name := range []string{"always", "sometimes"} {
				_, err := inst.Call(t.Context(), name, 1)
				if trap, ok := errors.AsType[*host.Trap](err); !ok || trap.Kind.String() != kind.Message() {
					t.Errorf("%s, for %s: got %v", name, kind, err)
				}
			}
			if _, err := inst.Call(t.Context(), "sometimes", 0); err != nil {
				t.Errorf("%s: %v", kind, err)
			}
		}
	}
}

func TestVariadicCall(t *testing.T) {
	runtime, got := newWazero(t), ""
	must(runtime.NewHostModuleBuilder("env").NewFunctionBuilder().WithFunc(func(_ context.Context, m api.Module, format, rest uint64) uint32 {
		text, _ := m.Memory().Read(uint32(format), 5)
		word, _ := m.Memory().ReadUint32Le(uint32(rest))
		float, _ := m.Memory().ReadFloat64Le(uint32(rest + 8))
		long, _ := m.Memory().ReadUint64Le(uint32(rest + 16))
		vector, _ := m.Memory().Read(uint32(rest+32), 16)
		got = fmt.Sprintln(string(text), int32(word), float, long, vector[0], vector[15], rest%16)
		return 7
	}).Export("printf").Instantiate(t.Context()))
	m := must(runtime.Instantiate(t.Context(), build(t, `
		import func @printf(i64, ...) -> i32
		data @format = "hello\0"
		export func @main(%x: i32) -> i32 {
			slot $kept 4
			store.i32 [$kept], %x
			%n = call @printf(@format, i32 -3, f64 2.5, i64 1099511627776, i8x16(9))
			%y = load.i32 [$kept]
			%sum = add %n, %y
			return %sum
		}`, core.O0)))
	if result := call(t, m, "main", 100)[0]; result != 107 || got != "hello -3 2.5 1099511627776 9 9 0\n" {
		t.Errorf("main gives %d, and printf got %q", result, got)
	}
}

func TestDataAndAddresses(t *testing.T) {
	const outside = 5000
	store := host.NewStore(host.Interpreted())
	defer store.Close()
	address := must(host.Compile(t.Context(), []byte(fmt.Sprintf(`(global (export "outside") i64 (i64.const %d))`, outside)), host.WithInterpreter()))
	module := must(host.Compile(t.Context(), build(t, `
		import data @outside writable
		data @zeros writable = zero 100000
		export data @record align 4096 = i64 11, @double, @record + 8, @outside + 4, "end"
		func @double(%x: i64) -> i64 {
			%y = add %x, %x
			return %y
		}
		func @unused() { return }
		func @setup() {
			%p = load.i64 [@record + 24]
			store.i64 [%p], 20
			return
		}
		start @setup
		export func @main() -> i64 {
			%p = load.i64 [@record + 16]
			%f = load.i64 [%p]
			%x = load.i64 [%p - 8]
			%y = call_ptr %f(%x) : (i64) -> i64
			%z = load.i64 [@outside + 4]
			%sum = add %y, %z
			return %sum
		}`, core.O0), host.WithInterpreter()))
	inst := must(store.Instantiate(t.Context(), module, host.Imports{"env": must(store.Instantiate(t.Context(), address, nil)).Exports()}))
	if got := must(inst.Call(t.Context(), "main")); got[0] != int64(42) {
		t.Errorf("main gives %v", got)
	}
	record, heap := must(inst.Global("record").Get()).(int64), must(inst.Global("__heap_base").Get()).(int64)
	memory := inst.Export("memory").(*host.Memory).UnsafeBytes()
	if record%4096 != 0 || string(memory[record+32:][:3]) != "end" || heap < record+35 || memory[outside+4] != 20 {
		t.Errorf("the record is at %d, and the heap at %d", record, heap)
	}
}

func TestUnusedFunctionsAreDropped(t *testing.T) {
	binary := build(t, `
		func @unwanted() {
			call @only_for_unwanted()
			return
		}
		func @only_for_unwanted() {
			%r = load.funcref [0]
			return
		}
		func @callee() { return }
		export func @main() {
			call @callee()
			return
		}`, core.O0)
	if bytes.Contains(binary, []byte("unwanted")) || bytes.Contains(binary, []byte("memory")) || !bytes.Contains(binary, []byte("callee")) {
		t.Errorf("the module is %q", binary)
	}
}

func TestStackOverflow(t *testing.T) {
	m := must(newWazero(t).Instantiate(t.Context(), build(t, `
		export data @guarded writable = i64 77
		export func @descend(%n: i32) {
			slot $big 1048576
			memory_fill $big, 1, 1048576
			%m = sub %n, 1
			branch %m, deeper, done
		deeper:
			call @descend(%m)
			return
		done:
			return
		}`, core.O0)))
	pointer := m.ExportedGlobal("__stack_pointer").(api.MutableGlobal)
	top := pointer.Get()
	if call(t, m, "descend", 8); pointer.Get() != top {
		t.Errorf("the stack pointer went from %d to %d", top, pointer.Get())
	}
	if _, err := m.ExportedFunction("descend").Call(t.Context(), 9); err == nil || !strings.Contains(err.Error(), "stack overflow") {
		t.Errorf("got %v, expected a stack overflow", err)
	}
	if x, _ := m.Memory().ReadUint64Le(uint32(m.ExportedGlobal("guarded").Get())); x != 77 {
		t.Errorf("the stack overwrote data with %#x", x)
	}
	pointer.Set(top)
	call(t, m, "descend", 8)
}

func TestMulHigh(t *testing.T) {
	values := []uint64{0, 1, 3, math.MaxUint32, 1 << 32, math.MaxInt64, 1 << 63, math.MaxUint64, 0x9e3779b97f4a7c15, 0x7f4a7c159e3779b9}
	runtime := newWazero(t)
	for _, y := range values {
		m := must(runtime.Instantiate(t.Context(), build(t, fmt.Sprintf(`export func @f(%%x: i64, %%y: i64) -> (i64, i64, i64, i64) {
			%%a = mul_high_u %%x, %%y
			%%b = mul_high_s %%x, %%y
			%%c = mul_high_u %%x, %d
			%%d = mul_high_s %%x, %[1]d
			return %%a, %%b, %%c, %%d
		}`, y), core.O0)))
		for _, x := range values {
			unsigned, _ := bits.Mul64(x, y)
			signed := unsigned - x>>63*y - y>>63*x
			if got := call(t, m, "f", x, y); !slices.Equal(got, []uint64{unsigned, signed, unsigned, signed}) {
				t.Errorf("%#x times %#x: got %#x", x, y, got)
			}
		}
	}
}

func TestDivisionIsLeftToTheEngine(t *testing.T) {
	source := `(func (export "f") (param i64) (result i64) (i64.add (i64.rem_s (local.get 0) (i64.const 10)) (i64.div_u (local.get 0) (i64.const 8))))`
	var listing strings.Builder
	must(core.Compile(t.Context(), "f.wat", []byte(source), core.Options{Target: wasm.Target, Listing: true})).WriteAssembly(&listing)
	if text := listing.String(); !strings.Contains(text, "i64.rem_s") || strings.Contains(text, "i64.div_u") {
		t.Error(text)
	}
}

func TestRefusals(t *testing.T) {
	const load = "export func @f(%p: i64) {\n %x = load.i32 [%p]\n return\n}\n"
	for source, want := range map[string]string{
		"export func @f(%p: i64) {\n %r = load.funcref [%p]\n return\n}":              "test.sir:2:",
		"export func @f(%r: externref) -> i64 {\n %n = bitcast.i64 %r\n return %n\n}": "cannot keep a reference",
		"memory @a 1\nmemory @b 1":                 "multiple memories",
		"memory @a i64 1":                          "64-bit",
		"memory @a 1\n" + load:                     "raw pointers beside a linear memory",
		load + `export "memory" @f`:                `"memory" needs another name`,
		load + `export "\xff" @f`:                  "UTF-8",
		`import func @f() from "\xff"`:             "UTF-8",
		"func @f() { trap null_reference }":        "typed function references",
		"func @f() { trap null_function }":         "typed function references",
		"func @f() { trap null_exception }":        "exception handling",
		"tag @t(i32)":                              "exception handling",
		"global @g funcref of \"none\"":            "typed function references",
		"func @f() {\n call @f() tail\n return\n}": "tail calls",
		"global @g i32 = (1 2 add)":                "extended constant",
	} {
		_, err := core.Compile(t.Context(), "test.sir", []byte(source), core.Options{Target: wasm.Target, Level: core.O0, Features: core.Wasm2})
		if _, ok := errors.AsType[*core.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, expected an error in the input with %q", source, err, want)
		}
	}
}

func TestLaterFeaturesCanBeEnabled(t *testing.T) {
	source := `
		memory @a 1
		memory @b i64 1
		segment @s in @b at (1 2 add) = "x"
		export func @f(%p: i64) -> i32 {
			slot $copy 4
			%x = load.i32 @b[%p + 4294967296]
			store.i32 [$copy], %x
			return %x
		}`
	if _, err := core.Compile(t.Context(), "test.sir", []byte(source), core.Options{Target: wasm.Target, Level: core.O0, Features: core.Wasm3, Verify: true}); err != nil {
		t.Error(err)
	}
}

// TestDeepInput would take minutes if any step were quadratic in the depth of nesting.
func TestDeepInput(t *testing.T) {
	const n = 20_000
	// Blocks in0, in1 and so on lead inward, and then out20000, out19999 and so on outward.
	for name, ends := range map[string][2]string{
		"ifs":           {"branch %c, in{next}, out{this}", "jump out{this}"},
		"loops":         {"jump in{next}", "branch %c, in{this}, out{this}"},
		"early exits":   {"branch %c, in{next}, out0", "branch %c, in{this}, out{this}"},
		"tangled loops": {"branch %c, in{next}, out{next}", "branch %c, in{this}, out{this}"},
	} {
		t.Run(name, func(t *testing.T) {
			var source strings.Builder
			source.WriteString("import func @effect(i32)\nexport func @f(%c: i32) {\n%x0 = clz %c\n")
			for i := range n {
				fmt.Fprintf(&source, "%%x%d = clz %%x%d\n", i+1, i)
			}
			source.WriteString("jump in0\n")
			level := fmt.Sprintf("in{this}:\ncall @effect(1)\n%s\nout{next}:\ncall @effect(2)\n%s\n", ends[0], ends[1])
			for i := range n {
				source.WriteString(strings.ReplaceAll(strings.ReplaceAll(level, "{this}", fmt.Sprint(i)), "{next}", fmt.Sprint(i+1)))
			}
			fmt.Fprintf(&source, "in%d:\njump out%[1]d\nout0:\ncall @effect(%%x%[1]d)\nreturn\n}", n)
			if size := len(build(t, source.String(), core.O0)); size > 60*n {
				t.Errorf("the module takes %d bytes", size)
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
