package client

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/host/wasi"
	"github.com/sinter/sinter/internal/testing/testenv"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/text"
)

func TestShortenJumps(t *testing.T) {
	assemble := func(second string) *wasm.Module {
		binary, err := text.Assemble([]byte(`(func (param i32)
			loop block block block block local.get 0 br_table 0 1 1 2 3 end nop end `+second+` end nop end end)`), wasm.Features2)
		if err != nil {
			t.Fatal(err)
		}
		m, err := wasm.Decode(binary.Bytes, wasm.Features2)
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	for _, c := range []struct{ before, after string }{
		{"i32.const 3 local.set 0 br 2", "br 0"},
		{"i32.const 4 local.set 0 br 2", "br 1"},
		{"global.get 0 if i32.const 4 local.set 0 br 3 end", "global.get 0 br_if 1"},
		{"global.get 0 if br 0 end", ""},
		{"i32.const 2 local.set 0 br 2", ""}, // to its own start
		{"i32.const 0 local.set 0 br 2", ""}, // backward
		{"i32.const 4 local.set 1 br 2", ""},
		{"i32.const 4 local.set 0 br 0", ""},
	} {
		m, want := assemble(c.before), assemble(cmp.Or(c.after, c.before))
		if got := shortenJumps(m, m.Funcs[0].Body); !bytes.Equal(got, want.Funcs[0].Body.Code) {
			t.Errorf("%s: got % x, want % x", c.before, got, want.Funcs[0].Body.Code)
		}
	}
}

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
	for _, want := range []string{"index out of range [1000] with length 1000", "main.descend[...](", "main.main("} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%.1000s", want, &out)
		}
	}
	if bytes.Contains(linked, []byte(knownLinker)) && strings.Contains(out.String(), "main.go") {
		t.Errorf("the positions are still there:\n%.1000s", &out)
	}
}
