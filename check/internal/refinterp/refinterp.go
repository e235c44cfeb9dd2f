// Package refinterp runs the reference interpreter under wazero, so that neither
// Sinter's code generator nor its runtime has a hand in what it computes.
//
// The interpreter is the program core/internal/refprogram, exactly as go build leaves it.
package refinterp

import (
	"context"
	"errors"

	"github.com/sinter/sinter/internal/origin/crossbuild"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/wasmcall"
)

// Interpreter is ready to run trials. It is safe for concurrent use.
type Interpreter struct{ *wasmcall.Client }

// Load prepares the interpreter. The whole compiler's module, which SINTER_CORE_WASM may name, can stand in for it.
func Load(ctx context.Context) (*Interpreter, error) {
	client, err := wasmcall.Load(ctx, crossbuild.Reactor("reference.wasm", "./core/internal/refprogram"))
	if err != nil {
		return nil, err
	}
	return &Interpreter{client}, nil
}

// Run carries out a plan on a WebAssembly binary, or on the text of some IR.
func (in *Interpreter) Run(ctx context.Context, source []byte, plan *trial.Plan) (*trial.Outcome, error) {
	const params = `{"name":"module.sir"}` // a binary is known by its first bytes
	reply, err := in.Call(ctx, [][]byte{[]byte("trial"), []byte(params), source, plan.Encode()})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &trial.Outcome{Unfinished: string(trial.OutOfTime)}, nil
	case err != nil:
		return nil, err
	case len(reply) == 1:
		return nil, errors.New(string(reply[0]))
	}
	return trial.DecodeOutcome(reply[1])
}
