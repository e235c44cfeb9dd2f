package infer

import (
	"slices"

	"github.com/sinter/sinter/core/internal/script"
	"github.com/sinter/sinter/internal/ssa"
)

// carry is an element that each iteration of a fast loop stores and the next reads, as
// in "y(i+1) = y(i) + h". It also goes round in a register, so that no read waits for the store.
type carry struct {
	store access
	reads []*script.Inst
}

// findCarries looks at each unshared matrix that has just one store, which every iteration makes.
func (e *emitter) findCarries() (carries []carry) {
	l, stores := e.loop, map[*script.Value]int{}
	for _, b := range l.blocks {
		for _, inst := range b.Insts {
			if inst.Builtin == "__assign" {
				stores[l.factOf(inst.Args[0]).origin]++
			}
		}
	}
	for i, store := range l.accesses {
		args := store.inst.Args
		if !e.isUnshared(store) || stores[store.origin] != 1 || e.types[store.origin.ID] != arrayOf(doubleClass) ||
			len(store.proven) != len(args)-3 || !e.types[args[2].ID].isScalar() || e.maySkip(store.inst.Block) {
			continue
		}
		c := carry{store: store}
		for _, read := range l.accesses[:i] {
			if read.origin == store.origin && len(read.proven) == len(read.inst.Args)-2 && slices.EqualFunc(read.inst.Args[2:], args[3:], e.trails) {
				c.reads = append(c.reads, read.inst)
			}
		}
		if c.reads != nil {
			carries = append(carries, c)
		}
	}
	return carries
}

// maySkip reports whether an iteration of the current loop can reach the next without running b.
func (e *emitter) maySkip(b *script.Block) bool {
	first := e.loop.blocks[0].ID
	return slices.ContainsFunc(e.loop.blocks[b.ID-first+1:], func(later *script.Block) bool {
		return slices.ContainsFunc(later.Preds, func(edge *script.Edge) bool { return edge.From.ID < b.ID && e.isLive(edge) })
	})
}

// trails reports whether one subscript is always what another was in the iteration before.
func (e *emitter) trails(read, stored *script.Value) bool {
	x, m := e.withoutAddends(read)
	y, n := e.withoutAddends(stored)
	if loop := e.loop.blocks[0].Insts[0]; x == loop.Results[0] {
		return x == y && e.types[loop.Args[1].ID].is(n-m)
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
	column, place := e.position(e.vals[c.store.origin.ID], subscripts)
	return e.loadElement(column, doubleClass, place)
}
