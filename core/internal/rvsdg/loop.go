package rvsdg

import "github.com/sinter/sinter/internal/ssa"

// loopInfo is what is known of the theta that was analysed last.
//
// Its spine is the regions that every iteration runs which is followed by
// another. A node in it is affine if each iteration adds a constant to its value.
type loopInfo struct {
	theta   id
	summary summary
	exits   []id   // the branches on the spine with one arm that repeats, outermost first
	nodes   []id   // all in the body, in order
	tests   []test // the exits and checks that compare an affine value with a fixed one
}

// test is an exit or a TrapIf that lets the loop go on if x op limit.
type test struct {
	node     id
	op       ssa.Op
	x, limit id // limit is 0 for the constant zero
	step     int64
	isExit   bool
}

// counts reports whether the test moves towards failing, so that its distance from that can be computed.
func (t *test) counts() bool {
	switch t.op {
	case ssa.LtS, ssa.LeS, ssa.LtU, ssa.LeU:
		return t.step > 0
	case ssa.GtS, ssa.GeS, ssa.GtU, ssa.GeU:
		return t.step < 0
	}
	return t.op == ssa.Ne
}

func (t *test) isInclusive() bool {
	return t.op == ssa.LeS || t.op == ssa.LeU || t.op == ssa.GeS || t.op == ssa.GeU
}

// ends reports whether the loop is sure to stop repeating. A counter with an
// odd step takes every value in turn, and so one that fails any strict test.
func (l *loopInfo) ends() bool {
	for _, t := range l.tests {
		if t.isExit && t.step&1 != 0 && !t.isInclusive() {
			return true
		}
	}
	return false
}

// mayRepeat reports whether a selector could have the value key.
func (o *optimizer) mayRepeat(selector id, key int32) bool {
	x := &o.nodes[selector]
	o.work--
	if x.kind != output || o.work < 0 {
		return x.kind != undefined && (x.Op != ssa.Const || x.Imm == int64(key))
	}
	for _, v := range o.args(selector) {
		if o.mayRepeat(v, key) {
			return true
		}
	}
	return false
}

// findSpine follows t's selector into each gamma that has just one arm that may repeat.
func (o *optimizer) findSpine(t id) {
	key := o.structure(t).low
	o.regions[o.arm(t, 0)].spineOf, o.loop.exits = t, o.loop.exits[:0]
	for selector := o.arg(t, 0); o.nodes[selector].kind == output; {
		owner, stay := o.nodes[selector].owner, -1
		if o.nodes[owner].kind != gamma || o.regions[o.nodes[owner].region].spineOf != t {
			return
		}
		for i, v := range o.args(selector) {
			if o.mayRepeat(v, key) {
				if stay >= 0 {
					return
				}
				stay = i
			}
		}
		if stay < 0 {
			return
		}
		s := o.structure(owner)
		s.spineOf, s.stay = t, stay
		o.regions[o.arm(owner, stay)].spineOf = t
		if o.nodes[owner].Op == ssa.Branch {
			o.loop.exits = append(o.loop.exits, owner)
		}
		selector = o.arg(selector, stay)
	}
}

// onRepeat returns what n is in the iterations of t that are followed by another.
func (o *optimizer) onRepeat(t, n id) id {
	for x := &o.nodes[n]; x.kind == output && o.structure(x.owner).spineOf == t; x = &o.nodes[n] {
		n = o.arg(n, o.structure(x.owner).stay)
	}
	return n
}

// next returns the value that a variable of t has in the next iteration.
func (o *optimizer) next(t, v id) id { return o.onRepeat(t, o.arg(v, 1)) }

// inside reports whether n is defined in the loop under analysis.
func (o *optimizer) inside(n id) bool { return o.regions[o.nodes[n].region].within == o.loop.theta }

// stepOf returns what each iteration adds to n, if that is a constant.
func (o *optimizer) stepOf(n id) (int64, bool) {
	if x := &o.nodes[n]; o.inside(n) {
		return x.step, x.affine
	}
	return 0, true
}

// isFixed reports whether n is the same in every iteration, and can be computed ahead of the loop.
func (o *optimizer) isFixed(n id) bool {
	step, ok := o.stepOf(n)
	return ok && step == 0
}

// analyze fills in o.loop for a theta with one entry.
func (o *optimizer) analyze(t id) *loopInfo {
	l, s := &o.loop, o.structure(t)
	l.theta, l.summary = t, o.regions[s.first].summary
	l.nodes, l.tests = l.nodes[:0], l.tests[:0]
	o.findSpine(t)
	for _, v := range s.variables {
		root, step := o.split(o.next(t, v))
		x := &o.nodes[v]
		x.resetAnalysis()
		x.step = step
		x.affine = o.onRepeat(t, root) == v && x.Type.IsInt()
	}
	o.analyzeRegion(s.first)
	for _, n := range l.exits {
		o.addTest(n, o.structure(n).stay == 0, true)
	}
	return l
}

func (x *node) resetAnalysis() { x.affine, x.invariant, x.late = false, false, false }

func (o *optimizer) analyzeRegion(r regionID) {
	o.regions[r].within = o.loop.theta
	o.work -= len(o.regions[r].nodes)
	for _, n := range o.regions[r].nodes {
		o.loop.nodes = append(o.loop.nodes, n)
		x := &o.nodes[n]
		x.resetAnalysis()
		if x.kind == simple {
			if x.IsPure() {
				x.step, x.affine = o.affineStep(n)
			} else if x.Op == ssa.TrapIf {
				o.addTest(n, false, false)
			}
			continue
		}
		s := o.structure(n)
		for _, ports := range [2][]id{s.variables, s.outputs} {
			for _, p := range ports {
				o.nodes[p].resetAnalysis()
			}
		}
		for arm := s.first; arm < s.end; arm++ {
			o.analyzeRegion(arm)
		}
	}
}

func (o *optimizer) affineStep(n id) (int64, bool) {
	var steps [3]int64 // no pure instruction has more operands
	x, args := &o.nodes[n], o.args(n)
	for i, arg := range args {
		var ok bool
		if steps[i], ok = o.stepOf(arg); !ok {
			return 0, false
		}
	}
	if steps == [3]int64{} {
		return 0, true
	}
	factor, isConst := o.intValue(args[len(args)-1])
	switch {
	case x.Op == ssa.Add, x.Op == ssa.Wrap:
		return wrap(x.Type, steps[0]+steps[1]), true
	case x.Op == ssa.Sub:
		return wrap(x.Type, steps[0]-steps[1]), true
	case x.Op == ssa.Mul && isConst:
		return wrap(x.Type, steps[0]*factor), true
	case x.Op == ssa.Shl && isConst:
		return wrap(x.Type, steps[0]<<(factor&int64(x.Type.Bits()-1))), true
	}
	return 0, false
}

// addTest records n as a test, if it is one. The loop goes on when its condition is goesOn.
func (o *optimizer) addTest(n id, goesOn, isExit bool) {
	t := test{node: n, op: ssa.Ne, x: o.arg(n, 0), isExit: isExit}
	if cond := &o.nodes[t.x]; cond.kind == simple && cond.Op.IsCompare() {
		t.op, t.x, t.limit = cond.Op, o.arg(t.x, 0), o.arg(t.x, 1)
		if o.isFixed(t.x) {
			t.op, t.x, t.limit = t.op.Swapped(), t.limit, t.x
		}
	}
	if !goesOn {
		t.op = t.op.Negated()
	}
	if step, ok := o.stepOf(t.x); ok && step != 0 && o.isFixed(t.limit) {
		t.step = step
		o.loop.tests = append(o.loop.tests, t)
	}
}

// pressure is a number of registers of each kind: integer, then float and vector.
type pressure [2]int

// registerClass returns the place of a type in a pressure.
func registerClass(t ssa.Type) int {
	if t.IsFloat() || t == ssa.V128 {
		return 1
	}
	return 0
}

// temporaries is the allowance for values that live within one iteration.
const temporaries = 3

// headroom estimates the registers that the analysed loop leaves free. It sets
// the count of each value that the loop uses to the number of those uses.
func (o *optimizer) headroom() pressure {
	room := pressure{o.env.IntRegs - temporaries, o.env.VectorRegs - temporaries}
	if o.loop.summary.calls {
		room = pressure{o.env.IntRegs / 3, 0} // those that a call preserves
	}
	for _, v := range o.structure(o.loop.theta).variables {
		room[registerClass(o.nodes[v].Type)]--
	}
	for _, n := range o.loop.nodes {
		o.nodes[n].count = 0
		for _, arg := range o.args(n) {
			o.nodes[arg].count = 0
		}
	}
	for _, n := range o.loop.nodes {
		for _, arg := range o.args(n) {
			x := &o.nodes[arg]
			x.count++
			if x.count == 1 && !o.inside(arg) && x.Op != ssa.Const {
				room[registerClass(x.Type)]--
			}
		}
	}
	return room
}
