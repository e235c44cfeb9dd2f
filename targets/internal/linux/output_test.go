package linux_test

import (
	"runtime"
	"testing"

	"github.com/sinter/sinter/internal/testing/testenv"
)

// redirected runs an executable with a shell's redirection.
func (m machine) redirected(path, redirection string) outcome {
	m.Helper()
	command := m.command(path)
	m.cpu = runtime.GOARCH // the shell's
	return m.run(testenv.Tool(m, "sh"), append([]string{"-c", `exec "$@" ` + redirection, "sh"}, command...)...)
}

func TestScriptFailsIfItCannotWrite(t *testing.T) {
	onEachCPU(t, func(m machine) {
		path := m.executable("result.m", "x = 1;\nprintf('no newline');\nfprintf(2, 'goes on');")
		m.expect(m.run(path), outcome{stdout: "no newline", stderr: "goes on"})
		for _, redirection := range []string{">/dev/full", ">&-"} {
			m.expect(m.redirected(path, redirection), outcome{status: 1, stderr: "result.m:2: error: cannot write to the standard output\n"})
		}
		m.expect(m.redirected(path, "2>/dev/full"), outcome{status: 1, stdout: "no newline"})

		caught := m.executable("caught.m", "try\ndisp(1)\ncatch\nend\nexit(0)")
		if got := m.redirected(caught, ">/dev/full"); got.status != 1 || got.stderr == "" {
			m.Errorf("the script hid the error: %+v", got)
		}
	})
}

func TestGuestLearnsThatItCannotWrite(t *testing.T) {
	onEachCPU(t, func(m machine) {
		path := m.executable("write.wat", `(module
			(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
			(memory 1) (data (i32.const 0) "\08\00\00\00\01\00\00\00x")
			(func (export "main") (result i32) (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 12))))`)
		const badDescriptor, noSpace = 8, 51
		m.expect(m.run(path), outcome{stdout: "x"})
		m.expect(m.redirected(path, ">/dev/full"), outcome{status: noSpace})
		m.expect(m.redirected(path, ">&-"), outcome{status: badDescriptor})
	})
}
