// Package fromwasm translates WebAssembly to SSA.
//
// [Read] validates every body, in parallel, and translates only the
// declarations. A body is translated when a worker asks for it, in one walk:
// the operand stack holds SSA values, labels become blocks with parameters,
// and locals go through [ssa.Vars].
package fromwasm

import (
	"context"

	"github.com/sinter/sinter/core/internal/workers"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// Config says how to read a module.
type Config struct {
	Features wasm.Features
	Jobs     int // 0 for one per CPU

	// SourceOffset, if not nil, turns an offset in the binary into one in the
	// text that it was made from. It is used for positions, but not for errors.
	SourceOffset func(int) int
}

// input is a valid module, which workers share.
type input struct {
	wasm         *wasm.Module
	facts        []wasm.Facts // by function; only until module is made
	module       *ssa.Module
	heaps        []ssa.Heap // by type: its digest, once a declaration has needed it
	sourceOffset func(int) int
}

// Read decodes and validates a binary module. The result refers to binary.
func Read(ctx context.Context, binary []byte, config Config) (*ssa.Module, error) {
	in, err := validate(ctx, binary, config.Features, config.Jobs)
	if err != nil {
		return nil, err
	}
	in.sourceOffset = config.SourceOffset
	in.declare()
	in.module.NewReader = func() ssa.BodyReader { return &translator{input: in} }
	in.facts = nil
	return in.module, nil
}

func validate(ctx context.Context, binary []byte, features wasm.Features, jobs int) (*input, error) {
	m, err := wasm.Decode(binary, features)
	if err == nil {
		err = wasm.ValidateSections(m)
	}
	if err != nil {
		return nil, err
	}
	in := &input{wasm: m, facts: make([]wasm.Facts, len(m.Funcs))}
	first := int(m.Imported[wasm.KindFunc])
	return in, workers.Run(ctx, jobs, len(m.Funcs)-first, func() func(int) error {
		var validator wasm.Validator
		return func(task int) (err error) {
			in.facts[first+task], err = validator.Func(m, uint32(first+task))
			return err
		}
	})
}
