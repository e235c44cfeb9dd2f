package host_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
)

func BenchmarkGoToGuest(b *testing.B) {
	e := nativeEngine(b, core.O2)
	f := e.instantiate(e.store(), `(module (func (export "add") (param i32 i32) (result i32) (i32.add (local.get 0) (local.get 1))))`, nil).Func("add")
	add, stack := must(host.Bind[[2]int32, int32](f)), make([]uint64, 2)
	b.Run("stack", func(b *testing.B) {
		for b.Loop() {
			if err := f.CallStack(background, stack); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("typed", func(b *testing.B) {
		for b.Loop() {
			must(add(background, [2]int32{1, 2}))
		}
	})
	b.Run("typed, cancellable", func(b *testing.B) {
		for ctx := b.Context(); b.Loop(); {
			must(add(ctx, [2]int32{1, 2}))
		}
	})
	b.Run("values", func(b *testing.B) {
		for b.Loop() {
			must(f.Call(background, 1, 2))
		}
	})
}

func BenchmarkGuestToGo(b *testing.B) {
	i32 := []host.ValueType{host.I32}
	for _, test := range []struct {
		name      string
		decrement *host.Func
	}{
		{"stack", host.NewFunc(host.FuncType{Params: i32, Results: i32}, func(_ *host.Caller, stack []uint64) error { stack[0]--; return nil })},
		{"typed", host.Wrap(func(_ *host.Caller, n int32) (int32, error) { return n - 1, nil })},
	} {
		b.Run(test.name, func(b *testing.B) {
			e := nativeEngine(b, core.O2)
			inst := e.instantiate(e.store(), `(module (import "env" "f" (func $f (param i32) (result i32)))
				(func (export "run") (param i32) (loop (br_if 0 (local.tee 0 (call $f (local.get 0)))))))`, externs{"f": test.decrement})
			b.ResetTimer()
			e.call(inst, "run", b.N)
		})
	}
}

// BenchmarkInstantiate makes and closes a store with one instance.
func BenchmarkInstantiate(b *testing.B) {
	for _, n := range []int{1, 50_000} {
		b.Run(fmt.Sprint(n, " segments and elements"), func(b *testing.B) {
			var segments strings.Builder
			for i := range n {
				fmt.Fprintf(&segments, `(data (i32.const %d) "twenty bytes of data")`, 32*i)
			}
			m := nativeEngine(b, core.O2).compile(fmt.Sprintf(`(module (memory %d) (func) (table funcref (elem %s)) %s)`,
				1+32*n/host.PageSize, strings.Repeat("0 ", n), &segments))
			for b.Loop() {
				s := host.NewStore()
				must(s.Instantiate(background, m, nil))
				s.Close()
			}
		})
	}
}

// BenchmarkCancel reports the time from cancelling a spinning guest until its call returns.
func BenchmarkCancel(b *testing.B) {
	e := nativeEngine(b, core.O2)
	inst := e.instantiate(e.store(), spinner, externs{"hook": action(nil)})
	var total time.Duration
	for b.Loop() {
		ctx, cancel := context.WithCancel(background)
		cancelled := make(chan time.Time, 1)
		time.AfterFunc(time.Millisecond, func() { cancelled <- time.Now(); cancel() })
		e.is(errorOf(inst.Call(ctx, "quiet")), context.Canceled)
		total += time.Since(<-cancelled)
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
}

// BenchmarkBulkMemory puts memory.copy and memory.fill beside Go's copy and clear.
func BenchmarkBulkMemory(b *testing.B) {
	e := nativeEngine(b, core.O2)
	const to, from = 1<<20 + 1001, 3
	loop := func(op string) string {
		return fmt.Sprintf(`(func (export %q) (param $n i32) (param $size i32) (loop
			(memory.%[1]s (i32.const %d) (i32.const %d) (local.get $size))
			(br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))`, op, to, from)
	}
	inst := e.instantiate(e.store(), `(module (memory (export "memory") 64)`+loop("copy")+loop("fill")+`)`, nil)
	memory := inst.Memory("memory").UnsafeBytes()
	for _, size := range []int{7, 24, 100, 1000, 16 << 10, 1 << 20} {
		run := func(name string, body func(n int)) {
			b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) { b.SetBytes(int64(size)); body(b.N) })
		}
		run("memory.copy", func(n int) { e.call(inst, "copy", n, size) })
		run("Go copy", func(n int) {
			for range n {
				copy(memory[to:], memory[from:from+size])
			}
		})
		run("memory.fill", func(n int) { e.call(inst, "fill", n, size) })
		run("Go clear", func(n int) {
			for range n {
				clear(memory[to : to+size])
			}
		})
	}
}

func BenchmarkThrow(b *testing.B) {
	for _, frames := range []int{1, 10} {
		b.Run(fmt.Sprint(frames, " frames"), func(b *testing.B) {
			e := nativeEngine(b, core.O1)
			inst := e.instantiate(e.store(), `(module (tag $t (param i32))
				(func $deep (param i32)
				  (if (local.tee 0 (i32.sub (local.get 0) (i32.const 1))) (then (call $deep (local.get 0))))
				  (throw $t (local.get 0)))
				(func (export "run") (param $n i32) (param $frames i32)
				  (loop $again
				    (drop (block $h (result i32) (try_table (catch $t $h) (call $deep (local.get $frames))) (unreachable)))
				    (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))))`, nil)
			b.ResetTimer()
			e.call(inst, "run", b.N, frames)
		})
	}
}
