package rvsdg

import (
	"slices"

	"github.com/sinter/sinter/core/internal/alias"
	"github.com/sinter/sinter/core/internal/pass"
	"github.com/sinter/sinter/internal/ssa"
)

// maxCells is the most cells that one loop keeps in registers.
const maxCells = 8

// cell is a global, or a fixed place in memory, that a loop both reads and writes.
type cell struct {
	load   ssa.Inst
	pos    ssa.Pos
	at     id   // its address, or 0 for a global
	late   bool // it may be read ahead of the loop only once an iteration has run
	sink   bool // nothing observes it during the loop, so one store afterwards will do
	stores int
}

// accesses reports whether n is a load or store of exactly the cell.
func (o *optimizer) accesses(n id, c *cell) bool {
	x := &o.nodes[n]
	if x.kind != simple || x.Aux != c.load.Aux || x.Imm != c.load.Imm {
		return false
	}
	switch x.Op {
	case ssa.GlobalGet, ssa.GlobalSet:
		return c.at == 0
	case ssa.Load:
		return o.arg(n, 0) == c.at && x.Type == c.load.Type
	case ssa.Store:
		return o.arg(n, 0) == c.at && o.nodes[o.arg(n, 1)].Type == c.load.Type
	}
	return false
}

// planCell reports whether what the invariant node n reads will be kept in a
// variable. That takes a free register, and no other write that may overlap it.
func (o *optimizer) planCell(n id, loc *alias.Loc) bool {
	x, p := &o.nodes[n], &o.pusher
	if slices.ContainsFunc(p.cells, func(c cell) bool { return o.accesses(n, &c) }) {
		return true
	}
	if x.Op != ssa.Load && x.Op != ssa.GlobalGet || len(p.cells) == maxCells || p.room[bank(x.Type)] <= 0 || o.work < 0 {
		return false
	}
	c := cell{load: x.Inst, pos: x.pos, late: x.late}
	if x.Op == ssa.Load {
		c.at = o.arg(n, 0)
	}
	// The one store needs a single exit, and must be valid even if the loop made none.
	t := o.loop.theta
	c.sink = o.loop.ends() && !o.loop.summary.loops && o.hasOneExit(t) &&
		(loc.Kind == alias.Memory || o.alias.AlwaysValid(loc, true))
	o.work -= len(o.loop.nodes)
	for _, m := range o.loop.nodes {
		y := &o.nodes[m]
		switch {
		case y.kind != simple || y.IsPure():
		case o.accesses(m, &c):
			if y.writes != 0 {
				c.stores++
			}
		default:
			read, written := o.touches(m)
			if written.MayOverlap(loc) {
				return false
			}
			c.sink = c.sink && !read.MayOverlap(loc) && !o.mayTrap(m, &read, &written)
		}
	}
	p.room[bank(x.Type)]--
	p.cells = append(p.cells, c)
	return true
}

// mayTrap reports whether n could trap once the nodes planned so far have left the loop.
func (o *optimizer) mayTrap(n id, read, written *alias.Loc) bool {
	x := &o.nodes[n]
	switch {
	case x.Op.IsLoad() && o.alias.AlwaysValid(read, false), x.Op.IsStore() && o.alias.AlwaysValid(written, true):
		return false
	}
	return x.MayTrap() && (!x.invariant || x.late)
}

// hasOneExit reports whether nothing after t asks where it was bound.
func (o *optimizer) hasOneExit(t id) bool {
	return !slices.ContainsFunc(o.structure(t).outputs, func(p id) bool { return o.arg(p, 0) == o.arg(t, 0) })
}

// promote loads a cell ahead of t and carries it in a variable. Unless the cell
// sinks, its stores stay, because a trap must find them made.
func (o *optimizer) promote(sunk []id, r regionID, t id, c cell) []id {
	store, operands := ssa.Inst{Op: ssa.GlobalSet, Aux: c.load.Aux, Imm: c.load.Imm}, []id(nil)
	if c.at != 0 {
		o.hoist(r, c.at)
		store.Op, operands = ssa.Store, []id{c.at}
	}
	v := o.newVariable(t, o.emit(r, c.load, c.pos, operands...))
	last := o.carry(o.arm(t, 0), &c, v)
	o.setArg(v, 1, last)
	if !c.sink {
		o.gain(t, "kept what %s reads in a register; a trap may observe memory, so its stores stay", c.load.Op)
		return sunk
	}
	o.gain(t, "kept what %s reads in a register, and replaced %s by one after the loop", c.load.Op, pass.Count(c.stores, "store", "stores"))
	o.nodes[t].region = r
	n := o.emit(r, store, c.pos, append(operands, o.port(t, last))...)
	o.regions[r].nodes = o.regions[r].nodes[:len(o.regions[r].nodes)-1]
	return append(sunk, n)
}

// carry replaces the loads of a cell in r, given its value on entry, and returns its value at the end.
func (o *optimizer) carry(r regionID, c *cell, value id) id {
	for _, n := range o.regions[r].nodes {
		switch x := &o.nodes[n]; {
		case x.kind == theta:
			v := o.newVariable(n, value)
			last := o.carry(o.arm(n, 0), c, v)
			o.setArg(v, 1, last)
			value = o.port(n, last)
		case x.kind == gamma:
			values := o.list(int(o.structure(n).end - o.structure(n).first))
			for i := range values {
				values[i] = o.carry(o.arm(n, i), c, value)
			}
			value = o.port(n, values...)
		case !o.accesses(n, c):
		case x.writes == 0:
			o.replace(n, value)
		default:
			if value = o.arg(n, int(x.args.len)-1); c.sink {
				x.region = nowhere
			}
		}
	}
	return value
}
