package passtest

import (
	"math/rand/v2"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

// The function to generate comes first. The rest is what it may use.
const declarations = `
func @random(%a: i32, %b: i32, %c: i32, %d: i32) -> i32 { return 0 }
func @peek(%p: i64) -> i32 {
  %x = load.i32 [%p + 4]
  store.i32 [%p], 77
  return %x
}
import func @observe(i32) -> i32
memory @heap 1
memory @other 1 max 2
segment @pattern in @heap at 0 = "the quick brown fox jumps over the lazy dog, 0123456789 \xff\xfe\x80\x81 times over"
global @g0 mutable i32 = 3
global @g1 mutable i32 = 5
data @array writable = zero 128
`

const (
	peekFunc, observeFunc = 1, 2
	numVariables          = 5
	slotSize              = 16
	arrayLength           = 32
)

type generator struct {
	*rand.Rand
	ssa.Cursor
	vars     ssa.Vars
	fuel     ssa.Var     // bounds the jumps that go backward
	counters []ssa.Var   // of the loops around the present place
	targets  []ssa.Block // where a jump out of it may lead
	recent   []place     // a few places, so that accesses collide
	quiet    bool        // make few traps and calls, so that more can move
}

// place is a way to compute an address.
type place struct {
	memory uint32
	offset int64
	make   func() ssa.Value
}

// Generate returns a module whose function 0 depends only on the seed. It has
// counted loops, jumps out of and into them, colliding accesses and traps.
func Generate(seed uint64) *ssa.Module {
	m, err := sir.Parse([]byte(declarations))
	if err != nil {
		panic(err)
	}
	f := m.Funcs[0].Body
	f.Reset(m, 0)
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0)), Cursor: f.AtEnd(ssa.Entry)}
	g.quiet = g.chance(2)
	g.vars.Reset(f)
	for i := range numVariables {
		g.set(g.vars.New(ssa.I32), f.Params(ssa.Entry)[i%4])
	}
	g.fuel = g.vars.New(ssa.I32)
	g.set(g.fuel, g.int(12))
	f.Slots = append(f.Slots, ssa.Slot{Size: slotSize, Align: 8}, ssa.Slot{Size: slotSize, Align: 8})
	for i := range int64(2 * slotSize / 4) {
		g.Emit(ssa.Inst{Op: ssa.Store, Aux: ssa.Raw, Imm: i / 2 * 4}, g.slot(uint32(i%2)), g.int(i))
	}
	for range 2 + g.IntN(4) {
		g.recent = append(g.recent, g.newPlace())
	}
	g.statements(3)
	g.finish()
	var dom ssa.Dominators
	dom.Compute(f)
	g.vars.Resolve(&dom)
	return m
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) chance(oneIn int) bool      { return g.IntN(oneIn) == 0 }
func (g *generator) int(n int64) ssa.Value      { return g.Func.Int(ssa.I32, n) }
func (g *generator) get(x ssa.Var) ssa.Value    { return g.vars.Get(g.Block, x) }
func (g *generator) set(x ssa.Var, v ssa.Value) { g.vars.Set(g.Block, x, v) }
func (g *generator) variable() ssa.Var          { return ssa.Var(g.IntN(numVariables)) }
func (g *generator) param() ssa.Value           { return pick(g, g.Params(ssa.Entry)...) }

func (g *generator) slot(i uint32) ssa.Value {
	return g.Emit(ssa.Inst{Op: ssa.SlotAddr, Type: ssa.I64, Aux: i})
}

func (g *generator) finish() {
	sum := g.int(0)
	for x := range ssa.Var(numVariables) {
		if !g.chance(4) {
			sum = g.Binary(ssa.Add, g.BinaryInt(ssa.Rotl, sum, 5), g.get(x))
		}
	}
	g.Return(sum)
}

// counter returns the innermost loop's counter or, outside any loop, a parameter.
func (g *generator) counter() ssa.Value {
	if len(g.counters) == 0 {
		return g.param()
	}
	return g.get(g.counters[len(g.counters)-1])
}

func (g *generator) newPlace() place {
	p := place{pick[uint32](g, 0, 0, 0, 0, 1), pick[int64](g, 0, 0, 4, 8, 12), nil}
	base, x, addend := g.param(), g.variable(), pick[int64](g, 0, 0, 4, 8, -4)
	switch g.IntN(8) {
	case 0:
		at := pick[int64](g, 0, 8, 16, ssa.PageSize-20)
		p.make = func() ssa.Value { return g.int(at) }
	case 1:
		slot := g.Uint32N(2)
		p.memory, p.offset, p.make = ssa.Raw, p.offset%8, func() ssa.Value { return g.slot(slot) }
	case 2:
		p.make = func() ssa.Value { return g.BinaryInt(ssa.And, g.get(x), 28) }
	case 3, 4:
		shift := g.Int64N(3)
		p.make = func() ssa.Value {
			return g.BinaryInt(ssa.Add, g.Binary(ssa.Add, base, g.BinaryInt(ssa.Shl, g.counter(), shift)), pick(g, addend, 4))
		}
	case 5:
		p.make = func() ssa.Value { return g.BinaryInt(ssa.Add, base, pick(g, addend, addend, 4)) }
	default:
		p.make = func() ssa.Value { return base }
	}
	return p
}

// access returns a load or store, still without its operation, and its address.
func (g *generator) access() (ssa.Inst, ssa.Value) {
	p := pick(g, g.recent...)
	if g.chance(4) {
		p.offset += g.Int64N(5)
	}
	return ssa.Inst{Aux: p.memory, Imm: p.offset}, p.make()
}

func (g *generator) load(in ssa.Inst, at ssa.Value) ssa.Value {
	if in.Op, in.Type = ssa.Load, ssa.I32; g.chance(3) {
		in.Op, in.Type = pick(g, ssa.Load, ssa.Load8S, ssa.Load8U, ssa.Load16S, ssa.Load16U), pick(g, ssa.I32, ssa.I64)
	}
	v := g.Emit(in, at)
	if in.Type == ssa.I64 {
		v = g.Unary(ssa.Wrap, ssa.I32, g.Binary(ssa.Xor, v, g.BinaryInt(ssa.ShrU, v, 32)))
	}
	return v
}

// burst makes a run of accesses at or near one address, with little between them.
func (g *generator) burst() {
	in, at := g.access()
	for range 2 + g.IntN(4) {
		near, address := in, at
		if g.chance(3) && in.Aux != ssa.Raw {
			near.Imm, address = pick[int64](g, 0, 2, 4), g.BinaryInt(ssa.Add, at, pick[int64](g, -4, 2, 4))
		}
		if x := g.variable(); g.chance(3) {
			g.set(x, g.Binary(ssa.Add, g.get(x), g.load(near, address)))
		} else {
			g.storeValue(near, address, pick(g, g.get(x), g.int(0)))
		}
	}
}

func (g *generator) store(in ssa.Inst, at ssa.Value) { g.storeValue(in, at, g.value(1)) }

func (g *generator) storeValue(in ssa.Inst, at, v ssa.Value) {
	switch in.Op = ssa.Store; g.IntN(12) {
	case 0, 1:
		in.Op = pick(g, ssa.Store8, ssa.Store16)
	case 2:
		v = g.BinaryInt(ssa.Mul, g.Unary(ssa.ExtendS, ssa.I64, v), 0x1234567891)
	case 3:
		v = g.Unary(ssa.Bitcast, ssa.F32, v)
	case 4:
		if in.Aux != ssa.Raw {
			g.Emit(ssa.Inst{Op: ssa.MemoryFill, Aux: in.Aux}, at, v, g.int(g.Int64N(20)))
			return
		}
	}
	g.Emit(in, at, v)
}

func (g *generator) value(depth int) ssa.Value {
	switch n := g.IntN(7 + 5*min(depth, 1)); n {
	case 0:
		return g.int(pick[int64](g, 0, 1, 7, -1))
	case 1:
		return g.param()
	case 2:
		return g.counter()
	case 3:
		return g.get(g.variable())
	case 4:
		return g.Emit(ssa.Inst{Op: ssa.GlobalGet, Type: ssa.I32, Aux: g.Uint32N(2)})
	case 5, 6:
		return g.load(g.access())
	case 7:
		if !g.quiet {
			return g.Binary(pick(g, ssa.DivU, ssa.RemS), g.value(depth-1), g.param())
		}
		return g.Binary(ssa.Mul, g.counter(), g.param())
	}
	return g.Binary(pick(g, ssa.Add, ssa.Sub, ssa.Mul, ssa.Xor), g.value(depth-1), g.value(depth-1))
}

func (g *generator) comparison() ssa.Op { return ssa.Eq + ssa.Op(g.IntN(int(ssa.GeU-ssa.Eq)+1)) }

func (g *generator) condition() ssa.Value {
	switch g.IntN(4) {
	case 0:
		return g.BinaryInt(ssa.And, g.param(), 4)
	case 1:
		return g.Binary(g.comparison(), g.BinaryInt(ssa.Add, g.counter(), g.Int64N(3)), g.param())
	}
	return g.BinaryInt(ssa.And, g.value(1), 1)
}

func (g *generator) statements(depth int) {
	for range 1 + g.IntN(4) {
		g.statement(depth)
	}
}

func (g *generator) statement(depth int) {
	switch n := g.IntN(10 + 9*min(depth, 1)); {
	case n < 3:
		x := g.variable()
		g.set(x, g.Binary(pick(g, ssa.Add, ssa.Xor), pick(g, g.get(x), g.param()), g.value(2)))
	case n < 5 || n == 5 && g.chance(2):
		g.store(g.access())
	case n == 5:
		g.burst()
	case n == 6:
		g.Emit(ssa.Inst{Op: ssa.GlobalSet, Aux: g.Uint32N(2)}, g.value(1))
	case n == 7:
		g.TrapIf(g.Binary(pick(g, ssa.GeU, ssa.GtS, ssa.LtS, ssa.Eq), pick(g, g.counter(), g.param()), g.param()), pick(g, ssa.TrapMemory, ssa.TrapOverflow))
	case n == 8:
		g.disturb()
	case n == 9:
		g.leave()
	case n < 12:
		g.choice(depth - 1)
	case n == 12:
		g.tangle(depth - 1)
	case n == 13:
		g.arrayLoop()
	case n == 14:
		g.stridedLoop()
	default:
		g.loop(g.IntN(depth))
	}
}

func (g *generator) disturb() {
	switch n := g.IntN(4); {
	case g.quiet:
	case n == 0:
		g.set(g.variable(), g.Call(nil, ssa.Inst{Op: ssa.Call, Aux: peekFunc}, g.slot(1))[0])
	case n == 1:
		g.set(g.variable(), g.Call(nil, ssa.Inst{Op: ssa.Call, Aux: observeFunc}, g.value(0))[0])
	case n == 2:
		g.Emit(ssa.Inst{Op: ssa.MemoryGrow, Type: ssa.I32, Aux: 1}, g.int(1))
	default:
		g.Emit(ssa.Inst{Op: ssa.MemoryCopy, Imm: g.Int64N(2)}, g.param(), g.param(), g.int(6))
	}
}

// leave may jump out of any number of loops, return or trap.
func (g *generator) leave() {
	away, rest := g.NewBlock(), g.NewBlock()
	g.Branch(g.condition(), away, rest)
	switch g.Block = away; {
	case len(g.targets) > 0 && !g.chance(4):
		g.Jump(pick(g, g.targets...))
	case g.chance(4):
		g.Trap(ssa.TrapUnreachable)
	default:
		g.finish()
	}
	g.Block = rest
}

func (g *generator) choice(depth int) {
	arms, join := []ssa.Block{g.NewBlock(), g.NewBlock()}, g.NewBlock()
	if g.chance(4) {
		arms = append(arms, g.NewBlock())
		g.SetCases(g.Emit(ssa.Inst{Op: ssa.Switch}, g.BinaryInt(ssa.And, g.value(1), 3)), []int32{2, 0, 1, 0})
		for _, arm := range arms {
			g.AddEdge(g.Block, arm)
		}
	} else {
		g.Branch(g.condition(), arms[0], arms[1])
	}
	for i, arm := range arms {
		if g.Block = arm; !g.chance(3) {
			g.statements(depth)
		}
		if i+1 < len(arms) && g.chance(4) {
			g.Jump(arms[i+1])
		} else {
			g.Jump(join)
		}
	}
	g.Block = join
}

// tangle makes blocks that jump to each other at random, which is often irreducible.
func (g *generator) tangle(depth int) {
	blocks, end := make([]ssa.Block, 2+g.IntN(4)), g.NewBlock()
	for i := range blocks {
		blocks[i] = g.NewBlock()
	}
	g.Branch(g.condition(), blocks[0], pick(g, blocks...))
	for _, b := range blocks {
		g.Block = b
		g.statement(g.IntN(depth + 1))
		fuel, goOn := g.BinaryInt(ssa.Sub, g.get(g.fuel), 1), g.NewBlock()
		g.set(g.fuel, fuel)
		g.Branch(g.BinaryInt(ssa.GtS, fuel, 0), goOn, end)
		g.Block = goOn
		g.Branch(g.condition(), pick(g, blocks...), pick(g, blocks...))
	}
	g.Block = end
}

func (g *generator) loop(depth int) {
	counter, twin := g.vars.New(ssa.I32), g.variable()
	step, first := pick[int64](g, 1, 1, 1, 2, 3, 4, -1, -4), pick(g, g.int(0), g.int(1), g.param())
	limit := g.Binary(ssa.Add, first, g.BinaryInt(ssa.Mul, pick(g, g.int(g.Int64N(40)), g.BinaryInt(ssa.And, g.param(), 31)), step))
	op := pick(g, ssa.Ne, ssa.LtS, ssa.LtU, ssa.LeS, ssa.LeU)
	if step < 0 {
		op = op.Swapped()
	}
	hasTwin, testFirst := g.chance(3), g.chance(3)
	if g.set(counter, first); hasTwin {
		g.set(twin, g.BinaryInt(ssa.Add, first, g.Int64N(2)))
	}
	header, body, latch, end := g.NewBlock(), g.NewBlock(), g.NewBlock(), g.NewBlock()
	test := func(stay ssa.Block) {
		if g.chance(2) {
			g.Branch(g.Binary(op, g.get(counter), limit), stay, end)
		} else {
			g.Branch(g.Binary(op.Negated().Swapped(), limit, g.get(counter)), end, stay)
		}
	}
	g.Jump(header)
	g.counters, g.targets = append(g.counters, counter), append(g.targets, end, latch)
	if g.Block = header; g.chance(4) {
		g.statement(0)
	}
	if testFirst {
		test(body)
	} else {
		g.Jump(body)
	}
	g.Block = body
	g.statements(depth)
	g.Jump(latch)
	g.Block = latch
	if g.set(counter, g.BinaryInt(ssa.Add, g.get(counter), step)); hasTwin {
		g.set(twin, g.BinaryInt(ssa.Add, g.get(twin), step))
	}
	if testFirst {
		g.Jump(header)
	} else {
		test(header)
	}
	g.counters, g.targets = g.counters[:len(g.counters)-1], g.targets[:len(g.targets)-2]
	g.Block = end
}

// arrayLoop makes a loop with a 64-bit counter, over raw memory whose bounds it checks.
func (g *generator) arrayLoop() {
	wide := func() ssa.Value { return g.Unary(ssa.ExtendS, ssa.I64, g.BinaryInt(ssa.RemS, g.param(), 37)) }
	counter, sum, step := g.vars.New(ssa.I64), g.variable(), pick[int64](g, 1, 1, -1, 2)
	limit, length := wide(), pick(g, g.Func.Int(ssa.I64, arrayLength), g.BinaryInt(ssa.And, wide(), arrayLength-1))
	g.set(counter, wide())
	header, inside, outside, end := g.NewBlock(), g.NewBlock(), g.NewBlock(), g.NewBlock()
	g.Jump(header)
	g.Block = header
	index := g.BinaryInt(ssa.Add, g.get(counter), g.Int64N(3)-1)
	g.Inst(g.Branch(g.Binary(ssa.LtU, index, length), inside, outside)).Flags = ssa.LikelyFirst
	g.Block = outside
	g.set(sum, g.Unary(ssa.Wrap, ssa.I32, index))
	g.Jump(end)
	g.Block = inside
	at := g.Binary(ssa.Add, g.Emit(ssa.Inst{Op: ssa.DataAddr, Type: ssa.I64}), g.BinaryInt(ssa.Shl, index, 2))
	narrow := g.BinaryInt(ssa.Add, g.Unary(ssa.Wrap, ssa.I32, index), pick[int64](g, 0, -2, 2000))
	g.set(sum, g.Binary(ssa.Add, g.get(sum), g.Emit(ssa.Inst{Op: ssa.Load8U, Type: ssa.I32}, narrow)))
	g.Emit(ssa.Inst{Op: ssa.Store, Aux: ssa.Raw, Flags: ssa.Safe}, at, g.get(sum))
	if g.chance(2) {
		g.statement(0)
	}
	g.set(counter, g.BinaryInt(ssa.Add, g.get(counter), step))
	op := pick(g, ssa.LtS, ssa.LeS, ssa.LeU, ssa.Ne)
	if step < 0 {
		op = op.Swapped()
	}
	g.Branch(g.Binary(op, g.get(counter), limit), header, end)
	g.Block = end
}

// stridedLoop makes a loop that accesses the fields of records a variable distance apart.
func (g *generator) stridedLoop() {
	pointer, sum, stride := g.vars.New(ssa.I32), g.variable(), pick(g, g.param(), g.Binary(ssa.Sub, g.int(0), g.param()))
	g.set(pointer, g.param())
	header, end := g.NewBlock(), g.NewBlock()
	g.Jump(header)
	g.Block = header
	record, lowest := pick(g, g.get(pointer), g.Binary(ssa.Add, g.get(pointer), g.param())), pick[int64](g, 0, -8)
	for _, field := range g.Perm(8) {
		at := g.BinaryInt(ssa.Add, record, lowest+4*int64(field))
		if g.chance(2) {
			g.Emit(ssa.Inst{Op: ssa.Store}, at, g.get(sum))
		} else {
			g.set(sum, g.Binary(ssa.Add, g.get(sum), g.Emit(ssa.Inst{Op: ssa.Load, Type: ssa.I32}, at)))
		}
	}
	if g.chance(2) {
		g.statement(0)
	}
	g.set(pointer, g.Binary(ssa.Add, g.get(pointer), stride))
	g.set(g.fuel, g.BinaryInt(ssa.Sub, g.get(g.fuel), 1))
	g.Branch(g.BinaryInt(ssa.GtS, g.get(g.fuel), 0), header, end)
	g.Block = end
}
