package simplify

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sinter/sinter/core/internal/interp"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

var scale = flag.Int("scale", 1, "multiplies the number of random cases")

var edgeValues = []int64{
	0, 0, 1, 1, -1, 2, 3, 4, 7, 8, 10, 15, 16, 24, 31, 32, 33, 48, 56, 63, 64, 100, 127, 128, 255, 256, -2, -8, -128, -256,
	0x7fff, 0x8000, 0xffff, 0xfff8, 0x10000, math.MaxInt32, math.MinInt32, 1 << 31, math.MaxUint32, 1 << 32, math.MaxInt64, math.MinInt64,
}

var edgeFloats = []float64{0, math.Copysign(0, -1), 1, -1, 2, 0.5, 4, -0.25, 0.1, 3, 1e30, 0x1p-149, math.Inf(1), math.NaN()}

func randomBits(r *rand.Rand, t ssa.Type) ssa.Bits {
	n := uint64(edgeValues[r.IntN(len(edgeValues))])
	switch r.IntN(10) {
	case 0:
		n = r.Uint64() >> r.IntN(64)
	case 1:
		n += r.Uint64N(3) - 1
	}
	switch x := edgeFloats[r.IntN(len(edgeFloats))]; t {
	case ssa.F32:
		return ssa.Bits{uint64(math.Float32bits(float32(x)))}
	case ssa.F64:
		return ssa.Bits{math.Float64bits(x)}
	case ssa.V128:
		return [...]ssa.Bits{{}, allOnes, {r.Uint64(), r.Uint64()}, {r.Uint64() & 0x0f0f0f0f0f0f0f0f, n & 0x0f0f}}[r.IntN(4)]
	}
	return ssa.Bits{n & widthMask(t)}
}

var numberTypes = []ssa.Type{ssa.I32, ssa.I64, ssa.I32, ssa.I64, ssa.F32, ssa.F64, ssa.V128}

// generator writes random functions. It draws operations from the op table, so
// that a new rule is tested without being named, and prefers recent operands and
// a few operations at a time, so that the patterns of the rules come up.
type generator struct {
	*rand.Rand
	ssa.Cursor
	vars   ssa.Vars
	locals []ssa.Var
	recent []ssa.Value
	ops    []ssa.Op
	consts []int64
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

var opFamilies = [][2]ssa.Op{
	{ssa.Select, ssa.Mul}, {ssa.Select, ssa.Extend32S}, {ssa.And, ssa.ShrU}, {ssa.Eq, ssa.GeU}, {ssa.Eq, ssa.Ne}, {ssa.Wrap, ssa.ExtendU},
	{ssa.Select, ssa.GeU}, {ssa.Load, ssa.Store32}, {ssa.FAdd, ssa.Bitcast}, {ssa.VSplat, ssa.VSub}, {ssa.VSplat, ssa.VDemote},
}

func (g *generator) chooseOps() {
	g.ops, g.consts = nil, nil
	for range 2 + g.IntN(4) {
		family := pick(g.Rand, opFamilies)
		for range 2 {
			if op := family[0] + ssa.Op(g.IntN(int(family[1]-family[0])+1)); op != ssa.IsNull {
				g.ops = append(g.ops, op)
			}
		}
		g.consts = append(g.consts, int64(randomBits(g.Rand, ssa.I64)[0]))
	}
}

func (g *generator) constant(t ssa.Type) ssa.Value {
	if t.IsInt() && g.IntN(2) == 0 {
		return g.Func.Int(t, pick(g.Rand, g.consts))
	}
	return g.Const(t, randomBits(g.Rand, t))
}

func (g *generator) local(t ssa.Type) ssa.Var {
	for {
		if x := pick(g.Rand, g.locals); g.vars.Type(x) == t {
			return x
		}
	}
}

// expression returns a tree of operations, in which a few values are shared.
func (g *generator) expression(t ssa.Type, depth int) ssa.Value {
	if len(g.recent) > 0 && g.IntN(4) == 0 {
		if v := pick(g.Rand, g.recent[max(0, len(g.recent)-4):]); g.Type(v) == t {
			return v
		}
	}
	for try := 0; depth > 0 && try < 20; try++ {
		op := pick(g.Rand, g.ops)
		if try > 15 {
			op = ssa.Wrap + ssa.Op(g.IntN(3))
		}
		if v := g.operation(op, t, depth); v != ssa.None {
			g.recent = append(g.recent, v)
			return v
		}
	}
	if g.IntN(8) == 0 {
		return g.constant(t)
	}
	v := g.vars.Get(g.Block, g.local(t))
	g.recent = append(g.recent, v)
	return v
}

// operation emits op with a result of type want, or returns None if this draw of types does not allow that.
func (g *generator) operation(op ssa.Op, want ssa.Type, depth int) ssa.Value {
	info, in := op.Info(), ssa.Inst{Op: op, Type: want}
	same, other := pick(g.Rand, numberTypes), pick(g.Rand, numberTypes)
	if info.Form[len(info.Form)-1] == 'T' {
		same = want
	}
	for info.Shapes != 0 && !info.Shapes.Has(in.Shape) {
		in.Shape = ssa.Shape(g.IntN(int(ssa.NumShapes)))
	}
	letters := map[rune]ssa.Type{'T': same, 'U': other, 'w': ssa.I32, 'A': ssa.I32, 'l': ssa.I64, 's': ssa.F32, 'd': ssa.F64, 'v': ssa.V128, 'L': in.Shape.LaneType()}
	if letters[rune(info.Form[len(info.Form)-1])] != want || info.Types != 0 && !info.Types.Has(same) || info.Others != 0 && !info.Others.Has(other) ||
		op == ssa.Bitcast && (same == other || same.Size() != other.Size()) {
		return ssa.None
	}
	var args []ssa.Value
	for i, letter := range info.Form {
		if letter == ':' {
			break
		}
		switch t := letters[letter]; {
		case letter == 'A':
			args, in.Imm = append(args, g.address(depth-1)), int64(g.IntN(3)*4)
		case op == ssa.VShuffle && i == 2:
			mask, base := pick(g.Rand, []uint64{0, 0x0f, 0x10, 0x1f})*0x0101010101010101, g.Uint64N(2)*0x1010101010101010
			args = append(args, g.Const(t, ssa.Bits{0x0706050403020100 ^ base ^ g.Uint64()&mask, 0x0f0e0d0c0b0a0908 ^ base ^ g.Uint64()&mask}))
		case i > 0 && g.IntN(2) == 0, g.IntN(10) == 0:
			args = append(args, g.constant(t))
		default:
			args = append(args, g.expression(t, depth-1-g.IntN(2)))
		}
	}
	if info.Aux == ssa.Number {
		in.Aux = uint32(g.IntN(2))
	}
	return g.Emit(in, args...)
}

// address returns one that is usually in bounds, and sometimes only because an addition wraps.
func (g *generator) address(depth int) ssa.Value {
	v := g.expression(ssa.I32, depth)
	if g.IntN(8) > 0 {
		v = g.BinaryInt(ssa.And, v, pick(g.Rand, []int64{31, 63, 0xffff}))
	}
	if g.IntN(2) == 0 {
		v = g.BinaryInt(ssa.Add, v, pick(g.Rand, []int64{1, 4, 8, 8, 200, -4}))
	}
	g.recent = append(g.recent, v)
	return v
}

func (g *generator) condition() ssa.Value {
	if t := pick(g.Rand, numberTypes[:2]); g.IntN(3) > 0 {
		x, y := g.expression(t, g.IntN(2)), g.constant(t)
		if g.IntN(3) == 0 {
			y = g.expression(t, 0)
		}
		return g.Binary(ssa.Eq+ssa.Op(g.IntN(10)), x, y)
	}
	return g.expression(ssa.I32, g.IntN(3))
}

func (g *generator) statement() {
	t := pick(g.Rand, numberTypes)
	switch n := g.IntN(20); {
	case n < 3:
		g.vars.Set(g.Block, g.local(t), g.constant(t))
	case n < 5:
		g.operation(ssa.Store+ssa.Op(g.IntN(4)), ssa.Void, 3)
	case n == 5 && g.IntN(4) == 0:
		g.TrapIf(g.condition(), ssa.TrapOverflow)
	case n < 9 && len(g.Module.Funcs) > 1:
		g.call(uint32(g.IntN(len(g.Module.Funcs))))
	default:
		g.vars.Set(g.Block, g.local(t), g.expression(t, g.IntN(5)))
	}
}

// call calls an earlier function, or any if there is fuel left.
func (g *generator) call(callee uint32) {
	var args []ssa.Value
	for i, t := range g.Module.FuncSig(callee).Params {
		switch n := g.IntN(3); {
		case callee == g.Index && n > 0:
			args = append(args, g.Params(ssa.Entry)[i])
		case n == 0:
			args = append(args, g.constant(t))
		default:
			args = append(args, g.expression(t, 1))
		}
	}
	done := ssa.NoBlock
	if callee >= g.Index {
		done = g.NewBlock()
		g.spendFuel(done)
	}
	for _, v := range g.Call(nil, ssa.Inst{Op: ssa.Call, Aux: callee}, args...) {
		g.vars.Set(g.Block, g.local(g.Type(v)), v)
	}
	if done != ssa.NoBlock {
		g.Jump(done)
		g.Block, g.recent = done, nil
	}
}

// spendFuel goes to empty if there is none left, and otherwise on to a new block.
func (g *generator) spendFuel(empty ssa.Block) {
	fuel, next := g.BinaryInt(ssa.Add, g.Emit(ssa.Inst{Op: ssa.GlobalGet, Type: ssa.I32}), -1), g.NewBlock()
	g.Emit(ssa.Inst{Op: ssa.GlobalSet}, fuel)
	g.Branch(g.BinaryInt(ssa.GtS, fuel, 0), next, empty)
	g.Block = next
}

// body writes a function of any control flow, irreducible included.
func (g *generator) body(m *ssa.Module, index uint32, size int) *ssa.Func {
	f := new(ssa.Func)
	f.Reset(m, index)
	g.vars.Reset(f)
	g.Cursor, g.locals = f.AtEnd(ssa.Entry), nil
	for _, p := range f.Params(ssa.Entry) {
		g.locals = append(g.locals, g.vars.New(f.Type(p)))
		g.vars.Set(ssa.Entry, g.locals[len(g.locals)-1], p)
	}
	blocks := []ssa.Block{ssa.Entry}
	for range size {
		blocks = append(blocks, f.NewBlock())
	}
	exit := blocks[size]
	for i, b := range blocks[:size] {
		g.Block, g.recent = b, nil
		for range g.IntN(4) + 3/size {
			g.statement()
		}
		first := i + 1
		if i > 0 && g.IntN(4) == 0 {
			first = 1
			g.spendFuel(exit)
		}
		target := func() ssa.Block { return blocks[first+g.IntN(min(size+1-first, i+4-first))] }
		switch n := g.IntN(12); {
		case n < 3:
			g.Jump(target())
		case n < 9:
			g.Branch(g.condition(), target(), target())
		case n == 9 && i > 0:
			g.Trap(ssa.TrapUnreachable)
		default:
			cases, arms := make([]int32, 1+g.IntN(5)), 1+g.IntN(3)
			for j := range cases {
				cases[j] = int32(j % arms)
				if j >= arms {
					cases[j] = int32(g.IntN(arms))
				}
			}
			f.SetCases(g.Emit(ssa.Inst{Op: ssa.Switch, Flags: ssa.LikelyFirst * ssa.Flags(g.IntN(2))}, g.expression(ssa.I32, g.IntN(2))), cases)
			for range min(arms, len(cases)) {
				f.AddEdge(g.Block, target())
			}
		}
	}
	g.Block = exit
	var results []ssa.Value
	for i := range f.Sig().Results {
		results = append(results, g.vars.Get(exit, g.locals[i]))
	}
	g.Return(results...)
	var dom ssa.Dominators
	dom.Compute(f)
	g.vars.Resolve(&dom)
	return f
}

func randomModule(seed uint64, funcs, blocks int) *ssa.Module {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.chooseOps()
	pattern := make([]byte, 80)
	for i := range pattern {
		pattern[i] = byte(g.Uint32())
	}
	constant := func(n uint64) ssa.Expr { return ssa.Expr{{Op: ssa.Const, Type: ssa.I32, Bits: ssa.Bits{n}}} }
	m := &ssa.Module{
		Sigs:     []ssa.Sig{{Params: numberTypes, Results: numberTypes}, {Params: numberTypes, Results: numberTypes[:1]}},
		Memories: []ssa.Memory{{Limits: ssa.Limits{Min: 1}, Address: ssa.I32}},
		Segments: []ssa.Segment{{Bytes: pattern, Active: true, Offset: constant(0)}},
		Globals:  []ssa.Global{{Type: ssa.I32, Mutable: true, Init: constant(20)}},
		Funcs:    make([]ssa.FuncDecl, funcs),
		Exports:  []ssa.Export{{Name: "main", Kind: ssa.OfFunc, Index: uint32(funcs - 1)}},
	}
	for i := range funcs - 1 {
		m.Funcs[i].Sig = uint32(g.IntN(2))
	}
	for i := range funcs {
		m.Funcs[i].Body = g.body(m, uint32(i), 1+g.IntN(blocks))
	}
	m.Summarize()
	return m
}

// checkRandomModules compares modules before and after the pass, on the same calls.
func checkRandomModules(t *testing.T, count, funcs, blocks int) {
	eager := Costs{Call: 40, Primitive: 3, Branch: 10, LoopPercent: 100, Budget: 300, Depth: 3, GrowthPercent: 300}
	s := &Simplifier{Untangle: true}
	for seed := range uint64(count * *scale) {
		before, after := randomModule(seed, funcs, blocks), randomModule(seed, funcs, blocks)
		fail := func(format string, args ...any) {
			t.Helper()
			t.Logf("seed %d\n%s\nbecame\n%s", seed, sir.Print(before), sir.Print(after))
			t.Fatalf(format, args...)
		}
		if err := ssa.VerifyModule(before); err != nil {
			fail("the generator is wrong: %v", err)
		}
		simplifyModule(s, after, eager, nil)
		if err := ssa.VerifyModule(after); err != nil {
			fail("%v", err)
		}
		for _, decl := range after.Funcs {
			if fault := nonCanonical(decl.Body); fault != "" {
				fail("%s", fault)
			}
		}
		want, _ := interp.Start(before)
		got, _ := interp.Start(after)
		r := rand.New(rand.NewPCG(seed, 2))
		for range 12 {
			var args []ssa.Bits
			for _, t := range numberTypes {
				args = append(args, randomBits(r, t))
			}
			want.Global(0).Set(ssa.Bits{20})
			got.Global(0).Set(ssa.Bits{20})
			wantResults, wantTrap, _ := want.Call(uint32(funcs-1), args...)
			results, trap, err := got.Call(uint32(funcs-1), args...)
			if err != nil || trap != wantTrap || !slices.Equal(results, wantResults) {
				fail("on %x: got %x, trap %q, error %v; want %x, trap %q", args, results, trap, err, wantResults, wantTrap)
			}
		}
		if got.State() != want.State() {
			fail("state is\n%s\nwant\n%s", got.State(), want.State())
		}
	}
}

// nonCanonical describes a form in f that selectors do not expect.
func nonCanonical(f *ssa.Func) string {
	for v := range ssa.Value(f.NumValues()) {
		op, args := f.Op(v), f.Args(v)
		switch {
		case f.BlockOf(v) == ssa.NoBlock:
		case (op == ssa.Branch || op == ssa.Switch || op == ssa.Select || op == ssa.TrapIf) && f.IsConst(args[0]):
			return "a " + op.String() + " tests a constant"
		case (op.Has(ssa.Commutes) || op.IsCompare()) && f.IsConst(args[0]):
			return "a " + op.String() + " has a constant on the left"
		case op == ssa.Sub && f.IsConst(args[1]):
			return "a constant is subtracted"
		}
	}
	return ""
}

func TestRandomExpressions(t *testing.T) { checkRandomModules(t, 4000, 1, 1) }
func TestRandomFlow(t *testing.T)        { checkRandomModules(t, 2000, 1, 14) }
func TestRandomCalls(t *testing.T)       { checkRandomModules(t, 1000, 4, 5) }
