package wasmbuild_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/wasmbuild"
)

func TestOptionsReachTheModule(t *testing.T) {
	compiler, err := wasmbuild.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer compiler.Close()
	source := []byte(`(func (export "f") (result i32) (i32.mul (i32.const 6) (i32.const 7)))`)
	for _, c := range []struct {
		options wasmbuild.Options
		want    string
	}{
		{wasmbuild.Options{Emit: "ir"}, "return 42"},
		{wasmbuild.Options{Emit: "ir", Level: core.O0}, "mul"},
		{wasmbuild.Options{Emit: "ir", StopAfter: "simplify", Disable: []string{"simplify"}}, "mul"},
		{wasmbuild.Options{Target: "wasm"}, "\x00asm"},
		{wasmbuild.Options{Target: "arm64", Emit: "obj", Prefix: "calc"}, "calc_call_f("},
	} {
		built, err := compiler.Build(t.Context(), "f.wat", source, c.options)
		if err != nil || !strings.Contains(string(built.Bytes)+built.CHeader, c.want) {
			t.Errorf("%+v: the output lacks %q (error: %v)", c.options, c.want, err)
		}
	}
	_, err = compiler.Build(t.Context(), "f.wat", []byte("(func\n return_call 0)"), wasmbuild.Options{Emit: "ir", Features: core.Wasm2})
	if e, ok := errors.AsType[*core.Error](err); !ok || e.Line != 2 {
		t.Errorf("a tail call in WebAssembly 2.0: got %v", err)
	}
}
