package reactor

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/program"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/rt/vm"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/trial/harness"
	"github.com/sinter/sinter/internal/trial/sample"
	"github.com/sinter/sinter/targets"
)

// Check is the parameters of the command "check". It compares the interpreter on the input as
// it was read with the interpreter on the optimized IR, and with the host's own engine on
// the input and on what the wasm target makes of it. The questions that it asks are in hosted.go.
type Check struct {
	Input
	// Calls are those to make. If there are none, the program is a library, and Seed chooses its arguments.
	Calls []Invocation `json:"calls"`
	Seed  uint64       `json:"seed"`
	// Timeout is how many milliseconds each run of the interpreter may take, or 0 for any number.
	Timeout float64 `json:"timeout"`
}

// Checked is the result of the command "check".
type Checked struct {
	Verdict trial.Verdict  `json:"verdict"`
	Calls   int            `json:"calls"`
	Engines []EngineReport `json:"engines"`
}

// EngineReport is what one engine made of a program.
type EngineReport struct {
	Engine    string `json:"engine"` // "interpreter", or "javascript" for the host's
	Optimized bool   `json:"optimized"`
	// Verdict is a trial.Verdict, "skipped", or for the first engine "reference".
	Verdict string   `json:"verdict"`
	Details []string `json:"details"`
}

// maxCheckedMemory bounds a guest's memory, of which a check holds a copy for each run.
const maxCheckedMemory = 256 << 20

// checker is a check in progress.
type checker struct {
	*Call
	trial.Judge
	input   *core.Module
	options core.Options
	timeout time.Duration
	fuel    int64 // for each call, or 0
}

func check(c *Call, params Check) (*Checked, error) {
	input, options, err := c.parse(params.Input)
	if err != nil {
		return nil, err
	}
	k := &checker{Call: c, input: input, options: options}
	k.timeout = time.Duration(min(params.Timeout, math.MaxInt32) * float64(time.Millisecond))
	k.Module = (*compiled.Module)(input).SSA()
	k.Interpret = func(v vm.Variation) (*trial.Outcome, error) { return k.interpret(k.Module, k.fuel, v) }
	if _, err := assemble(c, params.Input); err != nil {
		return nil, err
	}
	if len(c.Out) > 0 {
		k.Binary, c.Out = c.Out[0], nil
	}
	k.progress(0, numEngines)
	rehearsal, err := k.rehearse(params)
	if err != nil {
		return nil, err
	}
	return k.compare(rehearsal)
}

// rehearse makes the plan.
func (k *checker) rehearse(params Check) (*trial.Rehearsal, error) {
	if trial.LacksLibrary(k.Module) {
		return &trial.Rehearsal{Doubts: []string{"C's library is supplied only to IR with no linear memory: check the script itself"}}, nil
	}
	var prelude []trial.Call
	var doubts []string
	calls := mapped(params.Calls, func(call Invocation) trial.Call {
		return trial.Call{Export: call.Name, Args: mapped(call.Args, func(s Slot) uint64 { return uint64(s) }), Argv: call.Argv}
	})
	if len(calls) == 0 {
		prelude = trial.Prelude(program.Initializer(k.Module))
		if calls, doubts = sample.LibraryCalls(k.Module, params.Seed); len(calls) > 0 {
			k.fuel = trial.LibraryFuel
		}
	}
	if len(prelude)+len(calls)+len(doubts) == 0 && !k.Module.HasStart {
		return &trial.Rehearsal{Doubts: []string{"there was nothing to call"}}, nil
	}
	r, err := trial.Rehearse(k.deadline(), k.interpreter(k.Module, k.fuel, vm.Variation{}), prelude, calls, nil)
	if err == nil {
		r.Doubts = append(doubts, r.Doubts...)
	}
	return r, err
}

// The engines, in the order of a result.
const (
	interpreterAsWritten = iota
	interpreterOptimized
	hostAsWritten
	hostOptimized
	numEngines
)

// runAll carries out the rehearsal's plan on each engine.
func (k *checker) runAll(rehearsal *trial.Rehearsal) ([]*trial.Run, error) {
	k.Plan = &rehearsal.Plan
	runs := []*trial.Run{
		interpreterAsWritten: {Name: "the interpreter", Role: trial.Witness, Outcome: rehearsal.Outcome},
		interpreterOptimized: {Name: "the interpreter, optimized"},
		hostAsWritten:        {Name: "the JavaScript engine", Role: trial.Foreign},
		hostOptimized:        {Name: "the JavaScript engine, optimized"},
	}
	for engine, run := range runs {
		if len(k.Plan.Sessions) == 0 {
			run.Err = errors.New("there is nothing to compare it with")
		} else if run.Outcome == nil {
			k.progress(engine, numEngines)
			run.Outcome, run.Err = k.run(engine)
		}
		if errors.Is(run.Err, errRefused) {
			return nil, run.Err
		}
		_, run.Faulty = errors.AsType[*core.InternalError](run.Err)
	}
	// An engine that takes the input must take the output. Otherwise it may just lack a feature, and has no say.
	switch output := runs[hostOptimized]; {
	case errors.Is(output.Err, errUnloadable) && runs[hostAsWritten].Err == nil:
		output.Faulty = true
	case output.Err != nil && !output.Faulty:
		output.Role = trial.Foreign
	}
	return runs, nil
}

func (k *checker) compare(rehearsal *trial.Rehearsal) (*Checked, error) {
	runs, err := k.runAll(rehearsal)
	if err != nil {
		return nil, err
	}
	order := []*trial.Run{runs[interpreterAsWritten], runs[hostAsWritten], runs[interpreterOptimized], runs[hostOptimized]}
	ruling := k.Rule(order, rehearsal.Doubts)
	result := &Checked{Verdict: ruling.Verdict, Calls: ruling.Calls}
	for engine, run := range runs {
		report := EngineReport{Engine: "interpreter", Optimized: engine == interpreterOptimized || engine == hostOptimized}
		if engine >= hostAsWritten {
			report.Engine = "javascript"
		}
		if engine == interpreterAsWritten {
			report.Verdict, report.Details = "reference", append([]string{}, ruling.Doubts...)
			if !run.Finished() {
				report.Verdict = string(trial.Inconclusive)
			}
		} else {
			report.Verdict, report.Details = k.account(run, order, ruling)
		}
		result.Engines = append(result.Engines, report)
	}
	return result, nil
}

// account returns the verdict and the details of an [EngineReport], for a run that was compared with the reference.
func (k *checker) account(run *trial.Run, all []*trial.Run, ruling *trial.Ruling) (verdict string, details []string) {
	switch {
	case run.Faulty:
		return string(run.Verdict), []string{run.Err.Error()}
	case run.Verdict == trial.NotRun:
		return "skipped", []string{run.Reason}
	case run.Verdict == trial.Different:
		return string(run.Verdict), mapped(k.Differences(all[ruling.Want].Outcome, run.Outcome), trial.Difference.String)
	case run.Verdict == trial.Inconclusive:
		return string(run.Verdict), []string{run.Reason}
	}
	return string(run.Verdict), []string{}
}

// run carries out the plan on one of the engines.
func (k *checker) run(engine int) (*trial.Outcome, error) {
	switch engine {
	case interpreterAsWritten:
		return k.Interpret(vm.Variation{})
	case interpreterOptimized:
		program, err := k.input.Compile(k.Call, k.options)
		if err != nil {
			return nil, err
		}
		return k.interpret((*compiled.Program)(program).SSA(), 4*k.fuel, vm.Variation{})
	}
	hosted, err := k.loadInHost(engine == hostOptimized)
	if err != nil {
		return nil, err
	}
	return k.Plan.Run(k.Call, withSystem{hosted, k.Call})
}

func (k *checker) loadInHost(optimized bool) (harness.Engine, error) {
	if !optimized && k.Binary == nil {
		return nil, errors.New("the input is not WebAssembly")
	} else if !optimized {
		return k.load(k.Call, harness.Guest{Binary: k.Binary, Module: k.Module})
	}
	options := k.options
	options.Target, _ = targets.Lookup("wasm")
	program, err := k.input.Compile(k.Call, options)
	if err != nil {
		return nil, err
	}
	code := (*compiled.Program)(program)
	parsed, err := core.Parse(k.Call, "output.wasm", code.Bytecode().Bytes, core.Options{})
	if err != nil {
		return nil, err
	}
	return harness.Output(k.Call, k.load, code, (*compiled.Module)(parsed).SSA())
}

func (k *checker) interpret(m *ssa.Module, fuel int64, v vm.Variation) (*trial.Outcome, error) {
	return k.Plan.Run(k.deadline(), k.interpreter(m, fuel, v))
}

func (k *checker) interpreter(m *ssa.Module, fuel int64, v vm.Variation) trial.Engine {
	e := trial.Interpreter(m)
	e.Variation, e.Limits.MemoryPages = v, maxCheckedMemory/ssa.PageSize
	if fuel > 0 {
		e.Ration(fuel)
	}
	return withSystem{e, k.Call}
}

// deadline returns the context for one run of the interpreter.
func (k *checker) deadline() context.Context {
	if k.timeout <= 0 {
		return k.Call
	}
	return polledDeadline{k.Call, time.Now().Add(k.timeout)}
}

// polledDeadline needs no timer, which could not fire while the module's one thread is busy.
type polledDeadline struct {
	context.Context
	at time.Time
}

func (d polledDeadline) Err() error {
	if time.Now().After(d.at) {
		return context.DeadlineExceeded
	}
	return d.Context.Err()
}
