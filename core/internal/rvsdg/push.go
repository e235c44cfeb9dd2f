package rvsdg

import (
	"slices"

	"github.com/sinter/sinter/core/internal/alias"
	"github.com/sinter/sinter/core/internal/pass"
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
)

const (
	// maxWriters is the most writes in a loop that a load is compared with one by one.
	maxWriters = 32
	// maxPeeled is the size of the largest iteration that is copied ahead of its loop.
	maxPeeled = 60
)

// pusher is the plan for one loop.
type pusher struct {
	writers []alias.Loc
	room    pressure
	early   []id // can run ahead of the loop
	late    []id // can do so once one iteration has run
	cells   []cell
}

// pushOut moves invariant nodes ahead of their loop, and keeps cells in variables.
//
// A node that may trap moves only if it would have been the first effect, but
// for traps of its own kind. Any other on the spine moves once the first
// iteration has been peeled off: it has run by then, and so cannot trap.
func (o *optimizer) pushOut(r regionID, t id) {
	if o.changed {
		o.summarize(o.arm(t, 0)) // an inner loop may have left nodes here
	}
	l, p := o.analyze(t), &o.pusher
	*p = pusher{writers: p.writers[:0], early: p.early[:0], late: p.late[:0], cells: p.cells[:0], room: o.headroom()}
	for _, n := range l.nodes {
		if o.nodes[n].writes != 0 && len(p.writers) <= maxWriters {
			_, written := o.touches(n)
			p.writers = append(p.writers, written)
		}
	}
	o.planPush(t)
	peel := len(p.late) > 0 || slices.ContainsFunc(p.cells, func(c cell) bool { return c.late })
	for i := range p.cells {
		p.cells[i].sink = p.cells[i].sink && !peel
	}
	sunk := o.applyPush(r, t, p.early, false)
	if peel {
		o.peel(r, t)
		return
	}
	o.place(r, t)
	for _, n := range sunk {
		o.place(r, n)
	}
}

// peel replaces t with its first iteration, the late part of the plan, and a loop for the other iterations.
func (o *optimizer) peel(r regionID, t id) {
	l, p := &o.loop, &o.pusher
	o.growth -= l.summary.size
	o.gain(t, "peeled an iteration of %d nodes, after which %d more can leave the loop", l.summary.size, len(p.late))
	leave := func() []id { return o.images(o.structure(t).outputs, 0) }
	o.supersede(t, o.iterate(r, t, o.firstValues(t), leave, func(r regionID, next []id) []id {
		for i, v := range o.structure(t).variables {
			o.setArg(v, 0, next[i])
		}
		o.applyPush(r, t, p.late, true)
		return o.copyTheta(r, t, o.firstValues(t))
	}))
}

// barrier describes the effects that stay in a loop ahead of some node.
type barrier struct {
	closed bool         // there is one that no trap may overtake
	trap   ssa.TrapKind // else the one kind of trap among them
	site   uint32       // and the inlined call that it would be reported in
}

func trapOf(in *ssa.Inst) ssa.TrapKind {
	switch {
	case in.Op == ssa.TrapIf:
		return ssa.TrapKind(in.Aux)
	case in.Op.IsLoad():
		return ssa.TrapMemory
	}
	return ssa.NoTrap
}

// admits reports whether x, in the loop's own region, may overtake the effects.
// The proof behind a Safe node may rest on any of them.
func (f *barrier) admits(x *node) bool {
	return !f.closed && (f.trap == ssa.NoTrap || x.MayTrap() && trapOf(&x.Inst) == f.trap && x.pos.Site == f.site)
}

func (f *barrier) add(x *node) {
	if x.kind == simple && !x.HasEffect() {
		return
	}
	f.closed = x.kind != simple || trapOf(&x.Inst) == ssa.NoTrap || !f.admits(x)
	f.trap, f.site = trapOf(&x.Inst), x.pos.Site
}

func (o *optimizer) planPush(t id) {
	l, body := &o.loop, o.arm(t, 0)
	mayPeel := l.summary.size <= min(maxPeeled, o.growth) && !l.summary.loops && !l.summary.calls
	var before barrier
	for _, n := range l.nodes {
		x := &o.nodes[n]
		if x.kind != simple || x.Op.Has(ssa.Writes|ssa.Pinned) || !o.hasInvariantOperands(n) {
			before.add(x)
			continue
		}
		if x.IsPure() {
			x.invariant = true
			if o.isWorthPushing(n) {
				o.plan(n)
			}
			continue
		}
		read, _ := o.touches(n)
		onSpine := o.regions[x.region].spineOf == t
		if x.Op.Has(ssa.Traps) && !(x.Op.IsLoad() && o.alias.AlwaysValid(&read, false)) {
			x.late = x.late || x.region != body || !before.admits(x)
		}
		switch {
		case !onSpine || x.late && !mayPeel:
			o.note(n, false, "left %s in its loop: the loop might not have run it", x.Op)
		case !o.isUnwritten(n, &read):
			if !o.planCell(n, &read) {
				o.note(n, false, "left %s in its loop, which may write what it reads", x.Op)
			}
		case o.isWorthPushing(n):
			x.invariant = true
			o.plan(n)
		}
		if !x.invariant || x.late {
			before.add(x)
		}
	}
}

func (o *optimizer) plan(n id) {
	if p := &o.pusher; o.nodes[n].late {
		p.late = append(p.late, n)
	} else {
		p.early = append(p.early, n)
	}
}

// hasInvariantOperands also makes n late if any of them is.
func (o *optimizer) hasInvariantOperands(n id) bool {
	for _, arg := range o.args(n) {
		if x := &o.nodes[arg]; o.inside(arg) {
			if !x.invariant {
				return false
			}
			o.nodes[n].late = o.nodes[n].late || x.late
		}
	}
	return true
}

// isUnwritten reports whether the loop leaves alone what n reads: its state edge
// comes from outside, or no write of its class overlaps it.
func (o *optimizer) isUnwritten(n id, read *alias.Loc) bool {
	x, writers := &o.nodes[n], o.pusher.writers
	if x.reads == 0 || x.state != o.loop.theta && !o.inside(x.state) && x.reads&o.loop.summary.writes == 0 {
		return true
	}
	return len(writers) <= maxWriters && !slices.ContainsFunc(writers, func(w alias.Loc) bool { return w.MayOverlap(read) })
}

// isWorthPushing reports whether n's result deserves a register, and if so takes one.
func (o *optimizer) isWorthPushing(n id) bool {
	x, room := &o.nodes[n], &o.pusher.room
	if x.Type == ssa.Void {
		return true
	}
	price := cost(&x.Inst)
	if root, _ := o.split(n); price == free || root != n && o.nodes[root].Op == ssa.SlotAddr {
		return false
	}
	after := *room
	after[registerClass(x.Type)]--
	for _, arg := range o.args(n) {
		if y := &o.nodes[arg]; y.count == 1 && y.Op != ssa.Const && cost(&y.Inst) != free {
			after[registerClass(y.Type)]++
		}
	}
	left, onSpine := after[registerClass(x.Type)], o.regions[x.region].spineOf == o.loop.theta
	if !onSpine && (price != expensive || left < 0) && !o.env.Force {
		return false
	}
	if left < 0 && left < room[registerClass(x.Type)] && price != expensive {
		o.note(n, false, "left %s in its loop, which is %s short", x.Op, pass.Count(int(-left), "register", "registers"))
		return false
	}
	for _, arg := range o.args(n) {
		o.nodes[arg].count--
	}
	*room = after
	return true
}

// applyPush carries out the early or the late part of the plan. It returns the stores that must follow the loop.
func (o *optimizer) applyPush(r regionID, t id, nodes []id, late bool) (sunk []id) {
	for _, n := range nodes {
		o.gain(n, "pushed %s out of a loop of %d nodes", o.nodes[n].Op, o.loop.summary.size)
		if late && o.nodes[n].Op == ssa.TrapIf {
			o.nodes[n].region = nowhere
		} else {
			o.hoist(r, n)
		}
	}
	moved := len(nodes) > 0
	for _, c := range o.pusher.cells {
		if c.late == late {
			o.summarize(o.arm(t, 0))
			sunk, moved = o.promote(sunk, r, t, c), true
		}
	}
	if moved {
		o.summarize(o.arm(t, 0))
	}
	return sunk
}

// hoist appends to r the invariant node n, after those of its operands that are still in the loop.
func (o *optimizer) hoist(r regionID, n id) {
	for o.stack = append(o.stack, n); len(o.stack) > 0; {
		n := o.stack[len(o.stack)-1]
		if i := slices.IndexFunc(o.args(n), o.inside); i >= 0 {
			o.stack = append(o.stack, o.arg(n, i))
			continue
		}
		scratch.Pop(&o.stack)
		if o.inside(n) {
			o.nodes[o.place(r, n)].image = 0
		}
	}
}
