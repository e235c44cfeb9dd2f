package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/testing/testenv"
)

// entryCase is a row of testdata/entry.json, which js/test/entry.test.js holds the npm package to.
type entryCase struct {
	What, File   string
	Source, Args []string
	Status       int
	Error        string // a part of the message, if the program cannot be run
	OnlyWasm     bool   // printed as IR, it is another kind of program
	Calls        int    // that a check compares, if it takes the program for a command
}

// forms are what users make of a source before they run it.
var forms = []struct {
	file  string
	flags []string
}{
	{"printed.sir", []string{"--emit", "ir"}},
	{"built.wasm", []string{"--target", "wasm"}},
}

// TestEntryRule holds each engine to the rule of package program, for each form of each case.
func TestEntryRule(t *testing.T) {
	var cases []entryCase
	table, err := os.ReadFile("../../testdata/entry.json")
	if err == nil {
		err = json.Unmarshal(table, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.What, func(t *testing.T) {
			folder := t.TempDir()
			source := filepath.Join(folder, c.File)
			if err := os.WriteFile(source, []byte(strings.Join(c.Source, "\n")), 0o666); err != nil {
				t.Fatal(err)
			}
			t.Run("source", func(t *testing.T) { c.onEveryEngine(t, source) })
			for _, form := range forms {
				if c.OnlyWasm && filepath.Ext(form.file) != ".wasm" {
					continue
				}
				t.Run(form.file, func(t *testing.T) {
					file := filepath.Join(folder, form.file)
					mustBuild(t, source, file, form.flags...)
					c.onEveryEngine(t, file)
				})
			}
		})
	}
}

func mustBuild(t *testing.T, source, output string, flags ...string) {
	t.Helper()
	if status, _, stderr := sinter(t, "", slices.Concat([]string{"build", "-o", output}, flags, []string{source})...); status != 0 {
		t.Fatalf("status %d: %s", status, stderr)
	}
}

func (c *entryCase) expect(t *testing.T, status int, stderr string) {
	t.Helper()
	want := c.Status
	if c.Error != "" {
		want = 1
	}
	if status != want || !strings.Contains(stderr, c.Error) {
		t.Errorf("got status %d and %q, want %d and %q", status, stderr, want, c.Error)
	}
}

func (c *entryCase) onEveryEngine(t *testing.T, file string) {
	run := func(t *testing.T, words ...string) {
		status, _, stderr := sinter(t, "", append(words, c.Args...)...)
		c.expect(t, status, stderr)
	}
	t.Run("run", func(t *testing.T) { run(t, "run", file) })
	t.Run("interpreter", func(t *testing.T) { run(t, "run", "--interpret", file) })
	t.Run("precompiled", func(t *testing.T) {
		mustBuild(t, file, file+".module", "--emit", "module", "--target", "amd64")
		run(t, "run", file+".module")
	})
	isScript, isWasm := filepath.Ext(c.File) == ".m", filepath.Ext(file) == ".wasm"
	if isScript && isWasm {
		return // only run supplies C's library to WebAssembly
	}
	t.Run("executable", func(t *testing.T) { c.asExecutable(t, file, isScript) })
	if c.Calls > 0 {
		t.Run("check", func(t *testing.T) { c.inCheck(t, file) })
	}
}

func (c *entryCase) asExecutable(t *testing.T, file string, needsLibc bool) {
	runner := testenv.Runner
	if needsLibc {
		runner = testenv.RunnerWithLibc
	}
	words := slices.Concat(runner(t, runtime.GOARCH), []string{file + ".exe"}, c.Args)
	if status, _, stderr := sinter(t, "", "build", "-o", file+".exe", file); status != 0 {
		c.expect(t, status, stderr)
		return
	}
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	output, _ := cmd.CombinedOutput()
	c.expect(t, cmd.ProcessState.ExitCode(), string(output))
}

func (c *entryCase) inCheck(t *testing.T, file string) {
	withoutReactor(t)
	var report struct {
		Verdict string
		Calls   int
	}
	_, stdout, stderr := sinter(t, "", append([]string{"check", "--json", file}, c.Args...)...)
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || report.Verdict != "equal" || report.Calls != c.Calls {
		t.Errorf("want %d calls that are equal, got:\n%s%s", c.Calls, stdout, stderr)
	}
}
