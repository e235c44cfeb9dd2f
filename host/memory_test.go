package host_test

import (
	"errors"
	"io"
	"runtime"
	"sync"
	"testing"

	"github.com/sinter/sinter/host"
)

func TestMemoryIsCopied(t *testing.T) {
	onEngines(t, func(e engine) {
		const end = host.PageSize
		s := e.store()
		m := must(s.NewMemory(host.MemoryType{Min: 1}))
		e.ok(m.Write(end-4, []byte("last")))
		e.traps(m.Write(end-1, []byte("no")), host.TrapMemory)
		kept, buffer := must(m.Read(end-4, 4)), []byte("....")
		e.traps(m.ReadInto(end-3, buffer), host.TrapMemory)
		e.equal(string(buffer), "....")
		e.equal(testing.AllocsPerRun(10, func() {
			var word [4]byte
			if m.ReadInto(end-4, word[:]) != nil || word[0] != 'l' {
				e.Error("ReadInto failed")
			}
		}), 0.0)

		e.equal(must(io.NewOffsetWriter(m, end-2).Write([]byte("ne"))), 2)
		e.traps(errorOf(m.WriteAt(buffer, -1)), host.TrapMemory)
		e.equal(string(must(io.ReadAll(io.NewSectionReader(m, end-4, 100)))), "lane")

		e.ok(s.Close())
		e.equal(string(kept), "last")
		e.equal(m.Size(), uint64(0))
		for _, err := range []error{m.ReadInto(0, buffer), m.Write(0, nil), errorOf(m.ReadAt(buffer, 0)), errorOf(m.UnsafeSlice(0, 0))} {
			e.is(err, host.ErrClosed)
		}

		var none *host.Memory
		e.ok(none.ReadInto(0, nil))
		e.traps(errorOf(none.Read(0, 1)), host.TrapMemory)
	})
}

func TestCloseFromAnotherGoroutine(t *testing.T) {
	onEngines(t, func(e engine) {
		m, buffer := e.compile(`(module (memory (export "m") 16) (global (export "g") i32 (i32.const 1))
			(func (export "f") (memory.fill (i32.const 0) (i32.const 1) (i32.const 0x1_0000))))`), make([]byte, 1<<20)
		for round := range 20 {
			s := e.store()
			inst := must(s.Instantiate(background, m, nil))
			use := []func() error{
				func() error { return inst.Memory("m").ReadInto(0, buffer) },
				func() error { return inst.Memory("m").Write(0, buffer) },
				func() error { return errorOf(inst.Global("g").Get()) },
				func() error { return e.try(inst, "f") },
			}[round%4]
			var closer sync.WaitGroup
			closer.Go(func() { e.equal(s.Close(), nil) })
			for err := error(nil); !errors.Is(err, host.ErrClosed); err = use() {
				e.ok(err)
			}
			closer.Wait()
		}
	})
}

func TestKeptSlotsReachNoOtherStore(t *testing.T) {
	onEngines(t, func(e engine) {
		var kept [][]uint64
		keep := host.NewFunc(host.FuncType{Params: []host.ValueType{host.I64}}, func(_ *host.Caller, stack []uint64) error {
			kept = append(kept, stack)
			return nil
		})
		for secret := range 2 {
			s := e.store()
			e.call(e.instantiate(s, `(module (import "env" "keep" (func $keep (param i64)))
				(func (export "f") (param i64) (call $keep (local.get 0))))`, externs{"keep": keep}), "f", secret)
			e.ok(s.Close())
		}
		e.equal(kept, [][]uint64{{0}, {1}})
	})
}

func TestExceptionsFromGoAreFreed(t *testing.T) {
	onEngines(t, func(e engine) {
		s := e.store()
		tag := must(s.NewTag(host.TagType{Params: []host.ValueType{host.I32}}))
		fresh := func() *host.Exception { return must(tag.NewException(0)) }
		supply := host.NewFunc(host.FuncType{Results: []host.ValueType{host.ExnRef}}, func(_ *host.Caller, stack []uint64) (err error) {
			stack[0], err = s.ExceptionToSlot(fresh())
			return err
		})
		inst := e.instantiate(s, `(module (import "env" "supply" (func $supply (result exnref)))
			(global (export "g") (mut exnref) (ref.null exn)) (table (export "t") 2 exnref)
			(func (export "ignore") (param exnref))
			(func (export "keep") (param exnref) (table.set (i32.const 1) (local.get 0)))
			(func (export "take") (param $n i32) (result exnref)
			  (call $supply)
			  (loop (drop (call $supply)) (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))))`, externs{"supply": supply})
		held := fresh()
		e.call(inst, "keep", held)

		const times = 20_000
		repeated := func(use func()) func() {
			return func() {
				for range times {
					use()
				}
			}
		}
		for name, use := range map[string]func(){
			"Call":      repeated(func() { e.call(inst, "ignore", fresh()) }),
			"CallStack": repeated(func() { e.ok(inst.Func("ignore").CallStack(background, []uint64{must(s.ExceptionToSlot(fresh()))})) }),
			"global":    repeated(func() { e.ok(inst.Global("g").Set(fresh())) }),
			"table":     repeated(func() { e.ok(inst.Table("t").Set(0, fresh())) }),
			"Payload":   repeated(func() { fresh().Payload() }),
			"result":    func() { e.equal(e.call(inst, "take", times).(*host.Exception).Tag() == tag, true) },
		} {
			before := liveHeap()
			if use(); liveHeap()-before > 1<<20 {
				e.Errorf("%s: %d exceptions left %d KiB", name, times, (liveHeap()-before)>>10)
			}
		}
		e.equal(must(inst.Table("t").Get(1)) == any(held), true)

		pending := must(s.ExceptionToSlot(fresh())) // is good until a guest runs
		repeated(func() { e.ok(inst.Global("g").Set(fresh())) })()
		e.ok(inst.Func("ignore").CallStack(background, []uint64{pending}))
	})
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
