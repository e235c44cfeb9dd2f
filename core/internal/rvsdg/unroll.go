package rvsdg

import (
	"math"
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// finished is the selector with which a fast loop hands over to the original.
const finished = math.MaxInt32 - 1

// unrolling is the state of the copy that unroll is making. The count of each
// affine node is then its value in the first of the iterations.
type unrolling struct {
	plan      *plan // nil at other times
	iteration int64
}

// unroll puts a fast version ahead of a counted innermost loop.
//
// The distance from the counter to its limit says how many iterations are sure
// to run. The fast loop runs as many of those as it can, a few at a time, with
// one test and one update of each counter. It leaves out the checks that hold
// for both the first and the last, and reaches each stream through one address.
// The original loop does the rest, or all if a guard fails.
func (o *optimizer) unroll(r regionID, t id) {
	p := o.planUnrolling(t)
	if p == nil {
		o.place(r, t)
		return
	}
	o.gain(t, "unrolled a loop of %d nodes by %d, saving %d; guards cover %d checks and %d streams of addresses",
		o.loop.summary.size, p.factor, p.saved, len(p.checks), len(p.streams))
	s, first := *o.structure(t), o.firstValues(t)
	guards, inner, end := o.guardUnrolled(r, p, first)
	results := o.fastLoop(inner, t, p, first, end)
	for _, guard := range slices.Backward(guards) {
		results = o.ports(guard, results, o.handOver(t, first))
	}
	next, outputs := results[1:1+len(s.variables)], results[1+len(s.variables):]
	rest := o.newDispatch(r, o.nodes[t].pos, results[0], finished, finished+1)
	o.supersede(t, o.ports(rest, o.copyTheta(o.arm(rest, 0), t, next), outputs))
}

// What flows out of a fast loop is a selector, then t's variables, then its
// outputs. handOver lists them for going on with t, and leave for being done with it.
func (o *optimizer) handOver(t id, variables []id) []id {
	return slices.Concat([]id{o.label(finished)}, variables, o.undefs(o.structure(t).outputs))
}

func (o *optimizer) leave(t id) []id {
	s := o.structure(t)
	return slices.Concat([]id{o.imageOf(o.arg(t, 0))}, o.undefs(s.variables), o.images(s.outputs, 0))
}

// fastLoop appends the loop that runs until the counter, less its constant addends, is end.
func (o *optimizer) fastLoop(r regionID, t id, p *plan, first []id, end id) []id {
	old, pos := o.structure(t).variables, o.nodes[t].pos
	fast := o.newTheta(r, pos, o.structure(t).low)
	body, variables := o.arm(fast, 0), o.newVariables(fast, first)
	o.evaluate(body, variables)
	for _, n := range slices.Concat(o.loop.nodes, old) {
		o.nodes[n].count = int32(o.imageOf(n))
	}
	for i := range p.streams {
		s := &p.streams[i]
		s.low += min(0, s.step*(p.factor-1))
		s.base = o.plus(body, pos, o.imageOf(s.root), s.low)
	}
	var run func(r regionID, values []id) []id
	run = func(r regionID, values []id) []id {
		o.unrolling.iteration++
		for i, v := range old {
			if x := &o.nodes[v]; x.affine {
				values[i] = o.plus(r, pos, variables[i], x.step*o.unrolling.iteration)
			}
		}
		if o.unrolling.iteration < p.factor {
			return o.iterate(r, t, values, func() []id { return o.leave(t) }, run)
		}
		return o.endTrip(r, t, p, values, end)
	}
	o.decideTests(p, 1)
	o.unrolling = unrolling{p, -1}
	results := run(body, slices.Clone(variables))
	o.unrolling.plan = nil
	o.decideTests(p, 0)
	return o.finishTheta(fast, results[0], results[1:1+len(old)], results)
}

// decideTests makes copies pass the tests that the guards cover, or with on = 0 ends that.
func (o *optimizer) decideTests(p *plan, on int8) {
	for _, c := range append(p.checks, p.counter) {
		if o.nodes[c.node].decided = on; c.isExit {
			o.nodes[c.node].decided += on * int8(o.structure(c.node).stay)
		}
	}
}

// endTrip appends the fast loop's test. If that loop may run the very last
// iteration, it then makes the test that that iteration left out.
func (o *optimizer) endTrip(r regionID, t id, p *plan, next []id, end id) []id {
	c := &p.counter
	root, addend := o.split(c.x)
	pos := o.nodes[c.node].pos
	reached := o.plus(r, pos, id(o.nodes[root].count), c.step*p.factor)
	test := o.newBranch(r, 0, pos, o.binary(r, ssa.Ne, pos, reached, end))
	repeating, ending := o.handOver(t, next), o.handOver(t, next)
	repeating[0] = o.label(o.structure(t).low)
	if p.finishes {
		r = o.arm(test, 1)
		more := o.newBranch(r, 0, pos, o.binary(r, c.op, pos, o.plus(r, pos, reached, addend-c.step), o.limitOf(c)))
		exit := *o.structure(c.node)
		o.bind(exit.outputs, o.images(exit.outputs, 1-exit.stay))
		ending = o.ports(more, ending, o.leave(t))
	}
	return o.ports(test, repeating, ending)
}

// limitOf returns the latest copy of a test's limit.
func (o *optimizer) limitOf(c *test) id {
	if c.limit == 0 {
		return o.constant(o.nodes[c.x].Type, 0)
	}
	return o.imageOf(c.limit)
}

// copyUnrolled copies an instruction into the current iteration of a fast loop.
func (o *optimizer) copyUnrolled(r regionID, n id) {
	x, u := o.nodes[n], &o.unrolling
	if x.affine && x.step != 0 {
		v := o.plus(r, x.pos, id(x.count), x.step*u.iteration)
		o.nodes[n].image = v
		return
	}
	c := o.copySimple(r, n)
	if root, addend, ok := o.streamAddress(n); ok {
		if s := u.plan.stream(root); s != nil {
			o.setArg(c, 0, s.base)
			o.nodes[c].Imm += addend + s.step*u.iteration - s.low
		}
	}
}

// guarder appends nested gammas, each of which goes on if a condition holds.
type guarder struct {
	*optimizer
	r      regionID
	pos    ssa.Pos
	guards []id
}

func (g *guarder) do(op ssa.Op, x, y id) id { return g.binary(g.r, op, g.pos, x, y) }

func (g *guarder) doInt(op ssa.Op, x id, n int64) id {
	t := g.nodes[x].Type
	if op == ssa.DivU || op == ssa.RemU {
		return g.emit(g.r, ssa.Inst{Op: op, Type: t, Flags: ssa.Safe}, g.pos, x, g.constant(t, n))
	}
	return g.do(op, x, g.constant(t, n))
}

func (g *guarder) require(cond id) {
	flags := ssa.LikelyFirst
	if len(g.guards) == 0 {
		flags = 0 // a loop may well be too short
	}
	n := g.newBranch(g.r, flags, g.pos, cond)
	g.r, g.guards = g.arm(n, 0), append(g.guards, n)
}

// advance moves x by a distance, in the direction of a step.
func (g *guarder) advance(x, by id, step int64) id {
	if step < 0 {
		return g.do(ssa.Sub, x, by)
	}
	return g.do(ssa.Add, x, by)
}

// guardUnrolled appends the gammas that decide whether the fast loop runs. It
// returns them, the region for that loop, and the end for its counter.
func (o *optimizer) guardUnrolled(r regionID, p *plan, first []id) (guards []id, inner regionID, end id) {
	c := &p.counter
	g := guarder{optimizer: o, r: r, pos: o.nodes[c.node].pos}
	o.evaluate(r, first)
	from, to := o.imageOf(c.x), o.limitOf(c)
	if c.step < 0 {
		from, to = to, from
	}
	// Each whole step within the distance is an iteration that the fast loop may run.
	step, extra := abs(c.step), int64(0)
	if p.finishes {
		extra += step
	}
	if c.isInclusive() {
		extra += step
	}
	stride, distance := step*p.factor, o.plus(r, g.pos, g.do(ssa.Sub, to, from), extra)
	if len(p.streams) == 0 {
		g.require(g.doInt(ssa.GeU, distance, stride))
	} else {
		g.require(g.doInt(ssa.LtU, o.plus(r, g.pos, distance, -stride), min(p.maxIterations()*step, maxTravel)))
	}
	if c.op != ssa.Ne {
		g.require(g.do(c.op, o.imageOf(c.x), o.limitOf(c)))
	}
	covered := g.do(ssa.Sub, distance, g.doInt(ssa.RemU, distance, stride))
	if stride&(stride-1) == 0 {
		covered = g.doInt(ssa.And, distance, -stride)
	}
	toLast := o.plus(g.r, g.pos, covered, -step)
	for i := range p.checks {
		g.guardCheck(&p.checks[i], toLast)
	}
	g.guardStreams(p.streams, g.doInt(ssa.DivU, toLast, step))
	root, _ := o.split(c.x)
	return g.guards, g.r, g.advance(o.imageOf(root), covered, c.step)
}

// guardCheck requires that a check holds while its value moves a distance. If
// the value does not wrap, the one nearest to the limit decides for all.
func (g *guarder) guardCheck(check *test, distance id) {
	x := g.imageOf(check.x)
	last := g.advance(x, distance, check.step)
	ordered := ssa.LeU
	if ssa.LtS <= check.op && check.op <= ssa.GeS {
		ordered = ssa.LeS
	}
	if check.step < 0 {
		ordered = ordered.Swapped()
	}
	if g.require(g.do(ordered, x, last)); check.counts() {
		x = last
	}
	g.require(g.do(check.op, x, g.limitOf(check)))
}

// guardStreams requires that the lowest address of each stream, within the given
// number of further iterations, is below 2^31. No address in it can then wrap.
func (g *guarder) guardStreams(streams []stream, further id) {
	if len(streams) == 0 {
		return
	}
	if g.nodes[further].Type == ssa.I64 {
		further = g.emit(g.r, ssa.Inst{Op: ssa.Wrap, Type: ssa.I32}, g.pos, further)
	}
	all := g.constant(ssa.I32, 0)
	for _, s := range streams {
		lowest := g.plus(g.r, g.pos, g.imageOf(s.root), s.low)
		if s.step < 0 {
			lowest = g.do(ssa.Sub, lowest, g.doInt(ssa.Mul, further, -s.step))
		}
		all = g.do(ssa.Or, lowest, all)
	}
	g.require(g.doInt(ssa.GeS, all, 0))
}
