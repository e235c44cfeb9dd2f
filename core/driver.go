package core

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/sinter/sinter/core/internal/lower"
	"github.com/sinter/sinter/core/internal/pass"
	"github.com/sinter/sinter/core/internal/simplify"
	"github.com/sinter/sinter/internal/base/deadline"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/program/fault"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

// compilation is one run of the pipeline over a module.
//
// Workers take whole functions, in the order that schedule.go describes.
// What they make is stored by function index, and no pass sees which worker it
// is on, so the result does not depend on how many there are.
type compilation struct {
	ctx     context.Context
	options Options
	input   *compiled.Module
	plan    []*passInfo
	target  mach.Target // nil unless it is a CPU

	file      *compiled.FileSpec  // nil unless the output is one
	library   *simplify.Library   // nil unless calls are inlined
	unlowered *ssa.Module         // what lowering was planned for
	lowering  *lower.Plan         // nil if the plan stops short of it
	module    *ssa.Module         // the declarations, and the source of bodies
	results   []result            // by function
	native    *compiled.Native    // once linked
	bytecode  mach.BytecodeWriter // nil unless the plan ends in bytecode
	hook      sync.Mutex          // held while Options.OnPass runs
}

// result is what became of one function.
type result struct {
	body    *ssa.Func  // if the pipeline ends in SSA
	callees []uint32   // the functions that it may still call, until they are scheduled
	code    *mach.Code // if it does not
	remarks []Remark
}

// worker takes one function at a time through the plan, always in the same memory.
type worker struct {
	*compilation
	steps  []step // parallel to plan
	bodies ssa.Bodies
	env    pass.Env

	simplifier simplify.Simplifier

	index uint32
	pass  *passInfo
	f     ssa.Func
	generator

	printer *sir.Printer // for Step.IR
	printed *ssa.Module  // what it was made for
}

func (c *compilation) run() (*compiled.Program, error) {
	c.remarkOnTypes()
	if uses := c.module.Uses; uses != 0 && c.outcome() == machine && c.options.forBytecode() && c.options.Features == Wasm2 {
		return nil, c.refuse("WebAssembly 2.0", uses)
	}
	if len(c.plan) == 1 && !c.options.Verify && c.options.OnPass == nil {
		return compiled.NewProgram(c.input, c.module, nil), c.ctx.Err() // bodies are read when they are needed
	}
	if err := guard("inline", c.fillLibrary); err != nil {
		return nil, err
	}
	if err := guard("lower", c.planLowering); err != nil {
		return nil, err
	}
	if err := c.compileAll(); err != nil {
		return nil, err
	}
	for i := range c.results {
		for _, remark := range c.results[i].remarks {
			c.options.OnRemark(remark)
		}
	}
	switch c.outcome() {
	case portable:
		return compiled.NewProgram(c.input, c.withBodies(), nil), nil
	case lowered:
		return compiled.NewLowered(c.input, c.withBodies()), nil
	}
	if c.bytecode != nil {
		return c.finishBytecode()
	}
	if err := guard("emit", c.link); err != nil {
		return nil, err
	}
	if c.file != nil {
		if err := guard("emit", c.makeFile); err != nil {
			return nil, err
		}
	}
	return compiled.NewProgram(c.input, nil, c.native), nil
}

// guard does a pass's work on the whole module, and turns a panic into an error.
func guard(pass string, do func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = &InternalError{Pass: pass, Err: panicError(p)}
		}
	}()
	defer deadline.Catch(&err)
	return do()
}

func panicError(p any) error { return fmt.Errorf("%v\n%s", p, debug.Stack()) }

// planLowering adds the helpers of lowered code to the module, if the plan
// gets that far. A virtual machine sees to that itself.
func (c *compilation) planLowering() error {
	if c.outcome() == machine && c.options.forBytecode() {
		c.startBytecode()
	} else if c.outcome() != portable {
		c.unlowered, c.lowering = c.module, lower.Module(c.module, c.loweringMode(), deadline.New(c.ctx))
		c.module = c.lowering.Module
	}
	return nil
}

// outcome returns the form in which the plan leaves functions.
func (c *compilation) outcome() form { return c.plan[len(c.plan)-1].leaves }

// withBodies returns the module with the bodies that the pipeline left.
func (c *compilation) withBodies() *ssa.Module {
	m := *c.module
	m.Funcs, m.NewReader = slices.Clone(m.Funcs), nil
	for i, r := range c.results {
		if r.body != nil {
			r.body.Module = &m
			m.Funcs[i].Body = r.body
		} else if !m.Funcs[i].Imported {
			m.Funcs[i].Body = droppedBody(&m, uint32(i))
		}
	}
	return &m
}

// newReader returns a worker that can read bodies, and has no plan.
func (c *compilation) newReader() *worker {
	w := &worker{compilation: c, bodies: ssa.Bodies{Module: c.module}}
	w.f.Deadline = deadline.New(c.ctx)
	return w
}

func (c *compilation) newWorker() *worker {
	w := c.newReader()
	w.env.IntRegs, w.env.VectorRegs = assumedRegs, assumedRegs
	w.env.Force = c.options.Stress
	if c.target != nil {
		w.env.BounceMark = c.target.Registers().BounceMark
		regs := c.target.Registers().Allocatable
		w.env.IntRegs, w.env.VectorRegs = (regs & mach.Integer.Regs()).Len(), (regs & mach.Vector.Regs()).Len()
	}
	if c.options.OnRemark != nil {
		w.env.OnRemark = w.remark
	}
	for _, p := range c.plan {
		w.steps = append(w.steps, p.start(w))
	}
	return w
}

// assumedRegs is the number of registers in each class that passes plan for when there is no target.
const assumedRegs = 14

func (w *worker) compile(index uint32) error {
	w.index = index
	lastChange := "" // the pass that made it
	for i, p := range w.plan {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		w.pass = p
		if p.repeats == "" || lastChange != p.repeats || w.simplifier.Unsettled() {
			changed, err := w.runStep(w.steps[i])
			if err != nil {
				return err
			}
			if changed || w.isRepeated(p) {
				lastChange = p.name
			}
		}
		w.showStep()
	}
	if w.outcome() != machine {
		body := new(ssa.Func)
		body.CopyFrom(&w.f)
		w.results[index].body = body
	}
	return nil
}

func (w *worker) isRepeated(p *passInfo) bool {
	return slices.ContainsFunc(w.plan, func(later *passInfo) bool { return later.repeats == p.name })
}

// runStep runs the current pass, and checks its work if asked to.
func (w *worker) runStep(run step) (changed bool, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = w.blame(panicError(p))
		}
	}()
	defer deadline.Catch(&err)
	if changed = run(); fault.Planted != nil {
		changed = fault.Planted(fault.Site{Pass: w.pass.name, IR: &w.f, Machine: &w.mf, Code: w.code()}) || changed
	}
	if w.options.Verify && w.pass.leaves != machine {
		if err := ssa.Verify(&w.f); err != nil {
			return false, w.blame(fmt.Errorf("%w\n%s", err, sir.Explain(&w.f, err)))
		}
	}
	if w.options.Verify && w.pass.verify != nil {
		if err := w.pass.verify(w); err != nil {
			return false, w.blame(err)
		}
	}
	return changed, nil
}

// code returns the current function's machine code, once it has any.
func (w *worker) code() *mach.Code {
	if int(w.index) >= len(w.results) {
		return nil
	}
	return w.results[w.index].code
}

func (w *worker) blame(err error) error {
	return &InternalError{Pass: w.pass.name, Func: w.module.FuncName(w.index), Err: err}
}

func (w *worker) showStep() {
	if w.options.OnPass != nil {
		w.hook.Lock()
		defer w.hook.Unlock()
		watch := w.f.Deadline
		w.f.Deadline = nil // no panic may pass through the caller's code
		defer func() { w.f.Deadline = watch }()
		w.options.OnPass(Step{Pass: w.pass.name, Func: w.module.FuncName(w.index), Index: int(w.index), worker: w})
	}
}

func (w *worker) remark(pos ssa.Pos, applied bool, text string) {
	source, r := w.input.Source(), &w.results[w.index]
	line, column := source.Locate(pos)
	r.remarks = append(r.remarks, Remark{
		Position: Position{source.Name, int(pos.Offset), line, column},
		Pass:     w.pass.name, Func: w.module.FuncName(w.index), Applied: applied, Message: text,
	})
}
