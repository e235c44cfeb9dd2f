//go:build linux && (amd64 || arm64)

package native

import (
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// interruptSignal ends a guest whose call has been cancelled. Go sends it to its own threads to
// preempt them, so every Go program tolerates a spurious one.
const interruptSignal = unix.SIGURG

var handledSignals = []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, interruptSignal}

// previousHandlers is where the handler, by signal, passes on what is not a guest's.
var previousHandlers [32]uintptr

// sigaction is the kernel's struct, which is not the C library's.
type sigaction struct{ handler, flags, restorer, mask uintptr }

// ignoreSignal is SIG_IGN. SIG_DFL is below it, and any real handler above.
const ignoreSignal = 1

func setAction(signal unix.Signal, action, old *sigaction) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(old.mask), 0, 0)
	if errno != 0 {
		return fmt.Errorf("cannot handle %v: %w", unix.SignalName(signal), errno)
	}
	return nil
}

var (
	goHandler uintptr
	ourAction sigaction // has our handler, with the flags, mask and restorer that Go chose for its own
)

// installHandler puts the handler in front of Go's, for the life of the process.
var installHandler = sync.OnceValue(func() error {
	if err := setAction(unix.SIGSEGV, nil, &ourAction); err != nil {
		return err
	}
	goHandler, ourAction.handler = ourAction.handler, handlerAddress()
	for _, signal := range handledSignals {
		var old sigaction
		if err := setAction(signal, nil, &old); err != nil {
			return err
		}
		previousHandlers[signal] = old.handler
		if err := setAction(signal, &ourAction, nil); err != nil {
			return err
		}
	}
	return nil
})

var reclaiming sync.Mutex

// reclaimInterrupts puts the handler back if package os/signal has replaced it, as Ignore does, and
// Notify after that. That package leaves the signals of faults alone. What it put there becomes the
// previous handler: while Go means to ignore a signal, its own would pass the signal back to ours.
func reclaimInterrupts() {
	reclaiming.Lock()
	defer reclaiming.Unlock()
	var now sigaction
	if setAction(interruptSignal, nil, &now) == nil && (now.handler <= ignoreSignal || now.handler == goHandler) {
		previousHandlers[interruptSignal] = now.handler
		_ = setAction(interruptSignal, &ourAction, nil) // it has succeeded before
	}
}
