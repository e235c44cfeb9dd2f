//go:build linux && (amd64 || arm64)

package native

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// canceller stops a store's guest when the context of any call in progress is done.
//
// Watching a context costs more than a call, so the outermost watch stays in place after its call,
// and the next call with the same context pays only to compare a channel.
type canceller struct {
	mu      sync.Mutex
	control *control // nil once the store is closed
	watches []*watch // outermost first
}

type watch struct {
	ctx   context.Context
	stop  func() bool
	fired bool
}

// push adds a watch.
func (c *canceller) push(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := &watch{ctx: ctx}
	w.stop = context.AfterFunc(ctx, func() { c.fire(w, true) })
	c.watches = append(c.watches, w)
}

// truncate keeps only the first n watches, and forgets what the others have seen. It returns the
// channel of the last that is left, if any.
func (c *canceller) truncate(n int) (innermost <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, w := range c.watches[n:] {
		w.stop()
	}
	c.watches = slices.Delete(c.watches, n, len(c.watches))
	if n > 0 {
		innermost = c.watches[n-1].ctx.Done()
	}
	if c.firedContext() == nil {
		c.control.cancelled.Store(0)
	}
	return innermost
}

func (c *canceller) close() {
	c.truncate(0)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.control = nil
}

func (c *canceller) firedContext() context.Context {
	for _, w := range c.watches {
		if w.fired {
			return w.ctx
		}
	}
	return nil
}

// cause returns the context for which the guest was stopped.
func (c *canceller) cause() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.firedContext()
}

// fire sets the flag that keeps the guest from being entered, and signals it until it has left.
// It looks twice at least, because a thread that is just entering may not have seen the flag
// although it cannot be seen to have entered.
func (c *canceller) fire(w *watch, first bool) {
	goroutine, watched := c.cancel(w)
	if !watched || goroutine == 0 && !first {
		return
	}
	if goroutine != 0 {
		signalThreadOf(goroutine)
	}
	time.AfterFunc(time.Millisecond, func() { c.fire(w, false) }) // a goroutine that slept would look like a leak
}

// cancel returns the goroutine that is in guest code, if any.
func (c *canceller) cancel(w *watch) (goroutine uintptr, watched bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.watches, w) {
		return 0, false
	}
	w.fired = true
	c.control.cancelled.Store(1)
	return c.control.goroutine.Load(), true
}

// signalThreadOf signals the thread that runs a goroutine. If the goroutine has just moved on,
// another thread may get the signal, which does no harm.
func signalThreadOf(goroutine uintptr) {
	reclaimInterrupts()
	signal := func(id int) { _ = unix.Tgkill(os.Getpid(), id, interruptSignal) }
	if word := threadIDWord(); word < 0 {
		threads, _ := os.ReadDir("/proc/self/task")
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			signal(id)
		}
	} else if thread := threadOf(goroutine); thread != nil {
		signal(int(peek(&thread[word])))
	}
}

// To ask the kernel for the thread's ID would double the cost of a call. A call notes only the
// runtime's record of its goroutine, which leads to that of its thread, which holds the ID.
type (
	goroutineRecord struct {
		_      [6]uintptr // stack bounds and guards, panics and deferred calls
		thread uintptr
	}
	threadRecord [32]uintptr
)

func threadOf(goroutine uintptr) *threadRecord {
	return at[threadRecord](peek(&at[goroutineRecord](goroutine).thread))
}

// peek reads a word that the runtime may be changing.
//
//go:norace
//go:noinline
func peek(word *uintptr) uintptr { return *word }

// threadIDWord finds the ID in a threadRecord, where it has moved between releases of Go. It
// returns -1 if it is not there.
var threadIDWord = sync.OnceValue(func() int {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread, id := threadOf(currentGoroutine()), uintptr(unix.Gettid())
	for i := range thread {
		if peek(&thread[i]) == id {
			return i
		}
	}
	return -1
})
