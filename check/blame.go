package check

// The passes are tried in order: the interpreter runs what each leaves, lowered code
// included, and the first whose result behaves differently is at fault. If none is,
// the fault is in the target's code generator, since each allocation has been proved.

import (
	"errors"
	"slices"
	"strings"

	"github.com/sinter/sinter/check/internal/lowered"
	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
)

// The passes that need more than their names.
const (
	inlining = "inline" // is a part of the pass before it
	lowering = "lower"
	codegen  = "codegen"
)

// stage is the pipeline up to a pass.
type stage struct {
	pass    string
	options core.Options
}

// culprit is where the compiler went wrong. The function is known at once only if it said so itself.
type culprit struct {
	stage
	function string
	hangs    bool
}

// stages lists the points at which a compilation can be stopped and its result run.
func stages(o core.Options) (list []stage) {
	passes := core.Passes()
	for i, p := range passes {
		runs := p.Level <= o.Level && !slices.Contains(o.Disable, p.Name) && (p.Name != lowering || o.Target != wasmTarget)
		if !runs || !p.LeavesIR {
			continue
		}
		s := stage{p.Name, o}
		s.options.StopAfter = p.Name
		if slices.ContainsFunc(passes[i+1:], func(later core.Pass) bool { return later.Name == inlining }) {
			s.options.Disable = append(slices.Clip(o.Disable), inlining)
		}
		list = append(list, s)
	}
	return append(list, stage{codegen, o})
}

// blame finds the first stage whose result differs from want.
func (j *job) blame(want, got *run) culprit {
	if fault, ok := errors.AsType[*core.InternalError](got.Err); ok {
		return culprit{stage: stage{fault.Pass, got.options}, function: fault.Func}
	}
	all := stages(got.options)
	c := culprit{stage: all[len(all)-1], hangs: got.Unfinished != ""}
	if want.reference == nil {
		c.pass = "" // either of two levels may be wrong
		return c
	}
	for _, s := range all[:len(all)-1] {
		if j.spoils(s, want) {
			c.stage = s
			break
		}
	}
	return c
}

// narrow blames again, for a shrunk program on which an earlier stage may be seen to fail.
func (j *job) narrow(c culprit, o core.Options) culprit {
	if c.pass != codegen {
		return c
	}
	want := j.runReference(plainInterpreter)
	for _, s := range stages(o) {
		if s.pass != codegen && j.spoils(s, want) {
			return culprit{stage: s}
		}
	}
	return c
}

// spoils reports whether the program behaves differently after a stage.
func (j *job) spoils(s stage, want *run) bool {
	if s.options.StopAfter == "" {
		got := j.runLevel(s.options)
		return got.Err == nil && j.differs(want, got)
	}
	program, err := j.compile(j.module, s.options)
	return err == nil && j.misbehaves(s, (*compiled.Program)(program).Final(), want)
}

// misbehaves runs IR that a stage has left. If the interpreter is too slow for the
// program, that is compiled without optimizing, unless that is what went wrong.
func (j *job) misbehaves(s stage, m *ssa.Module, want *run) bool {
	isSlow := j.rehearsed != nil && j.rehearsed.Unfinished != "" || want.reference == wazeroCompiler
	engine := j.interpreter(m)
	engine.Fuel *= 4 // for what lowering adds
	got := timed(s.pass, func() (*trial.Outcome, error) {
		switch {
		case isSlow && (s.pass == lowering || s.options.Level == core.O0):
			return nil, trial.OutOfTime
		case isSlow:
			return j.runCompiled(m, plain(s.options))
		case s.pass == lowering:
			return j.runLowered(s, m, engine)
		}
		return j.runOn(engine)
	})
	return got.Err == nil && (strings.HasPrefix(got.Unfinished, trial.Undefined) || j.differs(want, got))
}

// plain returns the options that only generate code.
func plain(o core.Options) core.Options {
	return core.Options{Target: o.Target, Level: core.O0, Features: o.Features, Jobs: o.Jobs, Verify: true}
}

func (j *job) runLowered(s stage, m *ssa.Module, like *trial.Own) (*trial.Outcome, error) {
	before, _, err := j.after(j.previous(s))
	if err != nil {
		return nil, err
	}
	engine, err := lowered.Engine(before, m, like)
	if err != nil {
		return nil, err
	}
	return j.runOn(engine)
}

// previous returns the stage before s, which for the first is s itself.
func (j *job) previous(s stage) stage {
	o := s.options
	o.Disable, o.StopAfter = j.options.Compiler.Disable, ""
	all := stages(o)
	i := slices.IndexFunc(all, func(x stage) bool { return x.pass == s.pass })
	return all[max(0, i-1)]
}

// after returns the IR that a stage leaves, and the functions that it has not dropped.
func (j *job) after(s stage) (m *ssa.Module, kept []uint32, err error) {
	s.options.OnPass = func(step core.Step) {
		if step.Pass == "read" {
			kept = append(kept, uint32(step.Index))
		}
	}
	program, err := j.compile(j.module, s.options)
	if err != nil {
		return nil, nil, err
	}
	slices.Sort(kept)
	return (*compiled.Program)(program).Final(), kept, nil
}
