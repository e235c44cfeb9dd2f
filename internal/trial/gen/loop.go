package gen

import (
	"strings"

	"github.com/sinter/sinter/internal/ssa"
)

// counter is a variable that changes with each trip round a loop, and can address memory.
type counter struct {
	variable     // an integer, or a pointer that walks
	most     int // the integer's greatest value
	base     variable
}

func (g *generator) element(c counter) {
	if c.typ == pointer {
		g.get(c.variable)
		return
	}
	shift := g.Below(5)
	for c.most<<shift > maxIndex {
		shift--
	}
	if g.OneIn(3) {
		g.pointerValue(0)
	} else {
		g.get(c.base)
	}
	g.get(c.variable)
	g.addIndex(c.typ, shift)
}

// loop writes a counted loop. It is tested at the top, at the bottom or at both.
func (g *generator) loop() {
	trips := min(pick(&g.Random, 1, 3, 3, 4, 7, 7, 15, 31), g.maxRepeats/g.repeats)
	if trips < 1 || g.cost > g.maxCost {
		return
	}
	outer, atTop := g.counters, g.OneIn(3)
	g.pointerValue(0)
	base := g.keep(pointer)
	i := g.count(trips, base)
	stride := min(1<<g.Below(5), maxIndex/(trips+1))
	var walker, twin variable
	if g.OneIn(2) {
		g.get(base)
		walker = g.keep(pointer)
		g.counters = append(g.counters, counter{variable: walker})
	}
	if g.OneIn(3) {
		g.get(i.variable)
		g.with(i.typ, "add", g.Below(2))
		twin = g.keep(i.typ)
		g.introduce(twin, false)
	}
	g.introduce(i.variable, false)
	g.repeats *= trips
	g.within(func(end label) {
		if !atTop && !(i.runs && g.OneIn(2)) {
			g.test(i, false)
			g.jumpIf(end)
		}
		top := g.open(true)
		if atTop {
			g.test(i, false)
			g.jumpIf(end)
		}
		g.within(func(label) { g.sequence() })
		if walker.typ != ssa.Void {
			g.add(walker, stride)
		}
		if twin.typ != ssa.Void {
			g.add(twin, i.step)
		}
		if g.add(i.variable, i.step); atTop {
			g.jump(top)
		} else {
			g.test(i, true)
			g.jumpIf(top)
		}
		g.close(top)
	})
	g.repeats /= trips
	g.counters = outer
	if g.OneIn(3) {
		g.get(i.variable)
		g.receive(i.typ)
	}
}

// induction is the variable that ends a loop.
type induction struct {
	variable
	step  int
	limit variable
	verb  string // compares the two, to say whether the loop goes on
	runs  bool   // it is safe to make the first trip without a test
}

var (
	negations = map[string]string{
		"ne": "eq", "lt_s": "ge_s", "lt_u": "ge_u", "le_s": "gt_s", "le_u": "gt_u", "gt_s": "le_s", "gt_u": "le_u",
	}
	mirror = strings.NewReplacer("l", "g", "g", "l")
)

// test pushes whether a loop goes on, or else whether it ends.
func (g *generator) test(i induction, goesOn bool) {
	x, y, verb, negated := i.variable, i.limit, i.verb, !goesOn && !g.OneIn(4)
	if negated {
		verb = negations[verb]
	}
	if g.OneIn(3) {
		x, y, verb = y, x, mirror.Replace(verb)
	}
	g.get(x)
	g.get(y)
	if g.do(i.typ, verb); !goesOn && !negated {
		g.with(ssa.I32, "eq", 0)
	}
}

// count sets up the counter for at most so many trips.
func (g *generator) count(trips int, base variable) induction {
	t := pick(&g.Random, ssa.I32, ssa.I32, ssa.I64)
	i := induction{step: pick(&g.Random, 1, 1, 1, 2, 3, 4, -1, -1, -4), runs: g.OneIn(2)}
	stride, verbs := max(i.step, -i.step), []string{"ne"}
	if i.runs {
		g.number(t, trips*stride)
	} else {
		if g.OneIn(4) {
			g.number(ssa.I32, trips)
			g.masked(trips)
			g.do(ssa.I32, "sub")
		} else {
			g.masked(trips)
		}
		if t == ssa.I64 {
			g.do(t, "extend_u")
		}
		if stride > 1 {
			g.with(t, "mul", stride)
		}
	}
	span := g.keep(t)
	low, isSmall := pick(&g.Random, 0, 0, 1, 5), !g.OneIn(4)
	if isSmall {
		g.number(t, low)
	} else {
		g.atom(t) // the counter may wrap round
	}
	i.variable = g.keep(t)
	g.get(i.variable)
	g.get(span)
	g.do(t, "add")
	i.limit = g.keep(t)
	switch {
	case i.step < 0:
		i.variable, i.limit, verbs = i.limit, i.variable, append(verbs, "gt_s", "gt_u")
	default:
		verbs = append(verbs, "lt_s", "lt_u", "le_s", "le_u")
	}
	if isSmall || g.isLinear() && g.risk() {
		g.counters = append(g.counters, counter{i.variable, low + (trips+1)*stride, base})
	}
	switch {
	case isSmall:
	case g.OneIn(2) || stride > 1:
		verbs = verbs[:1]
	default:
		verbs = verbs[:3]
	}
	i.verb = pick(&g.Random, verbs...)
	return i
}

// tangle writes parts that jump to one another at will until their fuel runs out.
func (g *generator) tangle() {
	steps := min(g.Between(3, 10), g.maxRepeats/g.repeats)
	if steps < 2 || g.cost > g.maxCost {
		return
	}
	g.number(ssa.I32, steps)
	fuel, n := g.keep(ssa.I32), g.Between(2, 5)
	g.repeats *= steps
	g.within(func(end label) {
		g.masked(pick(&g.Random, 0, 1, n-1))
		parts := g.openTangle(n)
		for _, part := range parts {
			g.beginPart(part)
			g.add(fuel, -1)
			g.get(fuel)
			g.with(ssa.I32, "lt_s", 0)
			g.jumpIf(end)
			g.sequence()
			for range g.Below(3) {
				g.condition(0)
				g.jumpIf(pick(&g.Random, parts...))
			}
			if g.OneIn(2) {
				g.jump(pick(&g.Random, parts...))
			}
		}
		g.closeTangle(parts)
	})
	g.repeats /= steps
}

// records writes a loop over the fields of records that lie a variable distance apart.
func (g *generator) records() {
	const fields = 8
	trips := min(g.Between(2, 12), g.maxRepeats/g.repeats)
	if !g.isLinear() || trips < 2 || g.cost > g.maxCost {
		g.burst()
		return
	}
	g.cost += g.repeats * trips * fields
	g.number(ssa.I32, 0)
	g.parameter()
	g.do(ssa.I32, pick(&g.Random, "or", "sub"))
	stride := g.keep(ssa.I32)
	g.parameter()
	record := g.keep(pointer)
	g.number(ssa.I32, trips)
	left := g.keep(ssa.I32)

	top := g.open(true)
	if g.get(record); g.OneIn(2) {
		g.parameter()
		g.do(ssa.I32, "add")
	}
	base, lowest, first, step := g.keep(pointer), pick(&g.Random, 0, -8), g.Below(fields), pick(&g.Random, 1, 3, 5, 7)
	for i := range fields {
		g.get(base)
		g.with(ssa.I32, "add", lowest+4*((first+i*step)%fields))
		g.touch(0)
	}
	g.get(record)
	g.get(stride)
	g.do(ssa.I32, "add")
	g.set(record)
	g.add(left, -1)
	g.get(left)
	g.with(ssa.I32, "gt_s", 0)
	g.jumpIf(top)
	g.close(top)
}
