package host_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/targets"
)

func TestCancellingWhereTheSignalIsBlocked(t *testing.T) {
	e := nativeEngine(t, core.O2)
	inst := e.instantiate(e.store(), spinner, externs{"hook": action(nil)})
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var blocked, old unix.Sigset_t
	blocked.Val[0] = 1 << (unix.SIGURG - 1)
	e.ok(unix.PthreadSigmask(unix.SIG_BLOCK, &blocked, &old))
	defer func() { e.ok(unix.PthreadSigmask(unix.SIG_SETMASK, &old, nil)) }()
	for range 3 {
		ctx, cancel := context.WithTimeout(background, 5*time.Millisecond)
		e.traps(errorOf(inst.Call(ctx, "quiet")), host.TrapInterrupted)
		cancel()
	}
}

type sigaction struct{ handler, flags, restorer, mask uint64 }

func changeAction(e engine, signal unix.Signal, change func(*sigaction)) {
	var action sigaction
	call := func(set, get *sigaction) {
		_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), 8, 0, 0)
		e.equal(errno, unix.Errno(0))
	}
	call(nil, &action)
	change(&action)
	call(&action, nil)
}

func TestFaultWithoutAnEarlierHandlerEndsTheProcess(t *testing.T) {
	e := nativeEngine(t, core.O2)
	if child := ownProcess(t); child != nil {
		e.mentions(child.Run(), "segmentation fault")
		return
	}
	e.ok(unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}))
	e.ok(unix.Setrlimit(unix.RLIMIT_CPU, &unix.Rlimit{Cur: 10, Max: 10})) // in case the fault repeats for ever
	changeAction(e, unix.SIGSEGV, func(a *sigaction) { a.handler = 0 })
	e.instantiate(e.store(), "(module)", nil)
	var null *int
	e.Log(*null)
}

func TestHandlerTakesNoFlagsFromTheOneBefore(t *testing.T) {
	inOwnProcess(t, func(e engine) {
		const resetHandler, onStack = 1 << 31, 1 << 27
		changeAction(e, unix.SIGSEGV, func(a *sigaction) { // as a crash reporter in C may have it
			a.flags = a.flags&^onStack | resetHandler
		})
		inst := e.instantiate(e.store(), `(module (func $deep (export "deep") call $deep call $deep))`, nil)
		for range 2 {
			e.traps(e.try(inst, "deep"), host.TrapStack)
		}
	})
}

func TestProcessWithoutExecutablePages(t *testing.T) {
	inOwnProcess(t, func(e engine) {
		const text = `(module (func (export "f") (result i32) i32.const 7))`
		earlier := e.compile(text)
		if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
			e.Skip("PR_SET_MDWE:", err)
		}
		e.is(host.CheckNative(), errors.ErrUnsupported)
		e.mentions(host.CheckNative(), "may not make pages executable")
		program := must(core.Compile(background, "f.wat", []byte(text), core.Options{Target: targets.Host()}))
		file := must(host.Precompile(background, []byte(text)))
		for _, m := range []*host.Module{earlier, e.compile(text), must(host.LoadProgram(program)), must(host.LoadPrecompiled(background, file))} {
			e.equal(e.call(must(e.store().Instantiate(background, m, nil)), "f"), int32(7))
		}
	})
}
