package octave_test

import (
	"os"
	"testing"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/host/octave"
)

func TestStoredIROfAScriptRuns(t *testing.T) {
	text, err := os.ReadFile("../../testdata/formats/v1-script.sir")
	if err != nil {
		t.Fatal(err)
	}
	module, err := host.Compile(t.Context(), text, host.WithName("script.sir"), host.AllowUnsandboxed())
	if err != nil {
		t.Fatal(err)
	}
	store := host.NewStore()
	defer store.Close()
	instance, err := store.Instantiate(t.Context(), module, octave.Imports(octave.Config{}))
	if err != nil {
		t.Fatal(err)
	}
	if status, err := instance.Call(t.Context(), "main"); err != nil || status[0] != int32(5) {
		t.Errorf("got %v, %v; want the status 5", status, err)
	}
}
