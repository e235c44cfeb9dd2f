// Package testenv finds the outside tools and suites that tests need. A test
// that lacks one skips and says why, except in CI, where it fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that cannot run here.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("SINTER_REQUIRE_TOOLS") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Tool returns the path of a program.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not installed", name)
	}
	return path
}

// SpecFiles lists the scripts of one version of the WebAssembly test suite, such as "2.0".
func SpecFiles(t testing.TB, version string) []string {
	t.Helper()
	dir := os.Getenv("SINTER_SPEC_DIR")
	if dir == "" {
		Missing(t, "SINTER_SPEC_DIR does not name the folder that holds the WebAssembly test suites")
	}
	files, _ := filepath.Glob(filepath.Join(dir, version, "*.wast"))
	if len(files) == 0 {
		t.Fatalf("no scripts in %s", filepath.Join(dir, version))
	}
	return files
}
