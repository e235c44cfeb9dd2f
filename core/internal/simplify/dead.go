package simplify

import (
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
)

// removeDeadCode deletes the instructions and parameters on which no effect
// depends, cycles of them included. Operands mostly have lower handles than
// their users, so one descending scan marks nearly all that is live.
func (s *Simplifier) removeDeadCode() {
	f := s.f
	live := scratch.Zeroed(s.live, f.NumValues())
	s.live = live
	for _, p := range f.Params(ssa.Entry) {
		live[p] = true
	}
	work, doubtful := s.values[:0], s.doubtful[:0]
	for v := ssa.Value(f.NumValues() - 1); v > ssa.None; v-- {
		if !live[v] {
			if f.BlockOf(v) == ssa.NoBlock {
				continue
			}
			if in := f.Inst(v); !in.HasEffect() && in.Op != ssa.Result {
				doubtful = append(doubtful, v)
				continue
			}
			live[v] = true
		}
		for user := v; ; user = scratch.Pop(&work) {
			for _, arg := range f.Args(user) {
				if arg > v && !live[arg] {
					work = append(work, arg)
				}
				live[arg] = true
			}
			if len(work) == 0 {
				break
			}
		}
	}
	for _, v := range doubtful {
		switch {
		case live[v] || f.Op(v) == ssa.Invalid:
			continue
		case f.Op(v) == ssa.Param:
			f.RemoveParams(f.BlockOf(v), func(p ssa.Value) bool { return !live[p] })
		default:
			f.Remove(v)
			s.result.benefit.primitives++
		}
		s.changed = true
	}
	s.values, s.doubtful = work, doubtful
}

// release deletes v if it has lost its last use, and so on through its operands.
func (s *Simplifier) release(v ssa.Value) {
	f := s.f
	for work := append(s.doubtful[:0], v); len(work) > 0; s.doubtful = work {
		v = scratch.Pop(&work)
		if in := f.Inst(v); f.BlockOf(v) != ssa.NoBlock && !f.IsUsed(v) && !in.HasEffect() && !in.Op.Has(ssa.Pinned) {
			work = append(work, f.Args(v)...)
			f.Remove(v)
		}
	}
}
