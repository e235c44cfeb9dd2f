package rvsdg

import (
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// everywhere, as a node's count, says that its uses are not all in one arm.
const everywhere = -1

// pullIn moves a pure node that only one arm of a branch uses into that arm,
// but never into a loop. It walks backward, and keeps in each node's count the
// child of its region that has all the uses seen so far.
func (o *optimizer) pullIn() {
	for i := range o.nodes {
		o.nodes[i].count = 0
	}
	for _, e := range o.results.exits {
		for _, arg := range e.args {
			o.noteUse(o.resolve(arg))
		}
	}
	for _, x := range o.exports {
		o.noteUse(o.resolve(x.value))
	}
	o.pullRegion(top, 0)
	o.summarize(top)
}

func (o *optimizer) noteUse(n id) {
	x := &o.nodes[n]
	if arm := int32(o.regions[x.region].active); arm != 0 && (x.count == 0 || x.count == arm) {
		x.count = arm
	} else {
		x.count = everywhere
	}
}

// pullRegion handles r, which is directly or through gammas in the theta loop.
func (o *optimizer) pullRegion(r regionID, loop id) {
	for _, n := range slices.Backward(o.regions[r].nodes) {
		x := &o.nodes[n]
		switch {
		case x.kind == theta:
			o.pullTheta(r, n)
			continue
		case x.kind == gamma:
			s := o.structure(n)
			for arm := s.first; arm < s.end; arm++ {
				o.regions[r].active = arm
				for _, p := range s.outputs {
					o.noteUse(o.arg(p, int(arm-s.first)))
				}
				o.pullRegion(arm, loop)
			}
			o.regions[r].active = nowhere
		case x.count > 0 && x.IsPure() && o.isWorthPulling(n, regionID(x.count), loop):
			arm := regionID(x.count)
			o.regions[r].active = arm
			o.place(arm, n)
			o.insert(arm, 0)
			if cost(&x.Inst) == expensive {
				o.gain(n, "pulled %s into the one arm that uses it", x.Op)
			}
		}
		for _, arg := range o.args(n) {
			o.noteUse(arg)
		}
		o.regions[r].active = nowhere
	}
}

func (o *optimizer) pullTheta(r regionID, t id) {
	s := o.structure(t)
	o.findSpine(t)
	o.noteUse(o.arg(t, 0))
	for _, ports := range [2][]id{s.variables, s.outputs} {
		for _, p := range ports {
			for _, arg := range o.args(p) {
				o.noteUse(arg)
			}
		}
	}
	o.pullRegion(s.first, t)
}

// isWorthPulling refuses an arm that runs nearly as often, and one that would cost a jump or a register.
func (o *optimizer) isWorthPulling(n id, arm regionID, loop id) bool {
	to := &o.regions[arm]
	if o.nodes[to.owner].Op == ssa.Invalid || loop != 0 && to.spineOf == loop || o.work < 0 {
		return false
	}
	if cost(&o.nodes[n].Inst) == expensive {
		return true
	}
	variable := 0
	for _, arg := range o.args(n) {
		if o.nodes[arg].Op != ssa.Const {
			variable++
		}
	}
	return len(to.nodes) > 0 && variable <= 1
}
