package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sinter/sinter/host/wasi"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	for name, content := range files {
		noError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
}

func TestParseDir(t *testing.T) {
	for value, want := range map[string]wasi.Dir{
		"d":           {Host: "d"},
		"d:ro":        {Host: "d", ReadOnly: true},
		"d::/data":    {Host: "d", Guest: "/data"},
		"d::/data:ro": {Host: "d", Guest: "/data", ReadOnly: true},
		"d::ro":       {Host: "d", Guest: "ro"},
		"10:30::/t":   {Host: "10:30", Guest: "/t"},
	} {
		if got, ok := parseDir(value); got != want || !ok {
			t.Errorf("%q is %+v, %t; want %+v", value, got, ok, want)
		}
	}
	for _, value := range []string{"", ":ro", "::g", "dir::", "dir:::ro", "dir:rw", "dir:/data", "dir::/g:readonly", "dir::/g:RO", "dir::/g:", "dir::/g::ro"} {
		if got, ok := parseDir(value); ok {
			t.Errorf("%q is taken for %+v", value, got)
		}
	}
}
