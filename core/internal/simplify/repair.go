package simplify

import (
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
)

// maxRepairWork bounds the repair, in which each value may turn out to be live in every block.
const maxRepairWork = 1 << 22

const noVar ssa.Var = -1

// shortcut is what stands for a value of a bypassed block, at the end of a block that takes that one's place.
type shortcut struct {
	at        ssa.Block
	value, is ssa.Value
}

// repair restores SSA form, and the dominators. Each value that has shortcuts becomes a variable,
// which they and its own block assign. All reads come first: they want the value on entry.
func (s *Simplifier) repair(shortcuts []shortcut) {
	f, vars := s.f, &s.vars
	vars.Reset(f)
	s.varOf = scratch.Filled(s.varOf, f.NumValues(), noVar)
	s.values = s.values[:0]
	for _, cut := range shortcuts {
		if s.varOf[cut.value] == noVar {
			s.varOf[cut.value] = vars.New(f.Type(cut.value))
			s.values = append(s.values, cut.value)
			vars.RewriteUses(cut.value, s.varOf[cut.value])
		}
	}
	for i, cut := range shortcuts {
		if x := s.varOf[cut.is]; x != noVar {
			shortcuts[i].is = vars.Get(cut.at, x)
		}
	}
	for _, cut := range shortcuts {
		vars.Set(cut.at, s.varOf[cut.value], cut.is)
	}
	for _, v := range s.values {
		vars.Set(f.BlockOf(v), s.varOf[v], v)
	}
	s.dom.Compute(f)
	vars.Resolve(&s.dom)
}
