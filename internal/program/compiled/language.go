package compiled

import (
	"bytes"
	"path"
	"strings"

	"github.com/sinter/sinter/internal/wasm"
)

// Language is a kind of input.
type Language int

// The languages.
const (
	WasmText Language = iota
	WasmBinary
	IR
	Octave
)

var extensions = map[string]Language{".wasm": WasmBinary, ".sir": IR, ".m": Octave}

// LanguageOf goes by WebAssembly's magic number, and then by the extension of name.
func LanguageOf(name string, source []byte) Language {
	if bytes.HasPrefix(source, []byte(wasm.Magic)) {
		return WasmBinary
	}
	return extensions[strings.ToLower(path.Ext(name))]
}

// Sandboxed reports whether a program in l can reach nothing but its imports.
func (l Language) Sandboxed() bool { return l == WasmText || l == WasmBinary }

// PrecompiledMagic starts a precompiled module.
const PrecompiledMagic = "\x00sinter\n"
