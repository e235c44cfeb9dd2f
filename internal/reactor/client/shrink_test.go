package client

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/host/wasi"
	"github.com/sinter/sinter/internal/testenv"
)

func TestShrunkProgramWalksItsStack(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	name := filepath.Join(t.TempDir(), "trace.wasm")
	build := exec.Command(testenv.Tool(t, "go"), "build", "-trimpath", "-o", name, "./testdata/trace")
	build.Env, build.Stderr = append(build.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
	check(build.Run())
	linked, err := os.ReadFile(name)
	check(err)
	shrunk, err := shrink(linked)
	check(err)

	module, err := host.Compile(t.Context(), shrunk)
	check(err)
	var out bytes.Buffer
	system, err := wasi.New(wasi.Config{Stdout: &out, Stderr: &out})
	check(err)
	defer system.Close()
	store := host.NewStore()
	defer store.Close()
	inst, err := store.Instantiate(t.Context(), module, system.Imports())
	check(err)
	inst.Call(t.Context(), "_start") // which ends by exiting
	for _, want := range []string{"index out of range [1000] with length 1000", "main.descend(", "main.main("} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%.1000s", want, &out)
		}
	}
	if bytes.Contains(linked, []byte(knownLinker)) && strings.Contains(out.String(), "main.go") {
		t.Errorf("the positions are still there:\n%.1000s", &out)
	}
}
