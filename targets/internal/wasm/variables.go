package wasm

import (
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// A variable that was demoted to a stack slot gets a local instead. The local
// belongs to a stand-in value: a parameter of no block, which is live throughout the function.
// Among the effects its accesses count as those of a mutable global, so they become
//
//	GlobalGet of inLocal, with that value as its operand, which leaves it nothing to do
//	GlobalSet of inLocal, with that value in Imm

// inLocal stands in place of a global's index.
const inLocal = ^uint32(0)

func accessesLocal(in *ssa.Inst) bool {
	return (in.Op == ssa.GlobalGet || in.Op == ssa.GlobalSet) && in.Aux == inLocal
}

// needsFrame reports whether a slot needs a place in linear memory.
func needsFrame(slot ssa.Slot) bool { return !slot.IsVariable() }

func (e *encoder) expandVariables() {
	f := e.f
	e.variables = e.variables[:0]
	if !slices.ContainsFunc(f.Slots, ssa.Slot.IsVariable) {
		return
	}
	e.eachInst(func(address ssa.Value) {
		in := *f.Inst(address)
		if in.Op != ssa.SlotAddr || needsFrame(f.Slots[in.Aux]) {
			return
		}
		variable := f.NewInst(ssa.Inst{Op: ssa.Param, Type: f.Slots[in.Aux].Variable}, ssa.Pos{})
		e.variables = append(e.variables, variable)
		for access := range f.Uses(address) {
			e.accessVariable(access, variable)
		}
		f.Remove(address)
	})
}

func (e *encoder) accessVariable(access, variable ssa.Value) {
	f, t := e.f, e.f.Type(variable)
	switch in := f.Inst(access); {
	case in.Op == ssa.Load && in.Type == t:
		*in = ssa.Inst{Op: ssa.GlobalGet, Type: t, Aux: inLocal}
		f.SetArgs(access, variable)
	case in.Op == ssa.Store && f.Type(f.Arg(access, 1)) == t:
		*in = ssa.Inst{Op: ssa.GlobalSet, Aux: inLocal, Imm: int64(variable)}
		f.SetArgs(access, f.Arg(access, 1))
	default:
		panic("the address of a variable is used by " + in.Op.String())
	}
}
