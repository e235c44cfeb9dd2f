package gen

import (
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

type statementKind struct {
	write  func(*generator)
	weight int
	least  int // 1 if every style has it
}

var statementKinds = []statementKind{
	{(*generator).assign, 6, 1},
	{(*generator).store, 4, 0},
	{(*generator).setGlobal, 1, 0},
	{(*generator).accumulate, 2, 0},
	{(*generator).rotate, 1, 0},
	{(*generator).bulk, 1, 0},
	{(*generator).callSomething, 2, 0},
	{(*generator).branch, 3, 0},
	{(*generator).block, 1, 0},
	{(*generator).exit, 2, 0},
	{(*generator).cases, 1, 0},
	{(*generator).loop, 3, 0},
	{(*generator).tangle, 1, 0},
	{func(g *generator) { g.ownStatement() }, 2, 0},
}

const (
	maxNesting = 4
	maxRepeats = 48
)

func (g *generator) statement() {
	g.remaining--
	if g.nesting < maxNesting {
		pick(&g.Random, g.statements...)(g)
	} else {
		g.assign()
	}
}

// sequence writes a few statements, inside another.
func (g *generator) sequence() {
	g.nesting++
	for n := pick(&g.Random, 1, 1, 2, 3, 4); n > 0; n-- {
		if g.remaining <= 0 {
			pick(&g.Random, g.assign, g.store, g.accumulate)()
			break
		}
		g.statement()
	}
	g.nesting--
}

func (g *generator) assign() {
	if len(g.assignable) == 0 {
		g.setGlobal()
		return
	}
	v := pick(&g.Random, g.assignable...)
	for i := 0; i < 3 && !slices.Contains(g.types, v.typ); i++ {
		v = pick(&g.Random, g.assignable...)
	}
	g.value(v.typ, g.maxDepth)
	g.set(v)
}

// receive takes a value off the stack, into a variable if there is one for it.
func (g *generator) receive(t ssa.Type) {
	for i := 0; i < 12 && len(g.assignable) > 0; i++ {
		if v := pick(&g.Random, g.assignable...); v.typ == t {
			g.set(v)
			return
		}
	}
	g.drop()
}

func (g *generator) store() { g.access(pick(&g.Random, g.stores...), g.between(1, g.maxDepth+1)) }

func (g *generator) setGlobal() {
	v := pick(&g.Random, g.globals...)
	g.value(v.typ, g.maxDepth)
	g.set(v)
}

// accumulate combines an integer in a variable or in memory with another value.
func (g *generator) accumulate() {
	verb := pick(&g.Random, "add", "add", "sub", "xor", "or", "and", "mul")
	v := pick(&g.Random, g.globals...)
	if len(g.assignable) > 0 && !g.oneIn(3) {
		v = pick(&g.Random, g.assignable...)
	}
	if v.typ.IsInt() && !g.oneIn(4) {
		g.get(v)
		g.value(v.typ, g.Below(g.maxDepth+1))
		g.do(v.typ, verb)
		g.set(v)
		return
	}
	t, widths := pick(&g.Random, ssa.I32, ssa.I64), pick(&g.Random, [2]string{}, [2]string{}, [2]string{"8_u", "8"}, [2]string{"16_s", "16"})
	imm := immediates{offset: g.address(t.Size())}
	p := g.keep(pointer)
	g.get(p)
	g.get(p)
	g.apply(g.find(t, "load"+widths[0]), imm)
	g.value(t, g.Below(2))
	g.do(t, verb)
	g.apply(g.find(t, "store"+widths[1]), imm)
}

// rotate passes values round among variables, which at a join takes a cycle of moves.
func (g *generator) rotate() {
	t := g.anyType()
	var ring []variable
	for _, v := range g.assignable {
		if v.typ == t && !g.oneIn(4) {
			ring = append(ring, v)
			g.get(v)
		}
	}
	for i := range ring {
		g.set(ring[(2*len(ring)-i)%len(ring)])
	}
}

// place pushes an address with room for maxBulk bytes.
func (g *generator) place() {
	offset := g.address(maxBulk)
	g.with(g.pointerType(), "add", int(offset))
}

func (g *generator) bulk() {
	isCopy := g.oneIn(2)
	if g.place(); isCopy {
		g.place()
	} else {
		g.value(ssa.I32, 0)
	}
	if g.oneIn(2) {
		g.number(g.pointerType(), pick(&g.Random, 1<<g.Below(7), g.Below(maxBulk+1)))
	} else if g.masked(pick(&g.Random, 15, 63, 79)); g.pointerType() == ssa.I64 {
		g.do(ssa.I64, "extend_u")
	}
	if isCopy {
		g.copyMemory()
	} else {
		g.fillMemory()
	}
}

func (g *generator) callSomething() {
	if index := max(g.Below(g.current), g.Below(g.current)); g.affords(index) {
		g.callAndKeep(index)
	}
}

func (g *generator) callAndKeep(index int) {
	g.callWithArguments(index)
	g.receiveResults(index)
}

func (g *generator) receiveResults(index int) {
	for _, t := range slices.Backward(g.funcs[index].Results) {
		g.receive(t)
	}
}

// recurse calls the current function, unless its depth has run out. Some arguments are passed on unchanged.
func (g *generator) recurse() {
	depth := variable{typ: ssa.I32}
	g.get(depth)
	g.ifElse(func() {
		for g.selfCalls = 0; g.selfCalls == 0 || g.selfCalls == 1 && g.oneIn(4); g.selfCalls++ {
			g.get(depth)
			g.with(ssa.I32, "sub", 1)
			for i, t := range g.funcs[g.current].Params[1:] {
				if g.oneIn(2) {
					g.get(variable{typ: t, index: i + 1})
				} else {
					g.value(t, 1)
				}
			}
			if g.call(g.current); g.oneIn(4) {
				g.leave()
			} else {
				g.receiveResults(g.current)
			}
		}
	}, nil)
}

func (g *generator) branch() {
	g.condition(g.Below(2))
	g.ifElse(g.sequence, pick(&g.Random, nil, g.sequence))
}

// within writes a block whose end any statement inside may jump to.
func (g *generator) within(inside func(end label)) {
	end := g.open(false)
	g.exits = append(g.exits, end)
	inside(end)
	g.exits = g.exits[:len(g.exits)-1]
	g.close(end)
}

func (g *generator) block() {
	g.within(func(end label) {
		for range g.between(1, 2) {
			g.condition(1)
			g.jumpIf(end)
			g.sequence()
		}
	})
}

// exit may leave a block, a loop or the function.
func (g *generator) exit() {
	switch {
	case g.risk():
		g.condition(1)
		g.ifElse(g.trap, nil)
	case len(g.exits) > 0 && g.oneIn(3):
		g.condition(1)
		g.ifElse(func() {
			g.sequence()
			g.jump(pick(&g.Random, g.exits...))
		}, nil)
	case len(g.exits) > 0:
		g.condition(1)
		g.jumpIf(pick(&g.Random, g.exits...))
	case g.oneIn(3):
		g.condition(1)
		g.ifElse(func() { g.results(false) }, nil)
	}
}

// cases writes a switch whose arms may fall through.
func (g *generator) cases() {
	g.within(func(end label) {
		var arms, table []label
		for range g.between(1, 4) {
			arms = append(arms, g.open(false))
		}
		for range pick(&g.Random, 1, 2, 3, 5, 9, 17) {
			table = append(table, pick(&g.Random, pick(&g.Random, arms...), pick(&g.Random, arms...), pick(&g.Random, g.exits...)))
		}
		if g.oneIn(4) {
			g.value(ssa.I32, 1)
		} else {
			g.masked(pick(&g.Random, 1, 3, 7, 15))
		}
		g.jumpTable(table)
		for _, arm := range slices.Backward(arms) {
			g.close(arm)
			if g.sequence(); !g.oneIn(3) {
				g.jump(end)
			}
		}
	})
}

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
	if g.oneIn(3) {
		g.pointerValue(0)
	} else {
		g.get(c.base)
	}
	g.get(c.variable)
	g.addIndex(c.typ, shift)
}

// loop writes a counted loop. It is tested at the top, at the bottom or at both.
func (g *generator) loop() {
	trips := min(pick(&g.Random, 1, 3, 3, 4, 7, 7, 15, 31), maxRepeats/g.repeats)
	if trips < 1 || g.cost > maxCost {
		return
	}
	outer, atTop := g.counters, g.oneIn(3)
	g.pointerValue(0)
	base := g.keep(pointer)
	i, step, goesOn := g.count(trips, base)
	walker, stride := variable{}, min(1<<g.Below(5), maxIndex/(trips+1))
	if g.oneIn(2) {
		g.get(base)
		walker = g.keep(pointer)
		g.counters = append(g.counters, counter{variable: walker})
	}
	g.introduce(i, false)
	g.repeats *= trips
	g.within(func(end label) {
		test := func() {
			goesOn()
			g.with(ssa.I32, "eq", 0)
			g.jumpIf(end)
		}
		if !atTop {
			test()
		}
		top := g.open(true)
		if atTop {
			test()
		}
		g.within(func(label) { g.sequence() })
		if walker.typ == pointer {
			g.get(walker)
			g.with(g.pointerType(), "add", stride)
			g.set(walker)
		}
		g.get(i)
		g.with(i.typ, "add", step)
		if g.set(i); atTop {
			g.jump(top)
		} else {
			goesOn()
			g.jumpIf(top)
		}
		g.close(top)
	})
	g.repeats /= trips
	g.counters = outer
	if g.oneIn(3) {
		g.get(i)
		g.receive(i.typ)
	}
}

// count sets up the counter for at most so many trips, and returns how to test it.
func (g *generator) count(trips int, base variable) (i variable, step int, goesOn func()) {
	t := pick(&g.Random, ssa.I32, ssa.I32, ssa.I64)
	step = pick(&g.Random, 1, 1, 1, 2, 3, 4, -1, -1, -4)
	stride, verbs := max(step, -step), []string{"ne"}
	if g.oneIn(2) {
		g.number(t, trips)
	} else if g.masked(trips); t == ssa.I64 {
		g.do(t, "extend_u")
	}
	g.with(t, "mul", stride)
	span := g.keep(t)
	low, isSmall := pick(&g.Random, 0, 0, 1, 5), !g.oneIn(4)
	if isSmall {
		g.number(t, low)
	} else {
		g.atom(t) // the counter may wrap round
	}
	i = g.keep(t)
	g.get(i)
	g.get(span)
	g.do(t, "add")
	limit := g.keep(t)
	switch {
	case step < 0:
		i, limit, verbs = limit, i, append(verbs, "gt_s", "gt_u")
	default:
		verbs = append(verbs, "lt_s", "lt_u", "le_s", "le_u")
	}
	if isSmall {
		g.counters = append(g.counters, counter{i, low + (trips+1)*stride, base})
	} else if g.oneIn(2) || stride > 1 {
		verbs = verbs[:1]
	} else {
		verbs = verbs[:3]
	}
	verb := pick(&g.Random, verbs...)
	return i, step, func() {
		g.get(i)
		g.get(limit)
		g.do(t, verb)
	}
}

// tangle writes parts that jump to one another at will until their fuel runs out.
func (g *generator) tangle() {
	steps := min(g.between(3, 10), maxRepeats/g.repeats)
	if steps < 2 || g.cost > maxCost {
		return
	}
	g.number(ssa.I32, steps)
	fuel, n := g.keep(ssa.I32), g.between(2, 5)
	g.repeats *= steps
	g.within(func(end label) {
		g.masked(pick(&g.Random, 0, 1, n-1))
		parts := g.openTangle(n)
		for _, part := range parts {
			g.beginPart(part)
			g.get(fuel)
			g.with(ssa.I32, "sub", 1)
			g.set(fuel)
			g.get(fuel)
			g.with(ssa.I32, "lt_s", 0)
			g.jumpIf(end)
			g.sequence()
			for range g.Below(3) {
				g.condition(0)
				g.jumpIf(pick(&g.Random, parts...))
			}
			if g.oneIn(2) {
				g.jump(pick(&g.Random, parts...))
			}
		}
		g.closeTangle(parts)
	})
	g.repeats /= steps
}
