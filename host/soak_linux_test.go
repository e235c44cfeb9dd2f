package host_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/internal/testing/testenv"
)

var soakRounds = flag.Int("soak", 1_000, "the number of rounds in TestSoak")

const soaker = `(module (import "env" "hook" (func $hook)) (memory 1) (table 1 funcref)
	(func (export "keep") (param i32) (result i32) (i32.load (i32.const 0)) (i32.store (i32.const 0) (local.get 0)))
	(func (export "grow") (result i32) (i32.add (memory.grow (i32.const 1)) (table.grow (ref.null func) (i32.const 100))))
	(func (export "load") (result i32) (i32.load (i32.const -1)))
	(func (export "unreachable") unreachable)
	(func $deep (export "deep") call $deep call $deep)
	(func (export "spin") call $hook (loop br 0))
	(func (export "chatter") (loop call $hook br 0)))`

// tenant is a store with one instance of soaker.
type tenant struct {
	store    *host.Store
	instance *host.Instance
	mark     int32 // what its memory holds
	hook     func()
}

func (t *tenant) open(m *host.Module, mark int32, stack int) (err error) {
	t.store, t.mark = host.NewStore(host.MaxStack(stack)), mark
	hook := action(func(*host.Caller) error { t.hook(); return nil })
	if t.instance, err = t.store.Instantiate(background, m, host.Imports{"env": {"hook": hook}}); err != nil {
		return err
	}
	return t.expect(0, "keep", mark)
}

func (t *tenant) expect(want int32, name string, args ...any) error {
	if got, err := t.instance.Call(background, name, args...); err != nil || got[0] != want {
		return fmt.Errorf("%s gives %v, %v; want %d", name, got, err, want)
	}
	return nil
}

func (t *tenant) expectTrap(ctx context.Context, want host.TrapKind, name string) error {
	err := errorOf(t.instance.Call(ctx, name))
	if trap, ok := errors.AsType[*host.Trap](err); !ok || trap.Kind != want {
		return fmt.Errorf("%s gives %v, want the trap %q", name, err, want)
	}
	return nil
}

// useUp makes every kind of call, and closes the store.
func (t *tenant) useUp() error {
	ctx, cancel := context.WithCancel(background)
	defer cancel()

	// A guest that only spins must be signalled. But it burns its CPU until Go finds another thread
	// to cancel it and the kernel runs that, which takes milliseconds when every CPU is busy, and many
	// times the rest of a round. So most guests call Go as they loop, and let the canceller run.
	endless, start := "spin", sync.OnceFunc(func() { go cancel() })
	if t.hook = start; t.mark%16 != 0 {
		endless, t.hook = "chatter", func() { start(); runtime.Gosched() }
	}
	return errors.Join(
		t.expect(2, "grow"),
		t.expectTrap(ctx, host.TrapMemory, "load"),
		t.expectTrap(ctx, host.TrapUnreachable, "unreachable"),
		t.expectTrap(ctx, host.TrapStack, "deep"),
		t.expectTrap(ctx, host.TrapInterrupted, endless),
		t.expect(t.mark, "keep", 0),
		t.store.Close())
}

// footprint is what the process holds.
type footprint struct{ addresses, resident, mappings, goHeap int64 }

func measureFootprint(e engine) (f footprint) {
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	e.ok(errorOf(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &f.addresses, &f.resident)))
	page, mappings := int64(os.Getpagesize()), strings.Count(string(must(os.ReadFile("/proc/self/maps"))), "\n")
	return footprint{f.addresses * page, f.resident * page, int64(mappings), int64(stats.HeapAlloc)}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// TestSoak has 64 goroutines keep 1,024 instances alive, and replace the oldest in each round.
// "make soak" runs it in full.
func TestSoak(t *testing.T) {
	e := nativeEngine(t, core.O2)
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	m, goroutines, each, rounds := e.compile(soaker), 64, 16, *soakRounds
	if testenv.IsEmulated() { // qemu 7 takes some 90 MB for each memory
		goroutines, each, rounds = 4, 1, 100
	}
	empty, tenants := measureFootprint(e), make([]tenant, goroutines*each)
	var marks atomic.Int32
	run := func(rounds int) footprint {
		var workers sync.WaitGroup
		for worker := range goroutines {
			workers.Go(func() {
				for round := 0; round*goroutines < rounds && !t.Failed(); round++ {
					tenant, err := &tenants[worker*each+round%each], error(nil)
					if tenant.store != nil {
						err = tenant.useUp()
					}
					if err = errors.Join(err, tenant.open(m, marks.Add(1), 70_000+worker*4_000)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		workers.Wait()
		return measureFootprint(e)
	}
	warm, started := run(2*len(tenants)), cpuTime()
	after := run(rounds)
	t.Logf("%d rounds took %v of CPU each; before %+v, after %+v", rounds, (cpuTime()-started)/time.Duration(rounds), warm, after)
	// The slack is for threads that Go may yet start. The race detector keeps about 500 bytes for
	// each goroutine that any program ever had, so under it the resident size says nothing.
	residentHasGrown := after.resident > warm.resident+warm.resident/4+16<<20 && !underRaceDetector
	if residentHasGrown || after.goHeap > warm.goHeap+2<<20 || after.mappings > warm.mappings+int64(8*goroutines) {
		t.Errorf("the process has grown from %+v to %+v", warm, after)
	}
	for _, tenant := range tenants {
		e.ok(tenant.store.Close())
	}
	if grown := measureFootprint(e).addresses - empty.addresses; grown >= 16<<30 {
		t.Errorf("%d GiB are still mapped", grown>>30)
	}
}
