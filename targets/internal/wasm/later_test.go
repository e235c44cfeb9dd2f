package wasm_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/targets/internal/wasm"
)

// Each round would leave a frame of 100,000 bytes behind, and the stack holds 83 of them.
func TestTailCallsAndExceptionsGiveFramesBack(t *testing.T) {
	inst := load(t, build(t, `
		tag @done(i32)
		func @touch(%p: i64) { return }
		func @down(%n: i32) {
			slot $big 100000
			call @touch($big)
			branch %n, more, last
		more:
			%m = sub %n, 1
			call_ptr @down(%m) : (i32) tail
			return
		last:
			%e = exception @done, 2
			throw %e
			trap
		}
		export func @rounds() -> i32 {
			jump again(0)
		again(%sum: i32):
			%e = call @down(100) catches
			%x = exception_field.i32 @done, %e, field 0
			%next = add %sum, %x
			%more = lt_u %next, 200
			branch %more, again(%next), end
		end:
			return %next
		}`, core.O0))
	if got := fmt.Sprint(inst.Call(t.Context(), "rounds")); got != "[200] <nil>" {
		t.Error(got)
	}
}

func TestReferencesThatCannotBeNarrowed(t *testing.T) {
	for source, want := range map[string]string{
		"export func @f(%f: funcref) {\n call_ref %f() : ()\n return\n}":       "test.sir:2:",
		`export global @g funcref of "` + strings.Repeat("0", 64) + `" = null`: "unknown type",
	} {
		_, err := core.Compile(t.Context(), "test.sir", []byte(source), core.Options{Target: wasm.Target, Verify: true})
		if _, ok := errors.AsType[*core.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, expected an error in the input with %q", source, err, want)
		}
	}
}
