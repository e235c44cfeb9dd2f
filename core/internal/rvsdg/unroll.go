package rvsdg

import (
	"math"
	"slices"

	"github.com/sinter/sinter/core/internal/alias"
	"github.com/sinter/sinter/internal/ssa"
)

const (
	// maxUnrolled is the most nodes that the copies of a body may add up to.
	maxUnrolled = 100
	// maxVersioned is the size of the largest loop that gets a fast version at all.
	maxVersioned = 200
	// maxStep keeps all arithmetic on steps far from overflow.
	maxStep = 1 << 20
	// maxAnchors is the most addresses that later ones are compared with.
	maxAnchors = 32
	// finished is the selector with which a fast loop hands over to the original.
	finished = math.MaxInt32 - 1
)

// unrolling is the state of the copy that unroll is making. The count of each
// affine node is then its value in the first of the iterations.
type unrolling struct {
	active    bool
	iteration int64
	anchors   []anchor
}

// plan says how to unroll a loop.
type plan struct {
	counter test
	checks  []test // others that guards can stand in for
	factor  int64
	saved   int // nodes in every factor iterations
}

// unroll puts a fast version ahead of a counted innermost loop.
//
// The distance from the counter to its limit says how many iterations are sure
// to be followed by another. The fast loop runs as many of those as it can, a
// few at a time, with one test and one update of each counter. It leaves out
// the checks that hold for both the first and the last, and addresses memory by
// offsets. The original loop does the rest, or all if a guard fails.
func (o *optimizer) unroll(r regionID, t id) {
	p, ok := o.planUnrolling(t)
	if !ok {
		o.place(r, t)
		return
	}
	s, pos, first := *o.structure(t), o.nodes[t].pos, o.firstValues(t)
	o.gain(t, "unrolled a loop of %d nodes by %d, which saves %d of them and %d checks", o.loop.summary.size, p.factor, p.saved, len(p.checks))

	// The state that flows through is a selector, the variables and the outputs.
	state := func(selector id, variables, outputs []id) []id {
		return slices.Concat([]id{selector}, variables, outputs)
	}
	done, noOutputs := o.label(finished), o.undefs(s.outputs)
	guards, inner, end := o.guardUnrolled(r, &p, first)

	fast := o.newTheta(inner, pos, s.low)
	variables := o.newVariables(fast, first)
	o.evaluate(o.arm(fast, 0), variables)
	for _, n := range slices.Concat(o.loop.nodes, s.variables) {
		o.nodes[n].count = int32(o.imageOf(n))
	}
	for _, c := range append(p.checks, p.counter) {
		if o.nodes[c.node].decided = 1; c.isExit {
			o.nodes[c.node].decided += int8(o.structure(c.node).stay)
		}
	}
	sideExits := false
	leave := func() []id {
		sideExits = true
		return state(o.imageOf(o.arg(t, 0)), o.undefs(variables), o.images(s.outputs, 0))
	}
	var run func(r regionID, values []id) []id
	run = func(r regionID, values []id) []id {
		o.unrolling.iteration++
		for i, v := range s.variables {
			if x := &o.nodes[v]; x.affine {
				values[i] = o.plus(r, pos, variables[i], x.step*o.unrolling.iteration)
			}
		}
		if o.unrolling.iteration < p.factor {
			return o.iterate(r, t, values, leave, run)
		}
		root, _ := o.split(p.counter.x)
		reached := o.plus(r, pos, id(o.nodes[root].count), p.counter.step*p.factor)
		test := o.newBranch(r, 0, o.nodes[p.counter.node].pos, o.binary(r, ssa.Ne, pos, reached, end))
		return state(o.port(test, o.label(s.low), done), values, noOutputs)
	}
	o.unrolling.active, o.unrolling.iteration = true, -1
	results := run(o.arm(fast, 0), slices.Clone(variables))
	o.unrolling.active = false
	o.foldOffsets(o.arm(fast, 0), true)
	results = o.finishTheta(fast, results[0], results[1:1+len(variables)], results)
	for _, guard := range slices.Backward(guards) {
		results = o.ports(guard, results, state(done, first, noOutputs))
	}

	for _, c := range append(p.checks, p.counter) {
		o.nodes[c.node].decided = 0
	}
	next, outputs := results[1:1+len(variables)], results[1+len(variables):]
	if !sideExits {
		o.supersede(t, o.copyTheta(r, t, next))
		return
	}
	rest := o.newDispatch(r, pos, results[0], finished, finished+1)
	o.supersede(t, o.ports(rest, o.copyTheta(o.arm(rest, 0), t, next), outputs))
}

func (o *optimizer) planUnrolling(t id) (p plan, ok bool) {
	if sum := o.regions[o.arm(t, 0)].summary; sum.loops || sum.writes&classesOf(alias.Structure) != 0 {
		return p, false
	}
	l := o.analyze(t)
	size := l.summary.size
	for _, c := range l.tests {
		if c.isExit && c.counts() && -maxStep <= c.step && c.step <= maxStep {
			p.counter, ok = c, true
		}
	}
	if !ok {
		o.note(t, false, "did not unroll a loop of %d nodes: no exit counts its iterations", size)
		return p, false
	}
	for _, c := range l.tests {
		if c.node != p.counter.node && c.op != ssa.Eq && c.op != ssa.Ne && abs(c.step) == abs(p.counter.step) && o.nodes[c.x].Type == o.nodes[p.counter.x].Type {
			p.checks = append(p.checks, c)
		}
	}
	// Every copy does without the checks and the additions that fold. All but
	// one do without the test, and the arithmetic on counters as well.
	each, shared := 2*len(p.checks)+o.foldOffsets(o.arm(t, 0), false), 2+o.sharedWork(t)
	for p.factor = 4; p.factor > 1 && int(p.factor)*size > maxUnrolled; {
		p.factor /= 2
	}
	trips, known := o.knownTrips(&p.counter)
	for known && p.factor > 1 && trips < 4*uint64(p.factor) {
		p.factor /= 2
	}
	factor := int(p.factor)
	p.saved = factor*each + (factor-1)*shared
	switch {
	case known && trips < 4:
		o.note(t, false, "did not unroll a loop of %d nodes: it repeats %d times", size, trips)
	case size > maxVersioned || p.saved*100 < minSaving*factor*size && !(o.env.Force && p.saved > 0):
		o.note(t, false, "did not unroll a loop of %d nodes by %d: that saves only %d", size, factor, p.saved)
	case !o.afford(factor * size):
		o.note(t, false, "did not unroll a loop of %d nodes by %d: the nest may grow by only %d", size, factor, o.growth)
	default:
		return p, true
	}
	return p, false
}

// minSaving is the percentage of a loop's nodes that unrolling must save.
const minSaving = 15

func abs(n int64) int64 { return max(n, -n) }

// sharedWork counts the affine nodes that later copies do without: all but
// those that something other than a forward-moving access needs in a register.
func (o *optimizer) sharedWork(t id) (n int) {
	for _, m := range o.loop.nodes {
		o.nodes[m].count = 0
	}
	for _, v := range o.structure(t).variables {
		o.nodes[v].count = 0
	}
	for _, m := range o.loop.nodes {
		x := &o.nodes[m]
		if x.affine {
			if x.step != 0 && cost(&x.Inst) != free {
				n++
			}
			continue
		}
		if x.kind != simple || x.Op.IsCompare() {
			continue
		}
		for i, arg := range o.args(m) {
			y := &o.nodes[arg]
			isAddress := i == 0 && (x.Op.IsLoad() || x.Op.IsStore()) && (y.step > 0 || x.Aux == ssa.Raw)
			if o.inside(arg) && y.affine && y.step != 0 && !isAddress && y.count == 0 {
				y.count = 1
				n--
			}
		}
	}
	return n
}

// knownTrips returns how often a counter that starts and ends at constants lets the loop repeat.
func (o *optimizer) knownTrips(c *test) (uint64, bool) {
	root, addend := o.split(c.x)
	if o.nodes[root].kind != variable {
		return 0, false
	}
	limit := c.limit
	if limit == 0 {
		limit = o.constant(o.nodes[root].Type, 0)
	}
	d, ok := o.distance(o.arg(root, 0), limit)
	return uint64(max(0, (d-addend)/c.step)), ok && (d-addend)/c.step >= 0
}

// guardUnrolled appends the nested gammas that decide whether the fast loop
// runs. It returns them, the region for that loop, and the value at which the
// counter, less its constant addends, ends it.
func (o *optimizer) guardUnrolled(r regionID, p *plan, first []id) (guards []id, inner regionID, end id) {
	c := &p.counter
	pos, typ := o.nodes[c.node].pos, o.nodes[c.x].Type
	require := func(op ssa.Op, x, y id) {
		flags := likely(0)
		if len(guards) == 0 {
			flags = 0
		}
		guards = append(guards, o.newBranch(r, flags, pos, o.binary(r, op, pos, x, y)))
		r = o.arm(guards[len(guards)-1], 0)
	}
	limitOf := func(c *test) id {
		if c.limit == 0 {
			return o.constant(typ, 0)
		}
		return o.imageOf(c.limit)
	}
	advance := func(x, by id, step int64) id {
		if step < 0 {
			return o.binary(r, ssa.Sub, pos, x, by)
		}
		return o.binary(r, ssa.Add, pos, x, by)
	}
	o.evaluate(r, first)
	from, to := o.imageOf(c.x), limitOf(c)
	if c.step < 0 {
		from, to = to, from
	}
	stride := abs(c.step) * p.factor
	distance := o.binary(r, ssa.Sub, pos, to, from)
	require(ssa.GeU, distance, o.constant(typ, stride))
	if c.op != ssa.Ne {
		require(c.op, o.imageOf(c.x), limitOf(c))
	}
	var covered id
	if stride&(stride-1) == 0 {
		covered = o.binary(r, ssa.And, pos, distance, o.constant(typ, -stride))
	} else {
		rest := o.emit(r, ssa.Inst{Op: ssa.RemU, Type: typ, Flags: ssa.Safe}, pos, distance, o.constant(typ, stride))
		covered = o.binary(r, ssa.Sub, pos, distance, rest)
	}
	for i := range p.checks {
		check := &p.checks[i]
		x := o.imageOf(check.x)
		last := advance(x, o.plus(r, pos, covered, -abs(c.step)), check.step)
		ordered := ssa.LeU
		if ssa.LtS <= check.op && check.op <= ssa.GeS {
			ordered = ssa.LeS
		}
		if check.step < 0 {
			ordered = ordered.Swapped()
		}
		// If the values do not wrap, the one nearest to the limit decides for all.
		require(ordered, x, last)
		if check.counts() {
			x = last
		}
		require(check.op, x, limitOf(check))
	}
	for _, memory := range o.unboundedMemories() {
		require(ssa.LtU, o.emit(r, ssa.Inst{Op: ssa.MemorySize, Type: ssa.I32, Aux: memory}, pos), o.constant(ssa.I32, maxPages))
	}
	root, _ := o.split(c.x)
	return guards, r, advance(o.imageOf(root), covered, c.step)
}

// maxPages is the size of a 32-bit memory that leaves no page of its address space unused.
const maxPages = 1 << 16

// unboundedMemories lists the 32-bit memories that the analysed loop accesses and that may have maxPages.
func (o *optimizer) unboundedMemories() (memories []uint32) {
	for _, n := range o.loop.nodes {
		x := &o.nodes[n]
		if !o.isNarrowAccess(x) || slices.Contains(memories, x.Aux) {
			continue
		}
		if m := &o.f.Module.Memories[x.Aux]; !m.HasMax || m.Max >= maxPages {
			memories = append(memories, x.Aux)
		}
	}
	return memories
}

func (o *optimizer) isNarrowAccess(x *node) bool {
	return (x.Op.IsLoad() || x.Op.IsStore()) && x.Aux != ssa.Raw && o.f.Module.Memories[x.Aux].Address == ssa.I32
}

// anchor is an address at which a memory has been accessed without a trap.
type anchor struct {
	address, root id
	addend        int64
	memory        uint32
}

// foldOffsets counts, and may rewrite, the accesses that can name an earlier
// one's address and a larger offset. While a memory has less than maxPages,
// adding less than a page to a valid address cannot wrap.
func (o *optimizer) foldOffsets(r regionID, rewrite bool) (folded int) {
	u := &o.unrolling
	outer := len(u.anchors)
	for _, n := range o.regions[r].nodes {
		x := &o.nodes[n]
		if x.kind == gamma {
			for arm := o.structure(n).first; arm < o.structure(n).end; arm++ {
				folded += o.foldOffsets(arm, rewrite)
			}
		}
		if !o.isNarrowAccess(x) || x.Imm >= 1<<30 {
			continue
		}
		address := o.arg(n, 0)
		root, addend := o.split(address)
		i := slices.IndexFunc(u.anchors, func(a anchor) bool {
			return a.root == root && a.memory == x.Aux && uint64(addend-a.addend) < ssa.PageSize
		})
		switch {
		case i < 0 && len(u.anchors) < maxAnchors:
			u.anchors = append(u.anchors, anchor{address, root, addend, x.Aux})
		case i >= 0 && u.anchors[i].addend != addend:
			if folded++; rewrite {
				o.setArg(n, 0, u.anchors[i].address)
				x.Imm += addend - u.anchors[i].addend
			}
		}
	}
	u.anchors = u.anchors[:outer]
	return folded
}
