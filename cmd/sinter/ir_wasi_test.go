package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/testing/testenv"
)

// runIR runs a program in the IR on one engine. What a build that fails says is the result too.
func runIR(t *testing.T, engine, source string) (status int, stdout, stderr string) {
	dir := t.TempDir()
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	input, program := write("p.sir", source), filepath.Join(dir, "p")
	if strings.HasPrefix(engine, "run") {
		return sinter(t, "", append(strings.Fields(engine), input)...)
	}
	if engine != "wasm" && runtime.GOOS != "linux" {
		t.Skip("ELF files run only on Linux")
	}
	flags := map[string][]string{
		"exe": {"-o", program}, "obj": {"--emit", "obj", "-o", program + ".o"}, "wasm": {"--target", "wasm", "-o", program + ".wasm"},
	}
	if status, stdout, stderr = sinter(t, "", append([]string{"build", input}, flags[engine]...)...); status != 0 {
		return status, stdout, stderr
	}
	switch engine {
	case "wasm":
		return sinter(t, "", "run", program+".wasm")
	case "obj":
		main := write("main.c", `#include "p.h"
			int main(void) {
			  p_instance *p;
			  int32_t result = 100;
			  if (p_new(NULL, &p) != SINTER_OK) return 101;
			  return p_call_main(p, &result) == SINTER_EXITED ? (int)p_exit_code(p) : result;
			}`)
		if out, err := exec.Command(testenv.Compiler(t, "gcc"), "-pthread", "-o", program, main, program+".o").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	cmd := exec.CommandContext(t.Context(), program)
	out, err := cmd.Output()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), string(out), ""
}

func TestWASIFromIRMeansTheSameEverywhere(t *testing.T) {
	const importWrite = `import func @write(i32, i32, i32, i32) -> i32 from "wasi_snapshot_preview1" "fd_write"` + "\n"
	const writes = importWrite + `segment @s in @m at 0 = "\x10\0\0\0\x03\0\0\0........hi\n"
		export func @main() -> i32 {
		  %error = call @write(1, 0, 1, 8)
		  return %error
		}
	`
	const exits = `import func @proc_exit(i32) from "wasi_snapshot_preview1"
		export func @main() -> i32 {
		  call @proc_exit(7)
		  return 0
		}`
	const raw = importWrite + `data @text = "hi\n"
		data @vector writable = zero 12
		export func @main() -> i32 {
		  store32.i64 [@vector], @text
		  store.i32 [@vector + 4], 3
		  %vector = wrap @vector
		  %error = call @write(1, %vector, 1, %vector)
		  return %error
		}`
	for _, engine := range []string{"run", "run --interpret", "exe", "obj", "wasm"} {
		t.Run(engine, func(t *testing.T) {
			expect := func(source string, wantStatus int, want string) {
				t.Helper()
				if status, stdout, stderr := runIR(t, engine, source); status != wantStatus || stdout != want {
					t.Errorf("got %d, %q, %q from\n%s", status, stdout, stderr, source)
				}
			}
			expect(writes+"memory @m 1\ndata @d = i32 1", 0, "hi\n")
			expect(writes+"memory @first 1\nmemory @m 1\nexport \"memory\" @m\ndata @d = i32 1", 0, "hi\n")
			expect(exits, 7, "")
			if engine == "wasm" {
				expect(raw, 0, "hi\n")
			} else if status, _, stderr := runIR(t, engine, raw); status == 0 || !strings.Contains(stderr, "p.sir:1:13: cannot satisfy") {
				t.Errorf("with no linear memory: got %d, %q", status, stderr)
			}
		})
	}
}
