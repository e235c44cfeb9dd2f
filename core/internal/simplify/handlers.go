package simplify

// Inlining leaves a throw as an edge that passes a new exception to the blocks that test it: for
// null, and then for each clause's tag. Those tests are decided for that edge, so it is sent
// straight to the clause, with the payload in place of the fields. What the skipped blocks
// define then has several definitions, and one round of ssa.Vars repairs that.

import "github.com/sinter/sinter/internal/ssa"

// maxSkippedBlocks bounds the search for one throw's clause.
const maxSkippedBlocks = 256

// callsPerThrow is how many calls the inliner takes it to be worth that a throw may become a jump.
const callsPerThrow = 8

type handlerSearch struct {
	*Simplifier
	barred    map[ssa.Block]bool // headers of loops, and the blocks that shortcuts are at
	is        map[ssa.Value]ssa.Value
	shortcuts []shortcut
	budget    int // blocks and arguments left to look at
}

func (s *Simplifier) jumpToHandlers() {
	f, h := s.f, handlerSearch{Simplifier: s, barred: map[ssa.Block]bool{}, is: map[ssa.Value]ssa.Value{}}
	s.dom.Compute(f)
	for _, b := range s.dom.Order {
		for _, e := range f.Preds(b) {
			if s.dom.Rank(e.Block) >= s.dom.Rank(b) {
				h.barred[b] = true
			}
		}
	}
	firstNew, maxOperands := ssa.Block(f.NumBlocks()), maxOperandsAfterCopying(f)
	h.budget = maxSkippedBlocks * f.NumOperands()
	withinBudget := func() bool {
		return h.budget > 0 && f.NumOperands() <= maxOperands && len(h.shortcuts)*int(firstNew) <= maxRepairWork
	}
	for _, b := range s.dom.Order[1:] {
		for _, p := range f.Params(b) {
			if f.Type(p) != ssa.ExnRef {
				continue
			}
			for i := len(f.Preds(b)) - 1; i >= 0 && withinBudget(); i-- {
				e, exception := f.Preds(b)[i], f.Arg(p, i)
				isShortcut := e.Block >= firstNew && h.barred[e.Block]
				if !isShortcut && isNonNullOnEdge(f, exception, e) {
					h.follow(e, exception)
				}
			}
		}
	}
	if len(h.shortcuts) > 0 {
		s.repair(h.shortcuts)
		s.changed, s.unsettled = true, true
	}
}

func (h *handlerSearch) translate(v ssa.Value) ssa.Value {
	if x, ok := h.is[v]; ok {
		return x
	}
	return v
}

// isNonNullOnEdge reports whether an exception that the predecessor edge in passes is new, or has just been tested.
func isNonNullOnEdge(f *ssa.Func, exception ssa.Value, in ssa.Edge) bool {
	if f.Op(exception) == ssa.NewException {
		return true
	}
	last := f.Last(in.Block)
	if f.Op(last) != ssa.Branch || in.Index != 1 {
		return false
	}
	test := f.Arg(last, 0)
	return f.Op(test) == ssa.IsNull && f.Arg(test, 0) == exception
}

func (h *handlerSearch) define(v, is ssa.Value) {
	h.is[v] = is
	h.shortcuts = append(h.shortcuts, shortcut{value: v, is: is})
}

// answer returns what v yields if it asks a question about the exception, or else None.
func (h *handlerSearch) answer(v, exception ssa.Value) ssa.Value {
	f := h.f
	switch op := f.Op(v); {
	case op != ssa.IsNull && op != ssa.ExceptionIs && op != ssa.ExceptionField, h.translate(f.Arg(v, 0)) != exception:
		return ssa.None
	case op == ssa.IsNull:
		return f.Int(ssa.I32, 0)
	}
	return askException(f, f.Inst(v), exception)
}

// follow takes the predecessor edge in, which passes an exception that is not null, past the tests that it decides.
func (h *handlerSearch) follow(in ssa.Edge, exception ssa.Value) {
	f, first := h.f, len(h.shortcuts)
	clear(h.is)
	out, decided := f.Succs(in.Block)[in.Index], false
	var args []ssa.Value
	for skipped := 0; ; skipped++ {
		b := out.Block
		args = f.EdgeArgs(args[:0], out)
		h.budget -= 1 + len(args)
		f.Deadline.Steps(1 + len(args))
		for i := range args {
			args[i] = h.translate(args[i])
		}
		if h.barred[b] || skipped == maxSkippedBlocks {
			break
		}
		defined, v := len(h.shortcuts), f.First(b)
		for i, p := range f.Params(b) {
			h.define(p, args[i])
		}
		for ; h.answer(v, exception) != ssa.None; v = f.Next(v) {
			h.define(v, h.answer(v, exception))
			decided = true
		}
		if f.Op(v) == ssa.Jump {
			out = f.Succs(b)[0]
		} else if f.Op(v) == ssa.Branch && f.IsConst(h.translate(f.Arg(v, 0))) {
			out = f.Succs(b)[branchTaken(f.ConstBits(h.translate(f.Arg(v, 0)))[0] != 0)]
		} else if v == f.First(b) {
			h.shortcuts = h.shortcuts[:defined]
			break
		} else {
			c := ssa.Cursor{Func: f, Block: b, At: f.Pos(v)}
			out.Block, args = f.SplitBlock(v), nil
			c.Jump(out.Block)
			break
		}
	}
	if !decided {
		h.shortcuts = h.shortcuts[:first]
		return
	}
	c := ssa.Cursor{Func: f, Block: f.NewBlock(), At: f.Pos(f.Last(in.Block))}
	c.Jump(out.Block, args...)
	f.Redirect(in.Block, int(in.Index), c.Block)
	h.barred[c.Block] = true
	for i := first; i < len(h.shortcuts); i++ {
		h.shortcuts[i].at = c.Block
	}
}
