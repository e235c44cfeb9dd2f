// Package remote carries machine code and a plan to a process that can run them.
// Both ends are built from the same source.
package remote

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
)

// Request is a trial to run.
type Request struct {
	Code    compiled.Native
	Plan    []byte
	Timeout time.Duration
}

// NewRequest leaves out the functions' bodies, which loading does not need.
func NewRequest(code *compiled.Native, plan *trial.Plan, timeout time.Duration) *Request {
	r := &Request{*code, plan.Encode(), timeout}
	m := *code.Module
	m.Funcs = slices.Clone(m.Funcs)
	for i := range m.Funcs {
		m.Funcs[i].Body, m.Funcs[i].Callees = nil, nil
	}
	r.Code.Module, r.Code.Lowered = &m, &ssa.Module{Data: code.Lowered.Data}
	return r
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
	program := compiled.NewProgram(compiled.NewModule(nil, r.Code.Module), nil, &r.Code)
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
