package rvsdg

import (
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

const (
	// maxHead is the most nodes ahead of a loop's test that inversion copies.
	maxHead = 12
	// maxUnswitched is the size of the largest loop that is unswitched.
	maxUnswitched = 80
)

// invert turns a loop that tests near its top into a gamma around one that
// tests at its bottom, so that the work lies in the theta's own region:
//
//	theta { head; gamma { work } { } }   becomes   head; gamma { theta { work; head } } { }
//
// The head's results become variables of the new theta.
func (o *optimizer) invert(r regionID, t id) {
	o.findSpine(t)
	s := *o.structure(t)
	body := o.regions[s.first].nodes
	if !o.isInvertible(t, body) {
		o.place(r, t)
		return
	}
	head, test := body[:len(body)-1], body[len(body)-1]
	stay, x := o.structure(test).stay, o.nodes[test]
	carried := slices.Clone(s.variables)
	for _, n := range head {
		if o.nodes[n].Type != ssa.Void {
			carried = append(carried, n)
		}
	}
	// runHead copies the head and its test. It returns the gamma, and the values
	// of the carried nodes, and leaves the images as they are on exit.
	runHead := func(r regionID, values []id) (id, []id) {
		o.bind(s.variables, values)
		for _, n := range head {
			o.copyNode(r, n)
		}
		state := o.list(len(carried))
		for i, n := range carried {
			state[i] = o.imageOf(n)
		}
		o.bind(o.structure(test).outputs, o.images(o.structure(test).outputs, 1-stay))
		return o.newBranch(r, x.Flags, x.pos, o.imageOf(o.arg(test, 0))), state
	}
	guard, first := runHead(r, o.firstValues(t))
	var results [2][]id
	results[1-stay] = o.images(s.outputs, 0)

	inverted := o.newTheta(o.arm(guard, stay), o.nodes[t].pos, s.low)
	o.bind(carried, o.newVariables(inverted, first))
	o.nodes[test].decided = int8(1 + stay)
	o.copyNode(o.arm(inverted, 0), test)
	bottom, next := runHead(o.arm(inverted, 0), o.images(s.variables, 1))
	var selectors [2]id
	selectors[stay], selectors[1-stay] = o.label(s.low), o.imageOf(o.arg(t, 0))
	results[stay] = o.finishTheta(inverted, o.port(bottom, selectors[:]...), next, o.images(s.outputs, 0))

	o.gain(t, "inverted a loop of %d nodes, copying the %d ahead of its test", o.regions[s.first].size, len(head))
	o.supersede(t, o.ports(guard, results[0], results[1]))
}

func (o *optimizer) isInvertible(t id, body []id) bool {
	exits, sum := o.loop.exits, o.regions[o.arm(t, 0)].summary
	if len(exits) != 1 || exits[0] != body[len(body)-1] || len(body) > maxHead+1 || sum.calls && !o.env.Force {
		return false
	}
	test := exits[0]
	stay := o.structure(test).stay
	if o.nodes[o.arg(o.arg(t, 0), stay)].Op != ssa.Const || o.nodes[o.arg(t, 0)].owner != test ||
		len(o.regions[o.arm(test, 1-stay)].nodes) > 0 || len(o.regions[o.arm(test, stay)].nodes) == 0 {
		return false
	}
	return !slices.ContainsFunc(body[:len(body)-1], func(n id) bool {
		return o.nodes[n].kind != simple || o.nodes[n].Op.Has(ssa.Calls)
	}) && o.afford(len(body))
}

// unswitch moves out of an innermost loop the first branch whose condition is
// fixed, with a copy of the loop for each outcome. Other branches on the same
// condition go with it.
func (o *optimizer) unswitch(r regionID, t id) {
	if o.regions[o.arm(t, 0)].loops {
		o.place(r, t)
		return
	}
	l := o.analyze(t)
	i := slices.IndexFunc(l.nodes, func(n id) bool { return o.nodes[n].Op == ssa.Branch && o.isFixed(o.arg(n, 0)) })
	if i < 0 {
		o.place(r, t)
		return
	}
	branch, size := l.nodes[i], l.summary.size
	if size > maxUnswitched || !o.afford(size) {
		o.note(branch, false, "did not unswitch a loop of %d nodes: the limit is %d", size, min(maxUnswitched, o.growth))
		o.place(r, t)
		return
	}
	o.gain(branch, "unswitched a loop of %d nodes, with a limit of %d", size, maxUnswitched)
	first, cond := o.firstValues(t), o.arg(branch, 0)
	o.evaluate(r, first)
	outside := o.newBranch(r, o.nodes[branch].Flags, o.nodes[branch].pos, o.imageOf(cond))
	var results [2][]id
	for arm := range results {
		for _, n := range l.nodes {
			if o.nodes[n].Op == ssa.Branch && o.arg(n, 0) == cond {
				o.nodes[n].decided = int8(1 + arm)
			}
		}
		results[arm] = o.copyTheta(o.arm(outside, arm), t, first)
	}
	o.supersede(t, o.ports(outside, results[0], results[1]))
}
