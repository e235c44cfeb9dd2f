//go:build linux && (amd64 || arm64)

package native_test

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/host/internal/native"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// useAndClose makes every kind of mapping, also for instances that fail, and returns a memory that was.
func useAndClose(t *testing.T) []byte {
	s := host.NewStore()
	defer s.Close()
	must(s.NewData(1))
	memory := must(s.NewMemory(host.MemoryType{Min: 1}))
	for _, c := range []struct {
		name, text string
		fails      bool
	}{
		{"memories.wat", `(import "env" "memory" (memory 1)) (memory 1) (memory i64 1)`, false},
		{"direct.wat", `(memory 1) (func $grow (drop (memory.grow (i32.const 3)))) (start $grow)`, false},
		{"data.sir", "data @buffer writable = zero 4096", false},
		{"segment.wat", `(memory 0) (data (i32.const 0) "x")`, true},
		{"overflow.wat", `(memory 1) (func $deep call $deep call $deep) (start $deep)`, true},
	} {
		file := must(host.Precompile(t.Context(), []byte(c.text), host.WithName(c.name), host.AllowUnsandboxed()))
		for _, m := range []*host.Module{
			must(host.Compile(t.Context(), []byte(c.text), host.WithName(c.name), host.AllowUnsandboxed())),
			must(host.LoadPrecompiled(t.Context(), file)),
		} {
			_, err := s.Instantiate(t.Context(), m, host.Imports{"env": {"memory": memory}})
			if err = errors.Join(err, m.Close()); (err != nil) != c.fails {
				t.Errorf("%s: got %v", c.name, err)
			}
		}
	}
	return memory.UnsafeBytes()
}

func TestCloseReturnsEveryMapping(t *testing.T) {
	if err := host.CheckNative(); err != nil {
		t.Skip(err)
	}
	useAndClose(t) // makes the pool of stacks and the adapters, which stay
	before := native.Reserved()
	for range 5 { // more than the pool has stacks
		if err := unix.Msync(useAndClose(t), unix.MS_ASYNC); err != unix.ENOMEM {
			t.Errorf("the kernel still knows a closed memory: %v", err)
		}
	}
	if leaked := native.Reserved() - before; leaked != 0 {
		t.Errorf("%d bytes are still mapped", leaked)
	}
}
