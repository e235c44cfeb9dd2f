package dse

import (
	"cmp"
	"slices"

	"github.com/sinter/sinter/core/internal/alias"
	"github.com/sinter/sinter/core/internal/pass"
	"github.com/sinter/sinter/internal/ssa"
)

type promoter struct {
	accesses []slotAccess
	vars     ssa.Vars
}

type slotAccess struct {
	alias.Loc
	inst ssa.Value
	seq  int32 // keeps the order within a block, and blocks together
}

// promoteSlots turns into a variable each run of overlapping accesses to a
// private slot in which every store writes the whole run.
func (p *Pass) promoteSlots() {
	f := p.f
	p.accesses = p.accesses[:0]
	for _, b := range p.dom.Order {
		for v := range f.Insts(b) {
			if op := f.Op(v); !op.Is(ssa.MemoryAccess) {
				continue
			}
			l, written := p.alias.Touches(v)
			if f.Op(v).IsStore() {
				l = written
			}
			if l.Space.IsPrivate() && !f.AccessesVariable(v) { // that one has been tried
				p.accesses = append(p.accesses, slotAccess{l, v, int32(len(p.accesses))})
			}
		}
	}
	slices.SortFunc(p.accesses, func(a, b slotAccess) int { return compareLocs(&a.Loc, &b.Loc) })
	p.vars.Reset(f)
	var cells []slotCell
	for rest := p.accesses; len(rest) > 0; {
		n, end := 1, rest[0].End()
		for ; n < len(rest) && rest[n].Space == rest[0].Space && rest[n].Offset < end; n++ {
			end = max(end, rest[n].End())
		}
		if t := p.cellType(rest[:n], end); t != ssa.Void {
			cells = append(cells, slotCell{rest[:n], rest[0].Offset, p.vars.New(t)})
		}
		rest = rest[n:]
	}
	if len(cells) > 0 {
		p.replaceCells(cells)
	}
}

// slotCell is a run of a slot's bytes that becomes a variable.
type slotCell struct {
	accesses []slotAccess
	start    int64
	variable ssa.Var
}

// cellType returns the type of the variable that can stand for a run, or Void.
func (p *Pass) cellType(run []slotAccess, end int64) ssa.Type {
	f, start, t := p.f, run[0].Offset, ssa.Void
	for _, a := range run {
		if !f.Op(a.inst).IsStore() {
			continue
		}
		stored := f.Type(storedValue(f, a.inst))
		if a.Offset != start || a.End() != end || t != ssa.Void && t != stored {
			p.env.Declined(f.Pos(a.inst), "kept bytes %d to %d of slot %d in memory: their stores differ in size or type", start, end, a.Object)
			return ssa.Void
		}
		t = stored
	}
	for _, a := range run {
		if f.Op(a.inst).IsLoad() && !canExtract(f.Inst(a.inst), t, int(a.Offset-start)) {
			return ssa.Void
		}
	}
	return t
}

// replaceCells leaves the loads in place until the variables are resolved,
// because a store to one cell may name a load of another.
func (p *Pass) replaceCells(cells []slotCell) {
	f := p.f
	for _, c := range cells {
		slices.SortFunc(c.accesses, func(a, b slotAccess) int { return cmp.Compare(a.seq, b.seq) })
		first := c.accesses[0]
		p.env.Applied(f.Pos(first.inst), "made a value of the %s at byte %d of slot %d: %s",
			p.vars.Type(c.variable), c.start, first.Object, pass.Count(len(c.accesses), "access", "accesses"))
		for _, a := range c.accesses {
			if b := f.BlockOf(a.inst); f.Op(a.inst).IsStore() {
				p.vars.Set(b, c.variable, storedValue(f, a.inst))
				f.Remove(a.inst)
			} else {
				f.SetArg(a.inst, 0, p.vars.Get(b, c.variable))
			}
		}
	}
	p.vars.Resolve(&p.dom)
	for _, c := range cells {
		for _, a := range c.accesses {
			if f.Op(a.inst).IsLoad() {
				f.Replace(a.inst, extract(f, a.inst, f.Arg(a.inst, 0), int(a.Offset-c.start)))
			}
		}
	}
	p.changed = true
}

// compareLocs orders locations by space, then by base, then by offset.
func compareLocs(a, b *alias.Loc) int {
	switch {
	case a.Space != b.Space:
		return cmp.Compare(a.Space, b.Space)
	case a.Base != b.Base:
		return cmp.Compare(a.Base, b.Base)
	case a.Kind != b.Kind:
		return cmp.Compare(a.Kind, b.Kind)
	case a.Object != b.Object:
		return cmp.Compare(a.Object, b.Object)
	}
	return cmp.Compare(a.Offset, b.Offset)
}
