package core_test

import (
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/targets"
)

func TestExplainerRefusesWhatItCannotExplain(t *testing.T) {
	source := `(import "env" "f" (func)) (func $answer (export "get") (result i32) (i32.const 42))`
	m, err := core.ParseWasm(t.Context(), "a.wat", []byte(source), core.Options{})
	if err != nil {
		t.Fatal(err)
	}
	e, err := m.Explainer(t.Context(), core.Options{StopAfter: "read"}) // which it does not heed
	if err != nil {
		t.Fatal(err)
	}
	if funcs := e.Funcs(); len(funcs) != 1 || funcs[0].Index != 1 || funcs[0].Name != "answer" {
		t.Errorf("the functions are %+v", funcs)
	}
	cpu, _ := targets.Lookup("arm64")
	wasm, _ := targets.Lookup("wasm")
	if f, err := e.Func(t.Context(), 1, cpu, false); err != nil || f.CodeSize == 0 || len(f.Steps) == 0 {
		t.Errorf("got %+v, %v", f, err)
	}
	for _, c := range []struct {
		index  uint32
		target core.Target
		want   string
	}{{0, cpu, "no body"}, {2, cpu, "no body"}, {1, wasm, "a CPU"}, {1, nil, "a CPU"}} {
		if _, err := e.Func(t.Context(), c.index, c.target, false); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("function %d for %v: got %v, want %q", c.index, c.target, err, c.want)
		}
	}
}

func TestParseWasmRefusesOtherLanguages(t *testing.T) {
	for _, name := range []string{"a.sir", "a.m"} {
		if _, err := core.ParseWasm(t.Context(), name, nil, core.Options{}); err == nil || !strings.Contains(err.Error(), "not WebAssembly") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
