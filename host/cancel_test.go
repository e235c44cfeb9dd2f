package host_test

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
)

const spinner = `(module
	(import "env" "hook" (func $hook))
	(func $spin (export "spin") call $hook (loop br 0))
	(func (export "chatter") (loop call $hook br 0))
	(func (export "once") call $hook)
	(func $quiet (export "quiet") (loop br 0))
	(func (export "count") (param i32) (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))))`

func TestCancellation(t *testing.T) {
	onEngines(t, func(e engine) {
		inst := e.instantiate(e.store(), spinner, externs{"hook": action(func(*host.Caller) error { return nil })})
		for i := range 30 {
			ctx, cancel := context.WithTimeout(background, time.Duration(i)*50*time.Microsecond)
			err := errorOf(inst.Call(ctx, []string{"spin", "chatter"}[i%2]))
			cancel()
			e.traps(err, host.TrapInterrupted)
			e.is(err, context.DeadlineExceeded)
			e.is(errorOf(inst.Call(ctx, "once")), context.DeadlineExceeded)
			e.ok(errorOf(inst.Call(background, "once")))
		}
	})
}

func TestInterruptionSaysWhere(t *testing.T) {
	onEngines(t, func(e engine) {
		ctx, cancel := context.WithCancel(background)
		inst := e.instantiate(e.store(), spinner, externs{"hook": action(func(*host.Caller) error {
			cancel()
			time.Sleep(10 * time.Millisecond)
			return nil
		})})
		trap := e.traps(errorOf(inst.Call(ctx, "spin")), host.TrapInterrupted)
		if len(trap.Frames) != 1 || trap.Frames[0].Func != "spin" {
			e.Errorf("got %v", trap)
		}
	})
}

func TestInterruptionInventsNoPosition(t *testing.T) {
	onEngines(t, func(e engine) {
		ctx, cancel := context.WithTimeout(background, 20*time.Millisecond)
		defer cancel()
		inst := e.instantiate(e.store(), spinner, externs{"hook": action(nil)})
		for _, frame := range e.traps(errorOf(inst.Call(ctx, "quiet")), host.TrapInterrupted).Frames {
			if frame.Line != 0 && frame.Line != 6 {
				e.Errorf("got %v", frame)
			}
		}
	})
}

func TestInterruptionBlamesNoFunctionThatHasReturned(t *testing.T) {
	const count = `(loop (br_if 0 (i64.ne (local.tee 0 (i64.add (i64.mul (local.get 0) (i64.const 5)) (i64.const 2))) (i64.const 1))))`
	onEngines(t, func(e engine) {
		inst := e.instantiate(e.store(), `(module (import "env" "hook" (func $hook)) (memory 1)
			(func $done (i32.store (i32.const 0) (i32.const 1)) call $hook)
			(func $stuck (local i64) `+count+`)
			(func $empty (export "empty") call $done (loop br 0))
			(func $busy (export "busy") (local i64) call $done `+count+`)
			(func $outer (export "outer") call $done call $stuck call $done))`,
			externs{"hook": action(func(*host.Caller) error { return nil })})
		for name, want := range map[string]string{"empty": "empty", "busy": "busy", "outer": "stuck outer"} {
			var got string
			for wait := 20 * time.Millisecond; got != want && wait < 2*time.Second; wait *= 4 { // it may be slow to start
				ctx, cancel := context.WithTimeout(background, wait)
				var names []string
				for _, frame := range e.traps(errorOf(inst.Call(ctx, name)), host.TrapInterrupted).Frames {
					names = append(names, frame.Func)
				}
				got = strings.Join(names, " ")
				cancel()
			}
			e.equal(got, want)
		}
	})
}

// The guest spends its time in prologues, epilogues, tail calls and calls between instances.
// In machine code, a tail call that needs room on the stack keeps its caller's frame.
func TestInterruptionAnywhereGivesATrueBacktrace(t *testing.T) {
	wide, zeros := strings.Repeat(" i64", 12), strings.Repeat(" (i64.const 0)", 12)
	possible := regexp.MustCompile(`^((leaf )?(down ){0,4}|((leaf )?wide )?(jump )?|(leaf )?guard )run $|^$`)
	onEngines(t, func(e engine) {
		s := e.store()
		library := e.instantiate(s, `(module (memory 1) (table funcref (elem $leaf))
			(func $leaf (export "leaf") (param i32) (result i32) (i32.load (i32.const 0)))
			(func $down (export "down") (param i32) (result i32)
				(i32.xor (i32.load (local.get 0)) (if (result i32) (local.get 0)
					(then (call $down (i32.sub (local.get 0) (i32.const 1))))
					(else (call_indirect (param i32) (result i32) (local.get 0) (i32.load (i32.const 0)))))))
			(func $wide (export "wide") (param`+wide+`) (i32.store (i32.const 0) (call $leaf (i32.const 0)))))`, nil)
		inst := e.instantiate(s, `(module
			(import "env" "leaf" (func $leaf (param i32) (result i32)))
			(import "env" "down" (func $down (param i32) (result i32)))
			(import "env" "wide" (func $wide (param`+wide+`)))
			(func $jump (return_call $wide`+zeros+`))
			(func $guard (block (try_table (catch_all 0) (drop (call $leaf (i32.const 0))))))
			(func $run (export "run") (loop (drop (call $down (i32.const 3))) call $jump call $guard br 0)))`, library.Exports())
		for seen, deadline := 0, time.Millisecond; seen < 100; {
			ctx, cancel := context.WithTimeout(background, deadline)
			names := ""
			for _, frame := range e.traps(errorOf(inst.Call(ctx, "run")), host.TrapInterrupted).Frames {
				names += frame.Func + " "
			}
			cancel()
			switch {
			case !possible.MatchString(names), names == "" && deadline > time.Second:
				e.Fatalf("got the frames %q", names)
			case names == "": // it had not started
				deadline *= 2
			default:
				seen, deadline = seen+1, time.Millisecond
			}
		}
	})
}

func TestGoFunctionThatGivesUpIsAnInterruption(t *testing.T) {
	onEngines(t, func(e engine) {
		ctx, cancel := context.WithCancel(background)
		inst := e.instantiate(e.store(), spinner, externs{"hook": action(func(c *host.Caller) error {
			cancel()
			return c.Context().Err()
		})})
		err := errorOf(inst.Call(ctx, "once"))
		e.is(err, context.Canceled)
		e.equal(len(e.traps(err, host.TrapInterrupted).Frames), 1)
	})
}

func TestCancellationLeavesNoGoroutine(t *testing.T) {
	e := nativeEngine(t, core.O2)
	m := e.compile(spinner)
	synctest.Test(t, func(t *testing.T) { // which fails if a goroutine is left
		ctx, cancel := context.WithTimeout(background, time.Hour)
		defer cancel()
		store := host.NewStore()
		defer store.Close()
		hook := action(func(*host.Caller) error { <-ctx.Done(); synctest.Wait(); return nil })
		inst := must(store.Instantiate(ctx, m, host.Imports{"env": {"hook": hook}}))
		engine{TB: t}.is(errorOf(inst.Call(ctx, "spin")), context.DeadlineExceeded)
	})
}

func TestEarlierContextDoesNotCancelLaterCall(t *testing.T) {
	onEngines(t, func(e engine) {
		hook := func() {}
		inst := e.instantiate(e.store(), spinner, externs{"hook": action(func(*host.Caller) error { hook(); return nil })})
		for _, later := range []context.Context{background, e.Context()} {
			hook = func() {}
			earlier, cancel := context.WithCancel(background)
			must(inst.Call(earlier, "once"))
			hook = func() { cancel(); time.Sleep(5 * time.Millisecond) }
			e.ok(errorOf(inst.Call(later, "once")))
			cancel()
		}
	})
}

func TestNestedContexts(t *testing.T) {
	onEngines(t, func(e engine) {
		var nested func(c *host.Caller) error
		inst := e.instantiate(e.store(), spinner, externs{"hook": action(func(c *host.Caller) error { return nested(c) })})

		nested = func(c *host.Caller) error { // only the inner call times out
			ctx, cancel := context.WithTimeout(c.Context(), time.Millisecond)
			defer cancel()
			e.is(errorOf(inst.Call(ctx, "quiet")), context.DeadlineExceeded)
			return errorOf(inst.Call(c.Context(), "count", 10_000))
		}
		e.ok(e.try(inst, "once"))

		outer, cancel := context.WithCancel(background)
		nested = func(c *host.Caller) error { // the outer call is still watched afterwards
			must(inst.Call(e.Context(), "count", 1))
			time.AfterFunc(time.Millisecond, cancel)
			return nil
		}
		e.is(errorOf(inst.Call(outer, "spin")), context.Canceled)
	})
}
