package client

import (
	"strings"
	"testing"
)

func TestWithoutGo(t *testing.T) {
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("SINTER_CORE_WASM", "")
	if _, err := Module(t.Context()); err == nil || !strings.Contains(err.Error(), `"go"`) || !strings.Contains(err.Error(), "SINTER_CORE_WASM") {
		t.Errorf("got %v, want an error that names both remedies", err)
	}
}
