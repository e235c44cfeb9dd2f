package linux_test

import (
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/wasitest"
)

// executables runs the guests of the WASI suite, confined to some folders if there are any.
type executables struct {
	machine
	dirs []core.Dir
}

func (e executables) Sandboxed() bool { return len(e.dirs) > 0 }

func (e executables) Load(t *testing.T, wasm []byte) wasitest.Program {
	m := e.in(t)
	options := core.Options{Output: core.Executable, Level: core.O0, Dirs: e.dirs}
	return wasitest.Executable(m.command(m.build("guest.wasm", string(wasm), options))...)
}

func TestWASI(t *testing.T) {
	onEachCPU(t, func(m machine) { wasitest.Run(m.T, executables{machine: m}) })
}

func TestConfinedWASI(t *testing.T) {
	onEachCPU(t, func(m machine) { wasitest.Run(m.T, executables{m, []core.Dir{{Host: "."}}}) })
}
