package host_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
)

// Values go from Go to the guest, on to Go, and back the same way in reverse order.
func TestRandomSignatures(t *testing.T) {
	onEngines(t, func(e engine) {
		r, s := rand.New(rand.NewPCG(3, 4)), e.store()
		kinds := []host.ValueType{host.I32, host.I64, host.F32, host.F64, host.V128, host.ExternRef}
		for n := range 30 {
			var typ host.FuncType
			var params, results, gets string
			var args, want []any
			for i := range n {
				k := r.IntN(len(kinds))
				value := []any{int32(r.Uint32()), int64(r.Uint64()), r.Float32(), r.Float64(), host.Vector{0: byte(i), 15: byte(n)}, host.Ref(r.Uint64())}[k]
				typ.Params, typ.Results = append(typ.Params, kinds[k]), append([]host.ValueType{kinds[k]}, typ.Results...)
				params, results, gets = params+" "+kinds[k].String(), " "+kinds[k].String()+results, gets+fmt.Sprint(" local.get ", i)
				args, want = append(args, value), append([]any{value}, want...)
			}
			reverse := host.NewFunc(typ, func(_ *host.Caller, stack []uint64) error {
				var reversed []uint64
				rest := stack
				for _, t := range typ.Params {
					slots := 1
					if t == host.V128 {
						slots = 2
					} else if t == host.I32 || t == host.F32 {
						e.equal(rest[0]>>32, uint64(0))
						rest[0] |= 0xdead << 32 // must be ignored
					}
					reversed, rest = append(append([]uint64{}, rest[:slots]...), reversed...), rest[slots:]
				}
				copy(stack, reversed)
				return nil
			})
			inst := e.instantiate(s, fmt.Sprintf(`(module (type $t (func (param %s) (result %s)))
				(import "env" "reverse" (func $reverse (type $t)))
				(export "again" (func $reverse))
				(func (export "f") (type $t) %s call $reverse))`, params, results, gets), externs{"reverse": reverse})
			e.equal(must(inst.Call(background, "f", args...)), want)
			e.equal(must(inst.Call(background, "again", args...)), want)
		}
	})
}

func TestBadArguments(t *testing.T) {
	onEngines(t, func(e engine) {
		s := e.store()
		inst := e.instantiate(s, `(module
			(func (export "id") (param i32) (result i32) local.get 0)
			(func (export "ref") (param funcref)))`, nil)
		e.equal(e.call(inst, "id", uint32(math.MaxUint32)), int32(-1))
		e.equal(e.call(inst, "id", -5), int32(-5))
		e.mentions(e.try(inst, "id", int64(1)<<32), "argument 1 of func(i32) i32: cannot use 4294967296 (int64) as i32")
		e.mentions(e.try(inst, "id", "1"), "cannot use 1 (string) as i32")
		e.mentions(e.try(inst, "id", nil), "as i32")
		e.mentions(e.try(inst, "id"), "takes 1 arguments, not 0")
		e.mentions(e.try(inst, "missing"), `no function named "missing"`)
		e.mentions(inst.Func("missing").CallStack(background, nil), "no such function")
		e.mentions(inst.Func("id").CallStack(background, nil), "needs a stack of 1 slots")
		e.mentions(inst.Func("ref").CallStack(background, []uint64{12345}), "not a function reference")
		e.ok(inst.Func("ref").CallStack(background, []uint64{must(s.FuncToSlot(inst.Func("id")))}))
		foreign := e.instantiate(e.store(), `(module (func (export "f")))`, nil).Func("f")
		e.mentions(e.try(inst, "ref", foreign), "another store")

		forge := host.NewFunc(host.FuncType{Results: []host.ValueType{host.FuncRef}}, func(_ *host.Caller, stack []uint64) error {
			stack[0] = must(s.FuncToSlot(inst.Func("id"))) + 1<<40
			return nil
		})
		inst2 := e.instantiate(s, `(module (import "env" "forge" (func (result funcref))) (func (export "f") call 0 drop))`, externs{"forge": forge})
		e.mentions(e.try(inst2, "f"), "not a function reference")
	})
}

func TestTypedFunctions(t *testing.T) {
	type mixed struct {
		a uint32
		b float64
		c host.Vector
		d [2]float32
		e host.Ref
	}
	onEngines(t, func(e engine) {
		double := host.Wrap(func(_ *host.Caller, m mixed) (mixed, error) {
			m.a, m.b, m.d[1] = 2*m.a, 2*m.b, 2*m.d[1]
			return m, nil
		})
		inst := e.instantiate(e.store(), `(module
			(type $t (func (param i32 f64 v128 f32 f32 externref) (result i32 f64 v128 f32 f32 externref)))
			(import "env" "double" (func $double (type $t)))
			(func (export "f") (type $t) local.get 0 local.get 1 local.get 2 local.get 3 local.get 4 local.get 5 call $double))`, externs{"double": double})
		f := must(host.Bind[mixed, mixed](inst.Func("f")))
		vector := host.Vector{1, 2, 15: 3}
		e.equal(must(f(background, mixed{1, 2, vector, [2]float32{3, 4}, 5})), mixed{2, 4, vector, [2]float32{3, 8}, 5})
		if ctx := e.Context(); !e.interpret {
			e.equal(testing.AllocsPerRun(100, func() { must(f(ctx, mixed{})) }), 0.0)
		}
		e.mentions(errorOf(host.Bind[int32, host.Void](inst.Func("f"))), "as func(i32)")
		e.mentions(errorOf(host.Bind[int, host.Void](inst.Func("f"))), "the Go type int cannot cross")
		e.mentions(errorOf(host.Bind[int32, int32](inst.Func("missing"))), "no such function")
	})
}

// pingPong counts down by way of Go. Its locals must survive the nested calls.
const pingPong = `(module
	(import "env" "pong" (func $pong (param i32) (result i64)))
	(func (export "ping") (param $n i32) (result i64)
		(if (result i64) (local.get $n)
			(then (i64.add (call $pong (i32.sub (local.get $n) (i32.const 1))) (i64.extend_i32_u (local.get $n))))
			(else (i64.const 0)))))`

func TestReentry(t *testing.T) {
	onEngines(t, func(e engine) {
		var ping func(context.Context, int32) (int64, error)
		pong := host.Wrap(func(c *host.Caller, n int32) (int64, error) {
			if n%400 == 0 {
				runtime.GC()
			}
			return ping(c.Context(), n)
		})
		ping = must(host.Bind[int32, int64](e.instantiate(e.store(), pingPong, externs{"pong": pong}).Func("ping")))
		e.equal(must(ping(background, 1000)), int64(500500))
		e.traps(errorOf(ping(background, 1_000_000)), host.TrapStack)
		e.equal(must(ping(background, 3)), int64(6))

		ping = must(host.Bind[int32, int64](e.instantiate(e.store(host.MaxStack(0)), pingPong, externs{"pong": pong}).Func("ping")))
		e.traps(errorOf(ping(background, 1_000_000)), host.TrapStack)
		e.equal(must(ping(background, 3)), int64(6))
	})
}

func TestGoFunctionsThatFail(t *testing.T) {
	errBottom := errors.New("bottom")
	onEngines(t, func(e engine) {
		var inst *host.Instance
		var atBottom func() error
		pong := host.Wrap(func(c *host.Caller, n int32) (sum int64, err error) {
			if n == 0 {
				return 0, atBottom()
			}
			if n == 5 { // the calls above this one carry on, whatever happens below
				defer func() { _, sum, err = recover(), 100, nil }()
			}
			results, err := inst.Call(c.Context(), "ping", n)
			if err != nil {
				return 0, err
			}
			return results[0].(int64), nil
		})
		s := e.store(host.MaxStack(0))
		inst = e.instantiate(s, pingPong, externs{"pong": pong})

		atBottom = func() error { return errBottom }
		e.equal(e.try(inst, "ping", 3), errBottom)
		e.equal(e.call(inst, "ping", 7), int64(113))

		atBottom = func() error { panic(errBottom) }
		for range 3000 { // enough to exhaust the stack, or the nesting, if each left something behind
			func() {
				defer func() { e.equal(recover(), errBottom) }()
				e.call(inst, "ping", 3)
			}()
		}
		e.equal(e.call(inst, "ping", 7), int64(113))

		atBottom = func() error { runtime.Goexit(); return nil }
		var exited sync.WaitGroup
		exited.Go(func() { e.call(inst, "ping", 3) })
		exited.Wait()

		atBottom = s.Close
		e.is(e.try(inst, "ping", 3), host.ErrClosed)
	})
}

func TestCaller(t *testing.T) {
	type key struct{}
	onEngines(t, func(e engine) {
		var seen []string
		look := action(func(c *host.Caller) error {
			text, err := c.Memory().Read(0, 2)
			seen = append(seen, fmt.Sprint(c.Context().Value(key{}), " ", string(text), " ", err != nil, " ", len(c.Instance().Exports())))
			return nil
		})
		ctx, s := context.WithValue(background, key{}, 7), e.store()
		for _, rest := range []string{``, `(memory 1) (data (i32.const 0) "hi") (export "start" (func 0))`} {
			m := e.compile(`(module (import "env" "look" (func)) (start 0) ` + rest + `)`)
			e.ok(errorOf(s.Instantiate(ctx, m, host.Imports{"env": {"look": look}})))
		}
		e.equal(seen, []string{"7  true 0", "7 hi false 1"})
	})
}

func TestTraps(t *testing.T) {
	onEngines(t, func(e engine) {
		inst := e.instantiate(e.store(), `(module (memory 1) (table 3 funcref) (elem (i32.const 1) $id $deep)
			(func $id (param i32) (result i32) local.get 0)
			(func $deep (export "deep") call $deep)
			(func (export "unreachable") unreachable)
			(func (export "load") (param i32) (result i32) (i32.load offset=0xffffffff (local.get 0)))
			(func (export "fill") (param i32) (memory.fill (i32.const 1) (i32.const 0) (local.get 0)))
			(func (export "get") (param i32) (drop (table.get 0 (local.get 0))))
			(func (export "call") (param i32) (result i32) (call_indirect (param i32) (result i32) (i32.const 9) (local.get 0)))
			(func (export "div") (param i32 i32) (result i32) (i32.div_s (local.get 0) (local.get 1)))
			(func (export "trunc") (param f64) (result i32) (i32.trunc_f64_s (local.get 0))))`, nil)
		for _, test := range []struct {
			kind host.TrapKind
			name string
			args []any
		}{
			{host.TrapUnreachable, "unreachable", nil},
			{host.TrapStack, "deep", nil},
			{host.TrapMemory, "load", []any{-1}},
			{host.TrapMemory, "fill", []any{65536}},
			{host.TrapTable, "get", []any{3}},
			{host.TrapNullElement, "call", []any{0}},
			{host.TrapSignature, "call", []any{2}},
			{host.TrapUndefinedElement, "call", []any{3}},
			{host.TrapDivideByZero, "div", []any{1, 0}},
			{host.TrapOverflow, "div", []any{math.MinInt32, -1}},
			{host.TrapOverflow, "trunc", []any{-2147483649.0}},
			{host.TrapConversion, "trunc", []any{math.NaN()}},
		} {
			trap := e.traps(e.try(inst, test.name, test.args...), test.kind)
			if test.kind != host.TrapStack {
				e.equal(len(trap.Frames), 1)
			} else if text := trap.Error(); len(trap.Frames) < 100 || strings.Count(text, "\n") > 4 {
				e.Errorf("%d frames print as %s", len(trap.Frames), text)
			}
			e.equal(e.call(inst, "call", 1), int32(9))
		}
		e.equal(e.call(inst, "trunc", -2147483648.9), int32(math.MinInt32))
	})
}

func TestBacktraceCrossesModulesAndInlinedCalls(t *testing.T) {
	onEngines(t, func(e engine) {
		s := e.store()
		library := e.instantiate(s, `(module (memory 1)
(func $leaf (param i32) (result i32)
  local.get 0
  i32.load)
(func $middle (export "middle") (param i32) (result i32)
  local.get 0
  call $leaf))`, nil)
		inst := e.instantiate(s, `(module (import "env" "middle" (func $middle (param i32) (result i32)))
(func $outer (export "outer") (param i32) (result i32)
  local.get 0 call $middle))`, library.Exports())
		trap := e.traps(e.try(inst, "outer", 1<<20), host.TrapMemory)
		inlined := ""
		if e.level == core.O2 {
			inlined = ", inlined"
		}
		e.equal(trap.Error(), "trap: out of bounds memory access\n  at leaf (test.wat:4:3"+inlined+")\n  at middle (test.wat:7:3)\n  at outer (test.wat:3:15)")
	})
}

// At O2 the trap is in a clone of $walk, made for a step of 0.
func TestBacktraceNamesTheOriginalOfAClone(t *testing.T) {
	onEngines(t, func(e engine) {
		inst := e.instantiate(e.store(), `(module
(func $walk (param $step i32) (param $n i32) (result i32)
  (if (local.get $step) (then (return (local.get $step))))
  (i32.add (i32.div_u (i32.const 6) (local.get $n)) (call $walk (local.get $step) (i32.sub (local.get $n) (i32.const 1)))))
(func (export "start") (param i32) (result i32) (call $walk (i32.const 0) (local.get 0))))`, nil)
		trap := e.traps(e.try(inst, "start", 2), host.TrapDivideByZero)
		e.equal(len(trap.Frames), 4)
		for _, frame := range trap.Frames[:3] {
			e.equal(frame.Func, "walk")
			e.equal(frame.Index, 0)
		}
	})
}
