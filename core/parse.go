package core

import (
	"bytes"
	"context"
	"fmt"

	"github.com/sinter/sinter/core/internal/fromwasm"
	"github.com/sinter/sinter/internal/base/deadline"
	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/program"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/text"
)

// MaxInputSize is the length in bytes of the largest input.
const MaxInputSize = wasm.MaxModuleSize

// frontEnd reads a language.
type frontEnd func(context.Context, *compiled.Source, *Options) (*ssa.Module, error)

// The front ends, by language. A program links only those in the tables that it can reach.
var (
	wasmFrontEnds = [...]frontEnd{compiled.WasmText: readText, compiled.WasmBinary: readBinary}
	allFrontEnds  = [...]frontEnd{compiled.WasmText: readText, compiled.WasmBinary: readBinary, compiled.IR: readIR, compiled.Octave: readScript}
)

// Parse reads and validates an input, going by the options Features and Jobs.
// The module keeps source, which must not change.
//
// The source is a WebAssembly binary if it starts like one. Otherwise the
// extension of name decides: ".sir" is Sinter's IR, ".m" is Octave, ".wasm" is a
// binary, and anything else is WebAssembly text. A fault in the source is an [*Error].
// So is a source with nothing but blanks and comments, unless it is Octave.
func Parse(ctx context.Context, name string, source []byte, options Options) (*Module, error) {
	return parse(ctx, allFrontEnds[:], name, source, options)
}

// ParseWasm is [Parse] for WebAssembly alone: it refuses a name that stands for another language.
// A program that calls no other way of reading links neither the IR's parser nor the Octave compiler.
func ParseWasm(ctx context.Context, name string, source []byte, options Options) (*Module, error) {
	return parse(ctx, wasmFrontEnds[:], name, source, options)
}

func parse(ctx context.Context, frontEnds []frontEnd, name string, source []byte, options Options) (_ *Module, err error) {
	defer deadline.Catch(&err)
	if err := options.Check(); err != nil {
		return nil, err
	}
	if len(source) > MaxInputSize {
		return nil, refuseInput(name, fmt.Sprintf("larger than the limit of %d bytes", MaxInputSize))
	}
	if bytes.HasPrefix(source, []byte(compiled.PrecompiledMagic)) {
		return nil, refuseInput(name, "a precompiled module, which can be loaded but is not input for the compiler")
	}
	language := compiled.LanguageOf(name, source)
	if int(language) >= len(frontEnds) {
		return nil, refuseInput(name, "by its name this is not WebAssembly")
	}
	input := &compiled.Source{Name: name, Bytes: source, IsText: language != compiled.WasmBinary}
	m, err := frontEnds[language](ctx, input, &options)
	if err != nil {
		return nil, publicError(name, err)
	}
	return (*Module)(compiled.NewModule(input, m)), nil
}

// refuseInput returns the error for a fault in an input as a whole.
func refuseInput(name, message string) error {
	return &Error{Position: Position{File: name, Offset: -1}, Message: message}
}

func readBinary(ctx context.Context, source *compiled.Source, options *Options) (*ssa.Module, error) {
	return fromwasm.Read(ctx, source.Bytes, fromwasm.Config{Features: options.Features.set(), Jobs: options.Jobs})
}

func readText(ctx context.Context, source *compiled.Source, options *Options) (*ssa.Module, error) {
	binary, err := text.AssembleWatched(source.Bytes, options.Features.set(), deadline.New(ctx))
	if err != nil {
		return nil, err
	}
	// The grammar lets "(module)" be left out, but an input with nothing in it is more likely a failed step of a build.
	if firstToken := binary.TextOffset(0); firstToken == len(source.Bytes) {
		return nil, diag.InText(source.Bytes, 0, `the input is empty: expected a module, such as "(module)"`)
	}
	config := fromwasm.Config{Features: options.Features.set(), Jobs: options.Jobs, SourceOffset: binary.TextOffset}
	m, err := fromwasm.Read(ctx, binary.Bytes, config)
	return m, binary.Locate(err)
}

func readIR(ctx context.Context, source *compiled.Source, _ *Options) (*ssa.Module, error) {
	m, err := sir.ParseWatched(source.Bytes, deadline.New(ctx))
	if err != nil {
		return nil, err
	}
	migrateScript(m)
	m.Kind = program.KindOfIR(m)
	return m, nil
}

func (f Features) set() wasm.Features {
	if f == Wasm2 {
		return wasm.Features2
	}
	return wasm.Features3
}
