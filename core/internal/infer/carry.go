package infer

import (
	"slices"

	"github.com/sinter/sinter/core/internal/script"
	"github.com/sinter/sinter/internal/ssa"
)

// carry is an element that each iteration of a fast loop stores and the next reads, as
// in "y(i+1) = y(i) + h". It also goes round in a register, so that no read waits for the store.
type carry struct {
	origin *script.Value
	reads  []*script.Inst
	stored map[*script.Block]ssa.Value // what the iteration has stored last, as far as each block has been emitted
}

// findCarries looks at each unshared matrix in which every iteration stores one element, perhaps in several places.
func (e *emitter) findCarries() (carries []carry) {
	l, seen := e.loop, map[*script.Value]bool{}
	for i, store := range l.accesses {
		if !e.isUnshared(store) || seen[store.origin] || e.types[store.origin.ID] != arrayOf(doubleClass) {
			continue
		}
		seen[store.origin] = true
		c, place := carry{origin: store.origin, stored: map[*script.Block]ssa.Value{}}, store.inst.Args[3:]
		candidates := l.accesses[:i]
		if slices.ContainsFunc(place, func(v *script.Value) bool { return l.factOf(v).degree == linear }) {
			candidates = l.accesses // the store moves on, so a read may also come after it
		}
		for _, read := range candidates {
			if read.inst.Builtin == "__index" && read.origin == c.origin && len(read.proven) == len(read.inst.Args)-2 && slices.EqualFunc(read.inst.Args[2:], place, e.trails) {
				c.reads = append(c.reads, read.inst)
			}
		}
		if c.reads != nil && e.alwaysStores(c.origin, place) {
			carries = append(carries, c)
		}
	}
	return carries
}

// storesIn reports whether an instruction stores an element of a matrix with the given origin.
func (l *fastLoop) storesIn(inst *script.Inst, origin *script.Value) bool {
	return inst.Builtin == "__assign" && l.factOf(inst.Args[0]).origin == origin
}

// alwaysStores reports whether each iteration that is followed by another stores a scalar at a place, and nowhere else in that matrix.
func (e *emitter) alwaysStores(origin *script.Value, place []*script.Value) bool {
	l, hasStored := e.loop, map[*script.Block]bool{}
	storedOnEntry := func(b *script.Block) bool {
		return !slices.ContainsFunc(b.Preds, func(edge *script.Edge) bool { return l.contains(edge.From) && e.isLive(edge) && !hasStored[edge.From] })
	}
	isSame := func(a, b *script.Value) bool {
		x, m := e.withoutAddends(a)
		y, n := e.withoutAddends(b)
		return x == y && m == n
	}
	for i, b := range l.blocks {
		hasStored[b] = i > 0 && storedOnEntry(b)
		for _, inst := range b.Insts {
			if !l.storesIn(inst, origin) {
				continue
			}
			isProven := slices.ContainsFunc(l.accesses, func(a access) bool { return a.inst == inst && len(a.proven) == len(place) })
			if !isProven || !e.types[inst.Args[2].ID].isScalar() || !slices.EqualFunc(inst.Args[3:], place, isSame) {
				return false
			}
			hasStored[b] = true
		}
	}
	return storedOnEntry(l.blocks[0])
}

// noteStored records what the current instruction stores, if that is carried.
func (e *emitter) noteStored() {
	for _, c := range e.loop.carries {
		if e.loop.storesIn(e.inst, c.origin) {
			c.stored[e.inst.Block] = e.asReal(e.vals[e.inst.Args[2].ID])
		}
	}
}

// carriesInto returns the carries for which a block has parameters, ahead of its own.
func (l *fastLoop) carriesInto(b *script.Block) []carry {
	if !l.contains(b) {
		return nil
	}
	return l.carries
}

// trails reports whether one subscript is always what another was in the iteration before.
func (e *emitter) trails(read, stored *script.Value) bool {
	x, m := e.withoutAddends(read)
	y, n := e.withoutAddends(stored)
	if loop := e.loop.blocks[0].Insts[0]; x == loop.Results[0] {
		return x == y && m != n && e.types[loop.Args[1].ID].is(n-m)
	}
	return x == y && m == n && (x == nil || e.loop.factOf(x).degree == fixed)
}

// withoutAddends splits a subscript into a value, which is nil for a constant, and small constants that the loop adds to it.
func (e *emitter) withoutAddends(v *script.Value) (_ *script.Value, sum int64) {
	for !e.types[v.ID].isConstant() {
		if v.Def == nil || !e.loop.contains(v.Block) || v.Def.Builtin != "plus" && v.Def.Builtin != "minus" {
			return v, sum
		}
		addend := e.types[v.Def.Args[1].ID]
		if !addend.isConstant() || !isStride(addend) {
			return v, sum
		} else if v.Def.Builtin == "minus" {
			addend.lo = -addend.lo
		}
		v, sum = v.Def.Args[0], sum+addend.lo
	}
	return nil, sum + e.types[v.ID].lo
}

// firstCarried reads the element for the first iteration.
func (e *emitter) firstCarried(c carry) ssa.Value {
	at := iteration{e, e.vals[e.loop.counter.ID].x, map[*script.Value]ssa.Value{}}
	var subscripts []val
	for _, v := range c.reads[0].Args[2:] {
		subscripts = append(subscripts, val{typ: intType, x: at.integer(v), isProven: true})
	}
	column, place := e.position(e.vals[c.origin.ID], subscripts)
	return e.loadElement(column, doubleClass, place)
}
