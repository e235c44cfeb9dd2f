package octave_test

import (
	"strings"
	"testing"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/host/octave"
)

// WebAssembly with no memory is still WebAssembly: its pointers are not raw ones.
func TestWebAssemblyGetsNoRawMemory(t *testing.T) {
	const guest = `
		(import "env" "malloc" (func $malloc (param i64) (result i64)))
		(import "env" "write" (func $write (param i32 i64 i64) (result i64)))
		(import "env" "clock_gettime" (func $clock (param i32 i64) (result i32)))
		(func (export "allocate") (result i64) (call $malloc (i64.const 8)))
		(func (export "read") (param i64) (drop (call $write (i32.const 1) (local.get 0) (i64.const 16))))
		(func (export "write") (param i64) (drop (call $clock (i32.const 0) (local.get 0))))`
	for name, options := range map[string][]host.ModuleOption{"default": nil, "interpreter": {host.WithInterpreter()}} {
		t.Run(name, func(t *testing.T) {
			module := must(host.Compile(t.Context(), []byte(guest), options...))(t)
			store := host.NewStore()
			defer store.Close()
			var stdout strings.Builder
			instance := must(store.Instantiate(t.Context(), module, octave.Imports(octave.Config{Stdout: &stdout})))(t)
			if got := must(instance.Call(t.Context(), "allocate"))(t)[0]; got != int64(0) {
				t.Errorf("malloc returned %#x, want null", got)
			}
			data := must(store.NewData(16))(t)
			for _, access := range []string{"read", "write"} {
				if _, err := instance.Call(t.Context(), access, data.Address()); err == nil {
					t.Errorf("the guest could %s the store's raw memory", access)
				}
			}
			if stdout.Len() > 0 {
				t.Errorf("the guest printed %q", stdout.String())
			}
		})
	}
}
