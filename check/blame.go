package check

// The passes are tried in order: the interpreter runs what each leaves, lowered code
// included, and the first whose result behaves differently is at fault. If none is,
// the fault is in the target's code generator, since each allocation has been proved.

import (
	"errors"
	"slices"
	"sort"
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

func stages(o core.Options) (list []stage) {
	passes := core.Passes()
	for i, p := range passes {
		if s := (stage{p.Name, o}); p.LeavesIR && p.Level <= o.Level && !slices.Contains(o.Disable, p.Name) &&
			(p.Name != lowering || o.Target != wasmTarget) {
			if s.options.StopAfter = p.Name; slices.ContainsFunc(passes[i+1:], func(p core.Pass) bool { return p.Name == inlining }) {
				s.options.Disable = append(slices.Clip(o.Disable), inlining)
			}
			list = append(list, s)
		}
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
	engine, isSlow := j.interpreter(m), j.rehearsed != nil && j.rehearsed.Unfinished != "" || want.reference == wazeroCompiler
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
	return all[max(0, slices.IndexFunc(all, func(x stage) bool { return x.pass == s.pass })-1)]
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

// findFunc names the function that a culprit spoils.
func (j *job) findFunc(c culprit, want *run) string {
	if own := j.rehearsed; own == nil || own.Unfinished == "" {
		if r := j.runReference(plainInterpreter); r.Finished() {
			want = r
		}
	}
	if c.pass == lowering || c.pass == codegen {
		return j.traceFuncs(c.stage)
	}
	return j.bisectFuncs(c.stage, want)
}

// bisectFuncs mixes functions from before and after a stage, to find the first that matters.
func (j *job) bisectFuncs(s stage, want *run) string {
	after, kept, err := j.after(s)
	before := j.module
	if prior := j.previous(s); err == nil && prior.pass != s.pass {
		before, _, err = j.after(prior)
	}
	if err != nil {
		return ""
	}
	bodies := ssa.Bodies{Module: before}
	first := sort.Search(len(kept), func(n int) bool {
		mixed := *after
		mixed.Funcs = slices.Clone(after.Funcs)
		for i := range uint32(min(len(before.Funcs), len(after.Funcs))) {
			if _, isAfter := slices.BinarySearch(kept[:n+1], i); !isAfter && !before.Funcs[i].Imported {
				mixed.Funcs[i].Body = new(ssa.Func)
				bodies.Read(mixed.Funcs[i].Body, i)
			}
		}
		mixed.Summarize()
		return j.misbehaves(s, &mixed, want)
	})
	if first == len(kept) {
		return ""
	}
	return after.FuncName(kept[first])
}

// traceFuncs notes each call and return in optimized IR, without changing any function's
// code. The function at fault is the one that runs when the trace first goes astray.
func (j *job) traceFuncs(s stage) string {
	last := j.previous(stage{codegen, s.options})
	if last.pass == lowering {
		last = j.previous(last)
	}
	m, _, err := j.after(last)
	if err != nil {
		return ""
	}
	traced := j.derive(withProbes(m), j.plan)
	traced.fuel *= 4
	want := traced.runReference(plainInterpreter)
	got, err := traced.runCompiled(traced.module, plain(s.options))
	if err != nil || !want.Finished() {
		return j.onlyFunc()
	}
	traced.judge().Compare(&want.Run, &trial.Run{Outcome: got})
	parting := traced.judge().Parting(want.Outcome, got)
	var running []uint32
	for i, f := range want.Facts {
		if i == parting {
			if len(running) == 0 {
				break
			}
			return m.FuncName(running[len(running)-1])
		}
		switch probe := f.Index - len(m.Funcs); {
		case f.Kind == trial.Return:
			running = nil
		case f.Kind != trial.Imported || probe < 0:
		case probe%probeFuncs == enterProbe:
			running = append(running, uint32(probe/probeFuncs))
		default:
			running = running[:len(running)-1]
		}
	}
	return j.onlyFunc()
}

// The functions that withProbes adds for each of a module's.
const (
	movedBody = iota
	enterProbe
	leaveProbe
	probeFuncs
)

// withProbes moves each body aside, and puts in its place one that calls it between two probes.
func withProbes(original *ssa.Module) *ssa.Module {
	m := *original
	m.Funcs, m.Sigs, m.Imports = slices.Clone(m.Funcs), slices.Clone(m.Sigs), slices.Clone(m.Imports)
	for i, decl := range original.Funcs {
		index, added, sig := uint32(i), uint32(len(m.Funcs)), original.Sigs[decl.Sig]
		m.Funcs = append(m.Funcs, ssa.FuncDecl{Sig: decl.Sig, Imported: decl.Imported})
		for _, types := range [][]ssa.Type{sig.Params, sig.Results} {
			m.Funcs, m.Sigs = append(m.Funcs, ssa.FuncDecl{Sig: uint32(len(m.Sigs)), Imported: true}), append(m.Sigs, ssa.Sig{Params: types})
		}
		for f := added; f < added+probeFuncs; f++ {
			if m.Funcs[f].Imported {
				m.Imports = append(m.Imports, ssa.Import{Module: trial.Probe, Kind: ssa.OfFunc, Index: f})
			}
		}
		if decl.Imported {
			continue
		}
		moved, wrapper := new(ssa.Func), new(ssa.Func)
		moved.CopyFrom(decl.Body)
		moved.Module, moved.Index = &m, added+movedBody
		wrapper.Reset(&m, index)
		at, params := wrapper.AtEnd(ssa.Entry), wrapper.Params(ssa.Entry)
		at.Call(nil, ssa.Inst{Op: ssa.Call, Aux: added + enterProbe}, params...)
		results := at.Call(nil, ssa.Inst{Op: ssa.Call, Aux: added + movedBody}, params...)
		at.Call(nil, ssa.Inst{Op: ssa.Call, Aux: added + leaveProbe}, results...)
		at.Return(results...)
		m.Funcs[index].Body, m.Funcs[added+movedBody].Body = wrapper, moved
	}
	m.Summarize()
	return &m
}
