package simplify

import (
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// returnExceptions makes f yield what a call of it that catches would: each Return
// gets the exception as one more operand, and nothing is thrown out of f.
func returnExceptions(f *ssa.Func) {
	thrown := f.NewBlock()
	exit := f.AtEnd(thrown)
	for v := range ssa.Value(f.NumValues()) {
		switch in := *f.Inst(v); {
		case in.Op == ssa.Return:
			f.SetArgs(v, append(slices.Clone(f.Args(v)), f.Zero(ssa.ExnRef))...)
		case in.Op == ssa.Throw, in.Op.Has(ssa.Calls) && in.Flags&ssa.Catches == 0:
			if len(f.Params(thrown)) == 0 {
				f.AddParam(thrown, ssa.ExnRef)
			}
			divert(f, v, thrown)
		}
	}
	if params := f.Params(thrown); len(params) > 0 {
		exit.Return(append(f.Zeros(nil, f.Sig().Results), params[0])...)
	}
	var dom ssa.Dominators
	dom.Compute(f)
	dom.RemoveUnreachable(f)
}

// divert sends what the call or Throw v throws to a block that takes an exception.
func divert(f *ssa.Func, v ssa.Value, thrown ssa.Block) {
	in, args := *f.Inst(v), slices.Clone(f.Args(v))
	c := ssa.Cursor{Func: f, Block: f.BlockOf(v), At: f.Pos(v)}
	rest := f.SplitBlock(v)
	if in.Op == ssa.Throw {
		f.Remove(v)
		c.Jump(thrown, args...)
		return
	}
	in.Flags = in.Flags&^ssa.Tail | ssa.Catches
	results := c.Call(nil, in, args...)
	exception := results[len(results)-1]
	replaceCall(f, v, results[:len(results)-1])
	c.Emit(ssa.Inst{Op: ssa.Branch, Flags: ssa.LikelyFirst}, c.Unary(ssa.IsNull, ssa.I32, exception))
	f.AddEdge(c.Block, rest)
	f.AddEdge(c.Block, thrown, exception)
}

// exceptionRule answers an ExceptionIs or ExceptionField of an exception that was made here.
func (s *Simplifier) exceptionRule(v ssa.Value) ssa.Value {
	return askException(s.f, s.f.Inst(v), s.f.Arg(v, 0))
}

// askException returns what in yields for the exception made, or None if that is not known.
func askException(f *ssa.Func, in *ssa.Inst, made ssa.Value) ssa.Value {
	if f.Op(made) != ssa.NewException {
		return ssa.None
	}
	switch tag, tags := f.Inst(made).Aux, f.Module.Tags; {
	case tag == in.Aux && in.Op == ssa.ExceptionField:
		return f.Arg(made, int(in.Imm))
	case tag == in.Aux:
		return f.Int(ssa.I32, 1)
	case in.Op == ssa.ExceptionIs && !(tags[tag].Imported && tags[in.Aux].Imported):
		return f.Int(ssa.I32, 0)
	}
	return ssa.None
}
