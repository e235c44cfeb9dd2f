// Package remote carries machine code and a plan to a process that can run them.
// Both ends are built from the same source, for 64-bit CPUs of one byte order.
package remote

import (
	"context"
	"errors"
	"time"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/program/modfile"
	"github.com/sinter/sinter/internal/trial"
)

// Request is a trial to run.
type Request struct {
	Code    []byte // as a precompiled module holds it
	Plan    []byte
	Timeout time.Duration
}

// NewRequest asks for a plan to be run on a program's machine code.
func NewRequest(program *compiled.Program, plan *trial.Plan, timeout time.Duration) *Request {
	return &Request{modfile.EncodeCode(program), plan.Encode(), timeout}
}

// Reply answers a request. The first, which answers none, says whether code can run at all.
type Reply struct {
	Outcome []byte
	Error   string
}

// Result returns what the other end's trial.Plan.Run did.
func (r *Reply) Result() (*trial.Outcome, error) {
	if r.Error != "" {
		return nil, errors.New(r.Error)
	}
	return trial.DecodeOutcome(r.Outcome)
}

// Serve runs the trial.
func (r *Request) Serve() Reply {
	program, err := modfile.DecodeCode(&modfile.File{Code: r.Code})
	if err != nil {
		return Reply{Error: err.Error()}
	}
	module, err := host.LoadProgram((*core.Program)(program))
	if err != nil {
		return Reply{Error: err.Error()}
	}
	defer module.Close()
	engine, err := trial.Native(module)
	if err != nil {
		return Reply{Error: err.Error()}
	}
	ctx, cancel := context.WithTimeout(context.Background(), r.Timeout)
	defer cancel()
	outcome, err := trial.RunEncoded(ctx, r.Plan, engine)
	if err != nil {
		return Reply{Error: err.Error()}
	}
	return Reply{Outcome: outcome}
}
