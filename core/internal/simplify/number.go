package simplify

import (
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// numbered is an entry of the table of available values.
type numbered struct {
	v     ssa.Value
	calls int32 // how many calls the walk had passed when it met v
}

// number returns an earlier instruction that computes the same as v and is
// worth keeping alive until here. Failing that, it makes v available.
func (s *Simplifier) number(v ssa.Value) ssa.Value {
	f := s.f
	in, args := f.Inst(v), f.Args(v)
	var operands uint64
	for _, arg := range args {
		operands += uint64(arg) * uint64(arg+0x3779) // in any order
	}
	h := hash(operands, in.Op.Hash()<<32+uint64(in.Aux))
	var free *numbered
	for i := range probes {
		entry := &s.numbers[(h+i)&(len(s.numbers)-1)]
		if b := f.BlockOf(entry.v); b == ssa.NoBlock || !s.blocks[b].open {
			if free == nil {
				free = entry
			}
			if entry.v == ssa.None {
				break
			}
		} else if s.computeSame(entry.v, v) {
			if !s.cheaperToRedo(v, *entry) {
				return entry.v
			}
			free = entry
			break
		}
	}
	if free == nil {
		free = &s.numbers[(h+int(v)%probes)&(len(s.numbers)-1)]
	}
	*free = numbered{v, s.calls}
	return v
}

func (s *Simplifier) computeSame(v, w ssa.Value) bool {
	a, b := *s.f.Inst(v), *s.f.Inst(w)
	a.Flags = b.Flags
	if a != b {
		return false
	}
	x, y := s.f.Args(v), s.f.Args(w)
	if a.Op.Has(ssa.Commutes) && x[0] == y[1] && x[1] == y[0] {
		return true
	}
	return slices.Equal(x, y)
}

// cheaperToRedo reports whether computing v again costs less than the register
// that would hold the earlier result. A comparison belongs next to its user,
// and one cheap instruction is not worth saving across a call.
func (s *Simplifier) cheaperToRedo(v ssa.Value, earlier numbered) bool {
	switch op := s.f.Op(v); op {
	case ssa.Add:
		return earlier.calls != s.calls && s.f.IsConst(s.f.Arg(v, 1))
	case ssa.Wrap, ssa.ExtendU, ssa.ExtendS, ssa.SlotAddr, ssa.DataAddr, ssa.FuncAddr, ssa.RefFunc, ssa.GlobalGet:
		return earlier.calls != s.calls
	default:
		return isComparison(op) && (earlier.calls != s.calls || s.f.BlockOf(earlier.v) != s.f.BlockOf(v))
	}
}

// dependsOnOperandsOnly reports whether a second run of in would give the same result and do nothing new.
func (s *Simplifier) dependsOnOperandsOnly(in *ssa.Inst) bool {
	if in.Op == ssa.GlobalGet {
		return !s.f.Module.Globals[in.Aux].Mutable
	}
	return in.Type != ssa.Void && !in.Op.Has(ssa.Reads|ssa.Writes|ssa.Pinned)
}

func isComparison(op ssa.Op) bool { return op.Is(ssa.Comparison | ssa.NullTest) }
