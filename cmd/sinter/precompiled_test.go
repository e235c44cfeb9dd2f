package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sinter/sinter/host"
)

func TestPrecompiled(t *testing.T) {
	dir := t.TempDir() + string(filepath.Separator)
	for _, target := range []string{"amd64", "arm64"} {
		for _, c := range []commandCase{
			{"build --emit module --target " + target + " -o " + dir + "calls.module calls.wat", 0, "", ""},
			{"run --invoke add " + dir + "calls.module 2 3", 0, "5\n", ""},
			{"run --interpret --invoke add " + dir + "calls.module 2 3", 0, "5\n", ""},
			{"run --invoke outer " + dir + "calls.module 0", 134, "", `sinter: trap: integer divide by zero\n  at inner \(calls.wat:\d+:\d+.*`},
		} {
			c.check(t)
		}
	}
	for _, c := range []commandCase{
		{"build --emit module -o " + dir + "main.module main.sir", 0, "", ""},
		{"run " + dir + "main.module one 2", 3 + '2', "", ""},
		{"build --emit module -o " + dir + "echo.wasm echo.wat", 0, "", ""},
		{"run " + dir + "echo.wasm", 1, "", "sinter: .*holds precompiled machine code.*"},
		{"build --emit ir -o - " + dir + "main.module", 1, "", "sinter: .*main.module: a precompiled module.*"},
		{"build --emit module -o - invalid.wat", 1, "", "sinter: invalid.wat:3:5: .*"},
	} {
		c.check(t)
	}
	if err := os.Truncate(dir+"main.module", 100); err != nil {
		t.Fatal(err)
	}
	commandCase{"run " + dir + "main.module", 1, "", "sinter: .*main.module: .*damaged.*"}.check(t)
}

func TestCacheFlag(t *testing.T) {
	if err := host.CheckNative(); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	t.Setenv("SINTER_CACHE_DIR", dir)
	for _, step := range []struct {
		flags   string
		entries int
	}{{"--no-cache", 0}, {"--interpret", 0}, {"", 1}, {"--jobs 1", 1}, {"-O0", 2}} {
		commandCase{"run " + step.flags + " --invoke add calls.wat 2 3", 0, "5\n", ""}.check(t)
		if list, _ := os.ReadDir(dir); len(list) != step.entries {
			t.Errorf("after %q the cache has %d entries, want %d", step.flags, len(list), step.entries)
		}
	}
}

func TestMachineCodeRunsOnlyAsModule(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"upload.bin", "upload", "x.sir", "x.m", "x.module.png"} {
		path := filepath.Join(dir, name)
		commandCase{"build --emit module --target amd64 -o " + path + " echo.wat", 0, "", ""}.check(t)
		commandCase{"run " + path, 1, "", "sinter: .*holds precompiled machine code.*"}.check(t)
	}
}

func TestNothingToRunIsNotCompiled(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("SINTER_CACHE_DIR", dir)
	commandCase{"run calls.wat", 1, "", "sinter: calls.wat: nothing to run.*"}.check(t)
	commandCase{"run --invoke absent calls.wat", 1, "", "sinter: calls.wat: no function is exported.*"}.check(t)
	if list, _ := os.ReadDir(dir); len(list) > 0 {
		t.Errorf("the cache has %v", list)
	}
}

func TestLibrarySharesTheCache(t *testing.T) {
	if err := host.CheckNative(); err != nil {
		t.Skip(err)
	}
	t.Setenv("SINTER_CACHE_DIR", t.TempDir())
	source, err := os.ReadFile("testdata/calls.wat")
	noError(t, err)
	commandCase{"run --invoke add calls.wat 2 3", 0, "5\n", ""}.check(t)
	module, err := host.Compile(t.Context(), source, host.WithCache(host.Cache{}))
	noError(t, err)
	if !module.Precompiled() {
		t.Error("the library has compiled it again")
	}
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"copy.wat": string(source)})
	commandCase{"run --invoke outer " + filepath.Join(dir, "copy.wat") + " 0", 134, "", `sinter: trap: [^\n]*\n  at inner \([^\n]*copy.wat:\d+.*`}.check(t)
}
