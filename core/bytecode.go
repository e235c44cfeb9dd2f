package core

import (
	"errors"
	"io"

	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// checkBytecode refuses a module that needs more than the version of WebAssembly that is to be written.
func checkBytecode(c *compilation) error {
	if uses := c.module.Uses; uses != 0 && c.options.Features == Wasm2 {
		return c.refuse("WebAssembly 2.0", uses)
	}
	return nil
}

func startBytecode(c *compilation) error {
	o := &c.options
	c.writer = o.Target.(mach.BytecodeTarget).NewWriter(c.module, mach.BytecodeOptions{
		Extended: o.Features != Wasm2, Verify: o.Verify, Listing: o.Listing,
	})
	return nil
}

// refuse returns the error of an output that has no place for some features of the input.
func (c *compilation) refuse(output string, uses ssa.Features) error {
	return publicError(c.input.Source().Name, wasm.Errorf(wasm.ErrUnsupported, -1, "the module uses %s, which %s does not support", uses, output))
}

func startEncoding(w *worker) step {
	encode := w.writer.NewEncoder()
	return func() progress {
		encode(&w.f)
		return progress{changed: true}
	}
}

func finishBytecode(c *compilation) (err error) {
	c.bytecode, err = c.writer.Finish()
	if _, ofInput := errors.AsType[*diag.Error](err); err != nil && !ofInput {
		return &InternalError{Pass: "emit", Err: err}
	}
	return c.blameInput(err)
}

// WriteWasm writes the program as a WebAssembly binary. It must have been compiled for the target "wasm".
func (p *Program) WriteWasm(w io.Writer) error {
	code := (*compiled.Program)(p).Bytecode()
	if code == nil {
		return errors.New(`the program is not WebAssembly: compile it for the target "wasm"`)
	}
	_, err := w.Write(code.Bytes)
	return err
}
