package linux_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/testing/testenv"
)

// inspect checks what must hold of every executable, and reports whether it is dynamically linked.
func (m machine) inspect(path string) (isDynamic bool) {
	m.Helper()
	file, err := elf.Open(path)
	m.check(err)
	defer file.Close()
	hasStack := false
	for _, p := range file.Progs {
		if p.Flags&elf.PF_W != 0 && p.Flags&elf.PF_X != 0 {
			m.Errorf("a %v segment is writable and executable", p.Type)
		}
		isDynamic, hasStack = isDynamic || p.Type == elf.PT_INTERP, hasStack || p.Type == elf.PT_GNU_STACK
	}
	if !hasStack {
		m.Error("nothing says that the stack is not executable")
	}
	if out := m.tool("readelf", "--all", "--debug-dump=frames", path); regexp.MustCompile(`readelf: |corrupt`).MatchString(out) {
		m.Errorf("readelf complains:\n%s", out)
	}
	return isDynamic
}

func TestHelloWorld(t *testing.T) {
	onEachCPU(t, func(m machine) {
		path := m.executable("hello.wat", m.testdata("hello.wat"))
		m.expect(m.run(path), outcome{stdout: "Hello, world!\n"})
		info, err := os.Stat(path)
		m.check(err)
		if info.Size() >= 16_000 {
			m.Errorf("the file has %d bytes", info.Size())
		}
		if m.inspect(path) {
			m.Error("the file is not static")
		}
		if out := m.tool(m.triple+"-objdump", "-d", path); !strings.Contains(out, "<wasi.fd_write>:") || strings.Contains(out, "fd_read") {
			m.Errorf("want fd_write, and not fd_read, in:\n%s", out)
		}
	})
}

func TestWebAssembly3(t *testing.T) {
	onEachCPU(t, func(m machine) {
		m.expect(m.run(m.executable("wasm3.wat", m.testdata("wasm3.wat"))), outcome{status: 42})
	})
}

func trapping(code string) string {
	return `(module (import "wasi_snapshot_preview1" "sched_yield" (func $yield (result i32)))
		(memory 1) (table 1 funcref)
		(func $inner ` + code + `)
		(func $middle (call $inner) (drop (call $yield)))
		(func $outer (export "_start") (call $middle) (drop (call $yield))))`
}

func TestTraps(t *testing.T) {
	onEachCPU(t, func(m machine) {
		const zero = "(i32.load (i32.const 0))"
		for code, message := range map[string]string{
			"(unreachable)": "unreachable executed",
			"(i32.store offset=0xffffffff (i32.const -1) (i32.const 0))":  "out of bounds memory access",
			"(memory.fill (i32.const 1) (i32.const 0) (i32.const 65536))": "out of bounds memory access",
			"(drop (i32.div_u (i32.const 1) " + zero + "))":               "integer divide by zero",
			"(call_indirect " + zero + ")":                                "uninitialized element",
		} {
			for _, level := range []core.Level{core.O0, core.O2} {
				got := m.run(m.build("trap.wat", trapping(code), core.Options{Output: core.Executable, Level: level}))
				got.stderr = strings.ReplaceAll(got.stderr, " (inlined)", "")
				m.expect(got, outcome{status: 134, stderr: "trap: " + message + "\n  at inner\n  at middle\n  at outer\n"})
			}
		}
		m.expect(m.run(m.executable("segment.wat", `(module (memory 0) (data (i32.const 0) "x") (func (export "_start")))`)),
			outcome{status: 134, stderr: "trap: out of bounds memory access\n"})
	})
}

func TestStackOverflow(t *testing.T) {
	onEachCPU(t, func(m machine) {
		for name, source := range map[string]string{
			"plain.wat": `(module (func $endless (export "_start") (call $endless) (call $endless)))`,
			"wasi.wat": `(module (import "wasi_snapshot_preview1" "sched_yield" (func $yield (result i32)))
				(func $endless (export "_start") (drop (call $yield)) (call $endless) (call $endless)))`,
			"frames.sir": "func @endless(%p: i64) {\n slot $big 100000\n store.i64 [$big], %p\n call @endless($big)\n call @endless(%p)\n return\n}\n" +
				"export func @main() {\n call @endless(0)\n return\n}",
		} {
			got := m.run(m.build(name, source, core.Options{Output: core.Executable, Level: core.O1}))
			if got.status != 134 || !regexp.MustCompile(`^trap: call stack exhausted\n  at endless, \d+ times\n`).MatchString(got.stderr) {
				m.Errorf("%s: %+v", name, got)
			}
		}
	})
}

func TestExitStatus(t *testing.T) {
	onEachCPU(t, func(m machine) {
		for name, source := range map[string]string{
			"exit.wat": `(module (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
				(func $start (call $exit (i32.const 42))) (start $start))`,
			"main.wat": `(module (global $g (mut i32) (i32.const 0)) (func (export "_initialize") (global.set $g (i32.const 42)))
				(func (export "main") (result i32) (global.get $g)))`,
			"grow.wat": `(module (memory 2) (func (export "main") (result i32)
				(drop (memory.grow (i32.const 65534))) (i32.store8 (i32.const -1) (i32.const 43))
				(i32.add (i32.load8_u (i32.const -1)) (memory.grow (i32.const 1)))))`,
			"args.sir": "data @text = \"(\"\ndata @pointer writable = @text\nexport func @main(%argc: i32, %argv: i64) -> i32 {\n" +
				" %p = load.i64 [@pointer]\n %c = load8_u.i32 [%p]\n %r = add %c, %argc\n return %r\n}",
		} {
			path := m.executable(name, source)
			m.expect(m.run(path, "argument"), outcome{status: 42})
			if m.inspect(path) {
				m.Errorf("%s is not static", name)
			}
		}
	})
}

func TestOldCPU(t *testing.T) {
	m := machine{cpu: "amd64", triple: "x86_64-linux-gnu"}.in(t)
	m.needNative()
	path := m.executable("hello.wat", m.testdata("hello.wat"))
	if got := m.run(testenv.Tool(t, "qemu-x86_64"), "-cpu", "Nehalem", path); got.status != 1 || !strings.Contains(got.stderr, "x86-64-v3") {
		t.Errorf("%+v", got)
	}
}

func TestImportsFromC(t *testing.T) {
	onEachCPU(t, func(m machine) {
		source := m.testdata("libc.sir")
		want := outcome{7, "-1 2 3, 1.41421 3, word has 4, /\n", "rted\n"}
		object := m.object("libc.sir", source)
		m.expect(m.run(m.link("gcc", "linked", object, "-lm"), "word"), want)
		m.expect(m.run(m.link("gcc", "shared", m.link("gcc", "libmain.so", "-shared", "-Wl,-z,text", object, "-lm")), "word"), want)

		path := m.executable("libc.sir", source)
		if !m.inspect(path) {
			m.Error("the file is not dynamically linked")
		}
		m.expect(m.run(path, "word"), want)
		m.tool(m.triple+"-strip", path)
		want.status, want.stderr = 134, want.stderr+"trap: integer divide by zero\n  at main\n"
		m.expect(m.run(path, "word", "one too many"), want)
	})
}

func TestRefusals(t *testing.T) {
	const start = `(func (export "_start"))`
	for _, c := range []struct {
		output             core.Output
		name, source, want string
	}{
		{core.Executable, "a.wat", `(module (import "env" "puts" (func)) (import "env" "m" (memory 1))` + start + `)`, `(?s)"env" "puts".*"env" "m"`},
		{core.Executable, "a.wat", `(module (import "wasi_snapshot_preview1" "fork" (func))` + start + `)`, `"fork": WASI .* no such`},
		{core.Object, "a.wat", `(module (import "wasi_snapshot_preview1" "fd_close" (func)))`, `"fd_close": its type .* expected \[i32\] -> \[i32\]`},
		{core.Executable, "a.wat", `(module (func (export "add")))`, `nothing to run`},
		{core.Executable, "a.wat", `(module (func (export "main") (param f32)))`, `main takes \[f32\]`},
		{core.Executable, "a.sir", "import func @print_f()\nexport func @main() { return }", `"print_f": libc and libm have no such`},
		{core.Executable, "a.sir", "import func @puts()\nmemory @m 1\ndata @d = @main\nexport func @main() { return }", `"puts": C could not call back`},
		{core.Object, "a.sir", "import func @f()\nexport \"g\" @f", `cannot export "g"`},
	} {
		_, err := machine{T: t, cpu: "amd64"}.compile(c.name, c.source, core.Options{Output: c.output})
		if _, ok := errors.AsType[*core.Error](err); !ok || !regexp.MustCompile(c.want).MatchString(err.Error()) {
			t.Errorf("%s: got %v, want %s", c.source, err, c.want)
		}
	}
}

func TestFilesAreReproducibleAndListed(t *testing.T) {
	onEachCPU(t, func(m machine) {
		for name, output := range map[string]core.Output{"library.wat": core.Object, "libc.sir": core.Executable} {
			var files [2]bytes.Buffer
			var listing strings.Builder
			for i := range files {
				program, err := m.compile(name, m.testdata(name), core.Options{Output: output, Jobs: 1 + 3*i, Listing: i == 1})
				m.check(err)
				m.check(program.WriteELF(&files[i]))
				files[i].WriteString(program.CHeader())
				if i == 1 {
					m.check(program.WriteAssembly(&listing))
				}
			}
			if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
				m.Errorf("two builds of %s differ", name)
			}
			file, err := elf.NewFile(bytes.NewReader(files[0].Bytes()))
			m.check(err)
			text, err := file.Section(".text").Data()
			m.check(err)
			lines := regexp.MustCompile(`(?m); +([0-9a-f]+): ([0-9a-f ]+)$`).FindAllStringSubmatch(listing.String(), -1)
			if len(lines) == 0 {
				m.Fatalf("no instructions in:\n%s", &listing)
			}
			for _, line := range lines {
				var offset int
				_, err := fmt.Sscanf(line[1], "%x", &offset)
				m.check(err)
				if got := fmt.Sprintf("% x", text[offset:][:len(strings.Fields(line[2]))]); got != line[2] {
					m.Fatalf("%s: the listing has %s, the file %s", name, line[0], got)
				}
			}
		}
	})
}
