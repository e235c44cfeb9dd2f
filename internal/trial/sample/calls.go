package sample

import (
	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/program"
	"github.com/sinter/sinter/internal/rt/vm"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
)

// Each export of a library gets this many calls, unless it has no parameters.
const (
	boundaryCalls = 36
	randomCalls   = 24
)

// LibraryCalls calls the exports by turns, so that each sees what the others leave. The
// boundary calls of a function with two parameters try every pair of the first six values.
// The doubts name the exports that cannot be called.
func LibraryCalls(m *ssa.Module, seed uint64) (calls []trial.Call, doubts []string) {
	var callable []ssa.Export
	initializer := program.Initializer(m)
	for _, e := range m.Exports {
		switch {
		case e.Kind != ssa.OfFunc || initializer != nil && e == *initializer:
		case trial.NeedsReference(m.FuncSig(e.Index)):
			doubts = append(doubts, diag.Printable(e.Name)+": it takes a reference that may not be null")
		default:
			callable = append(callable, e)
		}
	}
	random := Random(seed)
	for round := range boundaryCalls + randomCalls {
		for _, e := range callable {
			call, params := trial.Call{Export: e.Name}, m.FuncSig(e.Index).Params
			for i, t := range params {
				bits := random.Value(t)
				if edges := boundaries(t); round < boundaryCalls && (len(params) > 1 || round < len(edges)) {
					bits = edges[(round+i*(round/len(edges)))%len(edges)]
				}
				call.Args = append(call.Args, bits[:vm.Slots(t)]...)
			}
			if len(params) > 0 || round%(boundaryCalls+randomCalls-1) == 0 {
				calls = append(calls, call)
			}
		}
	}
	return calls, doubts
}

// Calls returns n calls of an exported function, with random arguments.
func (r *Random) Calls(m *ssa.Module, e ssa.Export, n int) []trial.Call {
	calls := make([]trial.Call, n)
	for i := range calls {
		calls[i].Export = e.Name
		for _, t := range m.FuncSig(e.Index).Params {
			bits := r.Value(t)
			calls[i].Args = append(calls[i].Args, bits[:vm.Slots(t)]...)
		}
	}
	return calls
}
