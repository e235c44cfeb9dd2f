package core_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/core/ir"
)

func TestEmptyInputIsRefused(t *testing.T) {
	blanks := []string{"", " \t\r\n\n", "\uFEFF", "\uFEFF\n"}
	comments := []string{";; (module)", "(; (module) ;)\n", "\uFEFF;; a\n(; (; b ;) ;)", "(@note (module))"}
	check := func(name, source string, err error) {
		t.Helper()
		if e, ok := errors.AsType[*core.Error](err); !ok || e.File != name || e.Line != 1 || !strings.Contains(e.Message, "the input is empty") {
			t.Errorf("%s with %q: got %v", name, source, err)
		}
	}
	for _, name := range []string{"a.wat", "-"} {
		for _, source := range append(comments, blanks...) {
			_, err := core.Compile(t.Context(), name, []byte(source), core.Options{})
			check(name, source, err)
		}
	}
	for _, source := range append(blanks, "// sir 1", "\n// a\n\n// b\n") {
		_, err := core.Compile(t.Context(), "a.sir", []byte(source), core.Options{})
		check("a.sir", source, err)
		_, err = ir.Parse("a.sir", []byte(source))
		check("a.sir", source, err)
	}
	if _, err := core.Compile(t.Context(), "a.wasm", nil, core.Options{}); err == nil {
		t.Error("an empty binary compiles")
	}
}

func TestEmptyModuleIsValid(t *testing.T) {
	for _, c := range []struct{ name, source string }{
		{"a.wat", "(module)"}, {"a.wat", ";; only a field\n(memory 0)"}, {"a.wasm", "\x00asm\x01\x00\x00\x00"},
		{"a.sir", "sir 1"}, {"a.m", ""}, {"a.m", "% a comment\n"},
	} {
		if _, err := core.Compile(t.Context(), c.name, []byte(c.source), core.Options{}); err != nil {
			t.Errorf("%s with %q: %v", c.name, c.source, err)
		}
	}
}
