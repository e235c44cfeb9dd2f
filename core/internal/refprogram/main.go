//go:build wasip1

// Refprogram is the reference interpreter as a wasip1 reactor, which package check runs under
// wazero. It holds the readers of binaries and of the IR, and no pass or target.
// Of the commands in docs/wasmbuild.md it has only "trial".
package main

import (
	"bytes"
	"context"

	"github.com/sinter/sinter/core/internal/fromwasm"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasmcall/guest"
)

func init() { guest.Serve = serve }

func main() {}

// serve replies with an empty result and the outcome, or else with only the text of an error.
func serve(ctx context.Context, request [][]byte) [][]byte {
	source, plan := request[2], request[3]
	m, err := read(ctx, source)
	if err != nil {
		return [][]byte{[]byte(err.Error())}
	}
	outcome, err := trial.RunEncoded(ctx, plan, trial.Interpreter(m))
	if err != nil {
		return [][]byte{[]byte(err.Error())}
	}
	return [][]byte{nil, outcome}
}

func read(ctx context.Context, source []byte) (*ssa.Module, error) {
	if bytes.HasPrefix(source, []byte(wasm.Magic)) {
		return fromwasm.Read(ctx, source, fromwasm.Config{Features: wasm.Features3, Jobs: 1})
	}
	return sir.Parse(source)
}
