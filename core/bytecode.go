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

func (c *compilation) startBytecode() {
	o := &c.options
	c.bytecode = o.Target.(mach.BytecodeTarget).NewWriter(c.module, mach.BytecodeOptions{
		Extended: o.Features != Wasm2, Verify: o.Verify, Listing: o.Listing,
	})
}

// refuse returns the error of an output that has no place for some features of the input.
func (c *compilation) refuse(output string, uses ssa.Features) error {
	return publicError(c.input.Source().Name, wasm.Errorf(wasm.ErrUnsupported, -1, "the module uses %s, which %s does not support", uses, output))
}

func startEncoding(w *worker) step {
	encode := w.bytecode.NewEncoder()
	return func() bool {
		encode(&w.f)
		return true
	}
}

func (c *compilation) finishBytecode() (program *compiled.Program, err error) {
	err = guard("emit", func() error {
		code, err := c.bytecode.Finish()
		if err == nil {
			program = compiled.NewBytecode(c.input, code)
			return nil
		}
		fault, ok := errors.AsType[*diag.Error](err)
		if !ok {
			return &InternalError{Pass: "emit", Err: err}
		}
		source := c.input.Source()
		if source.IsText && fault.Offset >= 0 {
			fault.Locate(source.Bytes, fault.Offset)
		}
		return publicError(source.Name, fault)
	})
	return program, err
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
