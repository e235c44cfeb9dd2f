package diag

import (
	"strings"
	"testing"
)

func TestMessages(t *testing.T) {
	text := func(src, at string) *Error {
		e := InText([]byte(src), strings.Index(src, at), "bad")
		e.File = "a.wat"
		return e
	}
	for _, c := range []struct {
		err  *Error
		want string
	}{
		{text("one\r\n\té x\r\n", "x"), "a.wat:2:4: bad\n  \té x\n  \t  ^"},
		{text(BOM+"x", "x"), "a.wat:1:1: bad\n  x\n  ^"},
		{text("\x1b x", "x"), "a.wat:1:3: bad\n  \uFFFD x\n    ^"},
		{&Error{File: "a.wasm", Offset: 26, Func: "f", Message: "bad"}, "a.wasm: offset 0x1a: in function f: bad"},
		{&Error{Offset: -1, Message: "bad"}, "bad"},
	} {
		if got := c.err.Error(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestLongLineIsCut(t *testing.T) {
	if got := InText([]byte(strings.Repeat("a", 1e5)), 5e4, "bad").Error(); len(got) > 300 {
		t.Errorf("message has %d bytes", len(got))
	}
}
