package linux_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/wasi/wasitest"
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

func TestUnstableWASI(t *testing.T) {
	onEachCPU(t, func(m machine) {
		check := func(program string) {
			input, err := os.Open(m.write("digits", "0123456789"))
			m.check(err)
			defer input.Close()
			m.expect(m.runWith(func(cmd *exec.Cmd) { cmd.Stdin = input }, program), outcome{})
		}
		source := m.testdata("unstable.wat")
		check(m.executable("unstable.wat", source))
		check(m.link("gcc", "main", m.object("unstable.wat", source), m.write("main.c", `#include "unstable.h"
			int main(void) {
			  unstable_instance *instance;
			  int32_t failed;
			  return unstable_new(NULL, &instance) || unstable_call_main(instance, &failed) ? 99 : failed;
			}`)))
	})
}
