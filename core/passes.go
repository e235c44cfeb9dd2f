package core

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinter/sinter/core/internal/dse"
	"github.com/sinter/sinter/core/internal/pass"
	"github.com/sinter/sinter/core/internal/rvsdg"
)

// passes is the pipeline. Each function goes through these, in order.
var passes = []passInfo{
	{name: "read", level: O0, start: startReading},
	{name: "simplify", level: O1, start: startSimplifying},
	{name: "inline", level: O2},
	{name: "rvsdg", level: O2, start: onSSA[rvsdg.Pass]},
	{name: "dse", level: O1, start: onSSA[dse.Pass]},
	{name: "cleanup", level: O1, repeats: "simplify", start: startCleanup},
	{name: "lower", level: O0, leaves: lowered, start: startLowering},
	{name: "select", level: O0, leaves: machine, start: startSelecting},
	{name: "allocate", level: O0, leaves: machine, start: startAllocating, verify: checkAllocation},
	{name: "emit", level: O0, leaves: machine, start: startEmitting, forBytecode: true},
}

// passInfo is a row of the pass table.
type passInfo struct {
	name   string
	level  Level // the lowest at which it runs; a pass of O0 cannot be disabled
	leaves form
	// repeats names an earlier pass that this one runs again, if those in between
	// have changed the function. Disabling that one disables both.
	repeats string
	// start makes a worker's instance of the pass. It is nil for one that only
	// enables a part of another.
	start func(*worker) step
	// verify checks the work of a pass that leaves machine instructions.
	verify func(*worker) error
	// forBytecode marks the pass that takes portable SSA to a virtual machine.
	forBytecode bool
}

// step runs a pass on its worker's function, and reports whether that changed.
type step func() (changed bool)

// form is what a function is made of, at some point of the pipeline.
type form uint8

const (
	portable form = iota // SSA that the interpreter can run
	lowered              // SSA that a target can select from
	machine              // a target's instructions
)

// onSSA is the start of a pass whose zero value is ready to run.
func onSSA[T any, P interface {
	*T
	pass.Pass
}](w *worker) step {
	p := P(new(T))
	return func() bool { return p.Run(&w.f, &w.env) }
}

func startReading(w *worker) step {
	return func() bool {
		w.bodies.Read(&w.f, w.index)
		return true
	}
}

func startLowering(w *worker) step {
	p := w.lowering.NewPass()
	return func() bool {
		changed, r := p.Run(&w.f, &w.env), &w.results[w.index]
		r.callees = w.lowering.HelpersCalled(r.callees, &w.f)
		return changed
	}
}

// Pass describes a step of the pipeline.
type Pass struct {
	Name string
	// Level is the lowest at which the pass runs. One of O0 is needed, and cannot be disabled.
	Level Level
	// LeavesIR reports whether the pass leaves IR, so that Options.StopAfter may name it.
	LeavesIR bool
}

// Passes lists the passes in the order in which they run.
func Passes() []Pass {
	list := make([]Pass, len(passes))
	for i, p := range passes {
		list[i] = Pass{p.name, p.level, p.leaves != machine}
	}
	return list
}

// findPass returns the place in the table of a pass that is fit for a purpose.
func findPass(name, purpose string, fit func(*passInfo) bool) (int, error) {
	var names []string
	for i := range passes {
		if p := &passes[i]; fit(p) {
			if p.name == name {
				return i, nil
			}
			names = append(names, p.name)
		}
	}
	return 0, fmt.Errorf("cannot %s the pass %q: expected one of %s", purpose, name, strings.Join(names, ", "))
}

// plan returns the passes that o asks for.
func (o *Options) plan() ([]*passInfo, error) {
	for _, name := range o.Disable {
		if _, err := findPass(name, "disable", func(p *passInfo) bool { return p.level > O0 }); err != nil {
			return nil, err
		}
	}
	end := len(passes)
	if o.StopAfter != "" {
		last, err := findPass(o.StopAfter, "stop after", func(p *passInfo) bool { return p.leaves != machine })
		if err != nil {
			return nil, err
		}
		if passes[last].leaves != portable && !o.forCPU() {
			return nil, fmt.Errorf("the pass %q needs a target that is a CPU", o.StopAfter)
		}
		end = last + 1
	}
	var plan []*passInfo
	for i := range passes[:end] {
		if p := &passes[i]; p.start != nil && o.enables(p) {
			plan = append(plan, p)
		}
	}
	return plan, nil
}

func (o *Options) enables(p *passInfo) bool {
	return (o.Level == 0 || o.Level >= p.level) &&
		(o.forCPU() || p.leaves == portable || p.forBytecode && o.forBytecode()) &&
		!slices.Contains(o.Disable, p.name) && !slices.Contains(o.Disable, p.repeats)
}
