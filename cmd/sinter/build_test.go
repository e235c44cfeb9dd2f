package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sinter/sinter/host"
)

func TestBuildMakesAnExecutable(t *testing.T) {
	if err := host.CheckNative(); err != nil {
		t.Skip(err)
	}
	out := filepath.Join(t.TempDir(), "app")
	if status, _, stderr := sinter(t, `(func (export "main") (result i32) (i32.const 9))`, "build", "-o", out, "-"); status != 0 {
		t.Fatal(stderr)
	}
	status, _, stderr := sinter(t, `(import "env" "missing" (func)) (func (export "main"))`, "build", "-o", out, "-")
	if status != 1 || !strings.Contains(stderr, `"env" "missing"`) {
		t.Errorf("an import gives status %d and %q", status, stderr)
	}
	cmd := exec.Command(out)
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 9 {
		t.Errorf("running the first output: %v", err)
	}
}

func TestBuildMakesAnObjectAndItsHeader(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := os.WriteFile(in("own.h"), []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args   []string
		status int
	}{
		{[]string{"-o", in("lib.o")}, 0},
		{[]string{"-o", in("lib.o")}, 0}, // over its own header
		{[]string{"-o", "-", "--header", in("named.h"), "--prefix", "other"}, 0},
		{[]string{"-o", in("own.o")}, 1},
		{[]string{"-o", in("absent/a.o"), "--header", in("a.h")}, 1},
		{[]string{"-o", in("a.o"), "--header", in("absent/a.h")}, 1},
		{[]string{"-o", in("a.h")}, 2},
		{[]string{"-o", in("a.o"), "--prefix", "a-b"}, 2},
	} {
		if status, _, stderr := sinter(t, "", append([]string{"build", "--target", "arm64", "--emit", "obj", "calls.wat"}, c.args...)...); status != c.status {
			t.Errorf("%q: status %d, want %d: %s", c.args, status, c.status, stderr)
		}
	}
	want := map[string]string{"lib.o": "\x7fELF", "lib.h": " calls_call_add(", "named.h": " other_call_add(", "own.h": "mine"}
	for name, part := range want {
		if text, err := os.ReadFile(in(name)); !strings.Contains(string(text), part) {
			t.Errorf("%s lacks %q (%v)", name, part, err)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != len(want) {
		t.Errorf("the folder holds %v", entries)
	}
}
