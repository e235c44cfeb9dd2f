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
