package linux_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/testing/testenv"
)

func (m machine) libraries() (library, twin string) {
	return m.object("library.wat", m.testdata("library.wat")), m.object("twin.wat", m.testdata("twin.wat"))
}

func TestLibrary(t *testing.T) {
	onEachCPU(t, func(m machine) {
		want := outcome{stdout: "hi\nok\n"}
		library, twin := m.libraries()
		m.expect(m.run(m.link("gcc", "c", "-std=gnu99", "testdata/library.c", library, twin)), want)
		shared := m.link("gcc", "libboth.so", "-shared", "-Wl,-z,text", library, twin)
		if m.isNative() {
			m.expect(m.run(m.link("g++", "c++", "-xc++", "testdata/library.c", "-xnone", shared)), want)
		}
	})
}

func TestFaultOutsideALibraryEndsTheProgram(t *testing.T) {
	onEachCPU(t, func(m machine) {
		object := m.object("empty.wat", "(module)")
		program := m.link("gcc", "main", object, m.write("main.c", `#include <signal.h>
			#include "empty.h"
			int main(int argc, char **argv) {
			  empty_instance *instance;
			  if (empty_new(NULL, &instance) != SINTER_OK) return 1;
			  if (argc > 1) raise(SIGSEGV); else *(volatile char *)argv[1] = 0;
			  return 2;
			}`))
		for _, args := range [][]string{nil, {"raise"}} {
			if got := m.run(program, args...); got.status != -1 {
				m.Errorf("with %q: %+v, want death by a signal", args, got)
			}
		}
	})
}

// C programs hold these numbers, so they can never change.
func TestStatusesKeepTheirNumbers(t *testing.T) {
	program, err := machine{T: t, cpu: "amd64"}.compile("dir/2 b.wat", "(module)", core.Options{Output: core.Object})
	if err != nil {
		t.Fatal(err)
	}
	for status := range strings.SplitSeq("OK 0,TRAP_UNREACHABLE 1,TRAP_MEMORY 2,TRAP_TABLE 3,TRAP_UNDEFINED_ELEMENT 4,"+
		"TRAP_NULL_ELEMENT 5,TRAP_SIGNATURE 6,TRAP_DIVIDE_BY_ZERO 7,TRAP_OVERFLOW 8,TRAP_CONVERSION 9,TRAP_STACK 10,"+
		"TRAP_NULL_REFERENCE 11,TRAP_NULL_FUNCTION 12,TRAP_NULL_EXCEPTION 13,TRAP_UNCAUGHT_EXCEPTION 62,TRAP_EXCEPTION_LIMIT 63,"+
		"EXITED 64,ERROR_MEMORY 65,ERROR_IMPORT 66,ERROR_CPU 67,USER 256", ",") {
		if !strings.Contains(program.CHeader(), "#define SINTER_"+status+" ") {
			t.Errorf("the header lacks %s", status)
		}
	}
	if !strings.Contains(program.CHeader(), " wasm_2_b_new(") {
		t.Errorf("the prefix is not made from the input's name:\n%s", program.CHeader())
	}
}

func TestExample(t *testing.T) {
	onEachCPU(t, func(m machine) {
		const dir = "../../../examples/clibrary/"
		program := m.link("gcc", "main", dir+"main.c", m.object("stats.wat", m.testdata("../"+dir+"stats.wat")))
		m.expect(m.run(program), outcome{stdout: "the module counted 4\nmean 25\nno mean: integer divide by zero\n"})
	})
}

// expectBacktrace runs a program under gdb until it stops, and checks that the frames hold some names, in order.
func (m machine) expectBacktrace(program, breakpoint string, names ...string) {
	m.Helper()
	args := []string{"-batch", "-nx", "-iex", "set debuginfod enabled off"}
	if breakpoint != "" {
		args = append(args, "-ex", "break "+breakpoint)
	}
	out := m.tool("gdb", append(args, "-ex", "run", "-ex", "backtrace", program)...)
	if strings.Contains(out, "ptrace: Operation not permitted") {
		testenv.Missing(m, "gdb may not trace programs here")
	}
	pattern := `(?s)\n#0 .*` + strings.Join(names, ` \(.*\n#\d+ .*`) + ` \(`
	if !regexp.MustCompile(pattern).MatchString(out) || strings.Contains(out, "??") || strings.Contains(out, "corrupt") {
		m.Errorf("want the frames %q in:\n%s", names, out)
	}
}

func TestDebugger(t *testing.T) {
	onEachCPU(t, func(m machine) {
		m.needNative()
		program := m.build("trap.wat", trapping("(unreachable)"), core.Options{Output: core.Executable, Level: core.O1})
		m.expectBacktrace(program, "", "inner", "middle", "outer", "_start")
		library, twin := m.libraries()
		m.expectBacktrace(m.link("gcc", "c", "-O0", "testdata/library.c", library, twin), "callback", "callback", "library_new", "make", "work")
	})
}

// The C library's unwinder reads the same tables as a debugger, and runs under emulation too.
func TestUnwinder(t *testing.T) {
	onEachCPU(t, func(m machine) {
		object := m.object("deep.wat", `(module (import "env" "look" (func $look (result i32)))
			(func $deep (export "deep") (param i32) (result i32)
			  (if (result i32) (local.get 0)
			    (then (i32.xor (i32.xor (local.get 0) (call $deep (i32.sub (local.get 0) (i32.const 1)))) (local.get 0)))
			    (else (call $look)))))`)
		program := m.link("gcc", "main", object, m.write("main.c", `#include <execinfo.h>
			#include "deep.h"
			static void *outermost;
			static sinter_status look(deep_instance *instance, int32_t *result) {
			  void *frames[100];
			  int n = backtrace(frames, 100);
			  if (!instance) outermost = frames[n - 1];
			  *result = n > 5 && frames[n - 1] == outermost;
			  return SINTER_OK;
			}
			int main(void) {
			  deep_imports imports = {NULL, look};
			  deep_instance *instance;
			  int32_t whole;
			  look(NULL, &whole);
			  return deep_new(&imports, &instance) || deep_call_deep(instance, 10, &whole) || !whole;
			}`))
		m.expect(m.run(program), outcome{})
	})
}
