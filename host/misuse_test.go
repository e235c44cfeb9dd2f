package host_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"github.com/sinter/sinter/core"
)

func TestSecondGoroutineInAStorePanics(t *testing.T) {
	if underRaceDetector {
		t.Skip("the test is a data race")
	}
	e := nativeEngine(t, core.O2)
	inst := e.instantiate(e.store(), `(module (memory (export "memory") 1)
		(func (export "spin") (i32.store8 (i32.const 0) (i32.const 1)) (loop br 0))
		(func (export "nothing")))`, nil)
	memory, nothing, ended := inst.Memory("memory"), inst.Func("nothing"), make(chan error)
	ctx, cancel := context.WithCancel(background)
	go func() { ended <- errorOf(inst.Call(ctx, "spin")) }()
	for memory.UnsafeBytes()[0] == 0 {
		runtime.Gosched()
	}
	defer func() {
		e.mentions(fmt.Errorf("%v", recover()), "two goroutines")
		cancel()
		e.is(<-ended, context.Canceled)
	}()
	e.ok(errorOf(nothing.Call(background)))
}
