package linux_test

import (
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/wasitest"
)

func (m machine) Sandboxed() bool { return false }

func (m machine) Load(_ *testing.T, wasm []byte) wasitest.Program {
	return wasitest.Executable(m.command(m.build("guest.wasm", string(wasm), core.Options{Output: core.Executable, Level: core.O0}))...)
}

func TestWASI(t *testing.T) { onEachCPU(t, func(m machine) { wasitest.Run(m.T, m) }) }
