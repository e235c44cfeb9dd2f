package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial/sample"
)

func (g *generator) find(prefix fmt.Stringer, verb string) *operation {
	return g.named[[2]string{prefix.String(), verb}]
}

// do applies an operation to what is on the stack.
func (g *generator) do(prefix fmt.Stringer, verb string) { g.apply(g.find(prefix, verb), immediates{}) }

func (g *generator) number(t ssa.Type, n int) { g.constant(t, ssa.Bits{uint64(n)}) }

// with applies an operation to the top of the stack and a constant.
func (g *generator) with(t ssa.Type, verb string, n int) {
	g.number(t, n)
	g.do(t, verb)
}

// masked pushes an I32 with no bits outside a mask.
func (g *generator) masked(mask int) {
	if g.OneIn(3) {
		g.number(ssa.I32, g.Below(mask+1)&mask)
		return
	}
	g.value(ssa.I32, g.Below(2))
	g.with(ssa.I32, "and", mask)
}

// recipe is all it takes to write an expression again.
type recipe struct {
	state sample.Random
	depth int
}

// value pushes a value of type t, computed by operations that nest to about the given depth.
func (g *generator) value(t ssa.Type, depth int) {
	g.cost += g.repeats
	switch {
	case t == pointer:
		g.pointerValue(depth)
	case t.IsRef():
		g.ownValue(t, depth)
	case depth <= 0:
		g.atom(t)
	case g.earlier[t].depth > 0 && g.earlier[t].depth <= depth && g.OneIn(6):
		again, next := g.earlier[t], g.Random
		g.Random, g.earlier[t] = again.state, recipe{}
		g.compound(t, again.depth)
		g.Random = next
	default:
		start := g.Random
		g.compound(t, depth)
		g.earlier[t] = recipe{start, depth}
		if g.shares && g.OneIn(3) {
			g.share(t)
		}
	}
}

// share lets later expressions use the value on top of the stack.
func (g *generator) share(t ssa.Type) {
	const most = 3
	v := g.keep(t)
	g.get(v)
	g.shared[t] = append(g.shared[t][max(0, len(g.shared[t])-most+1):], v)
}

// parameter pushes an I32 that the function was given, and that no loop changes.
func (g *generator) parameter() {
	if len(g.given) == 0 {
		g.literal(ssa.I32)
	} else {
		g.get(pick(&g.Random, g.given...))
	}
}

// index pushes the I32 counter of a loop around, or else a parameter.
func (g *generator) index() {
	for _, c := range slices.Backward(g.counters) {
		if c.typ == ssa.I32 {
			g.get(c.variable)
			return
		}
	}
	g.parameter()
}

func (g *generator) atom(t ssa.Type) {
	switch variables := g.readable[t]; {
	case len(g.shared[t]) > 0 && g.OneIn(4):
		g.get(pick(&g.Random, g.shared[t]...))
	case g.Focus == Loops && t == ssa.I32 && g.OneIn(2):
		pick(&g.Random, g.parameter, g.index)()
	case g.OneIn(12):
		if global := pick(&g.Random, g.globals...); global.typ == t {
			g.get(global)
			return
		}
		fallthrough
	case len(variables) == 0 || g.OneIn(6):
		g.literal(t)
	case g.OneIn(3):
		g.get(variables[len(variables)-1])
	default:
		g.get(pick(&g.Random, variables...))
	}
}

func (g *generator) literal(t ssa.Type) {
	g.constant(t, pick(&g.Random, g.Value(t), pick(&g.Random, g.constants[t]...)))
}

func (g *generator) compound(t ssa.Type, depth int) {
	switch n := g.Below(20); {
	case n < 2:
		g.value(t, depth-1)
		g.value(t, depth-1)
		g.condition(depth - 1)
		g.choose(t)
	case n < 5 && len(g.loads[t]) > 0:
		g.access(pick(&g.Random, g.loads[t]...), depth)
	case n == 5 || n > 12 && g.idioms && g.hasIdioms():
		g.ownValue(t, depth)
	case n == 6 && g.callFor(t):
	case n == 7 && t == ssa.I32 && g.Focus == Loops:
		g.index()
		g.parameter()
		g.do(t, "mul")
	case n < 10 && t.IsInt():
		g.value(t, depth-1)
		for range g.Between(1, 2) {
			g.literal(t)
			g.do(t, pick(&g.Random, "add", "add", "sub", "mul", "and", "and", "or", "xor", "shl", "shr_u", "shr_s"))
		}
	case len(g.yielding[t]) == 0:
		g.atom(t)
	default:
		op := pick(&g.Random, g.yielding[t]...)
		if g.compute(op, depth); op.loose && !g.Interpreted {
			g.settleNaN(op)
		}
	}
}

// compute pushes an operation's operands and applies it.
func (g *generator) compute(op *operation, depth int) {
	var imm immediates
	for i, t := range op.in {
		switch {
		case op.blind && depth > 1 && g.OneIn(2) && g.looseOperand(op, t, depth-1):
		case i == 1 && t.IsInt() && (strings.HasPrefix(op.verb, "div") || strings.HasPrefix(op.verb, "rem")) && !g.risk():
			g.divisor(t, depth-1)
		case i < 2 && strings.HasSuffix(op.verb, "madd"), i == 1 && strings.HasPrefix(op.verb, "relaxed_dot"):
			g.narrowFactor(op, depth-1)
		case i > 0 && t <= ssa.V128 && g.OneIn(4):
			g.literal(t)
		default:
			g.value(t, depth-1-g.Below(2)*i)
		}
	}
	switch {
	case op.lanes > 0:
		imm.lane = g.Below(op.lanes)
	case op.verb == "shuffle":
		imm.shuffle = g.Shuffle()
	case (op.verb == "trunc_s" || op.verb == "trunc_u") && !g.risk() && !g.OneIn(8):
		g.makeConvertible(op)
	}
	g.apply(op, imm)
}

// looseOperand tries to push arithmetic as it is, for a user that cannot tell one NaN from another.
func (g *generator) looseOperand(user *operation, t ssa.Type, depth int) bool {
	for i := 0; i < 8 && len(g.yielding[t]) > 0; i++ {
		if op := pick(&g.Random, g.yielding[t]...); op.loose && op.prefix == user.prefix {
			g.compute(op, depth)
			return true
		}
	}
	return false
}

// settleNaN replaces each NaN that op has left on the stack by a constant.
func (g *generator) settleNaN(op *operation) {
	x := g.keep(op.out)
	g.get(x)
	g.literal(op.out)
	g.get(x)
	g.get(x)
	if g.apply(g.named[[2]string{op.prefix, "eq"}], immediates{}); op.out == ssa.V128 {
		g.do(ssa.V128, "bitselect")
	} else {
		g.choose(op.out)
	}
}

func (g *generator) divisor(t ssa.Type, depth int) {
	if n := g.Value(t); n[0] != 0 && g.OneIn(2) {
		g.constant(t, n)
		return
	}
	g.value(t, depth)
	g.with(t, "or", pick(&g.Random, 1, 2, 16))
}

// makeConvertible replaces the float on the stack if op would trap on it.
func (g *generator) makeConvertible(op *operation) {
	t, limit := op.in[0], float64(uint64(1)<<(op.out.Bits()-1))
	if op.verb == "trunc_u" {
		g.do(t, "abs")
		limit *= 2
	}
	x := g.keep(t)
	g.get(x)
	g.constant(t, ssa.Bits{sample.FloatBits(t, 7.5)})
	g.get(x)
	g.do(t, "abs")
	g.constant(t, ssa.Bits{sample.FloatBits(t, limit)})
	g.do(t, "lt")
	g.choose(t)
}

var intComparisons = strings.Fields("eq ne lt_s le_s gt_s ge_s lt_u le_u gt_u ge_u")

func (g *generator) condition(depth int) {
	switch t := g.anyType(); {
	case g.Focus == Loops && g.OneIn(4):
		g.parameter()
		g.with(ssa.I32, "and", 4)
	case g.Focus == Loops && g.OneIn(3):
		g.index()
		g.with(ssa.I32, "add", g.Below(3))
		g.parameter()
		g.do(ssa.I32, pick(&g.Random, intComparisons...))
	case g.OneIn(5) || t > ssa.F64:
		g.value(ssa.I32, depth)
	case t.IsFloat():
		g.compute(g.find(t, pick(&g.Random, "eq", "ne", "lt", "le")), depth+1)
	case g.OneIn(5):
		g.value(t, depth)
		g.with(t, "and", 1<<g.Below(t.Bits()))
		g.with(t, pick(&g.Random, "eq", "ne"), 0)
	case depth > 0 && g.OneIn(5):
		g.condition(depth - 1)
		g.condition(depth - 1)
		g.do(ssa.I32, pick(&g.Random, "and", "or", "xor"))
	default:
		g.value(t, depth)
		if g.OneIn(2) {
			g.literal(t)
		} else {
			g.atom(t)
		}
		g.do(t, pick(&g.Random, intComparisons...))
	}
}

func (g *generator) pointerValue(depth int) {
	switch variables := g.readable[pointer]; {
	case depth > 0 && g.OneIn(4):
		g.pointerValue(0)
		g.pointerValue(0)
		g.condition(0)
		g.choose(pointer)
	case len(variables) == 0 || g.OneIn(4+8*(1-min(depth, 1))):
		g.newPointer()
	default:
		g.get(pick(&g.Random, variables...))
	}
}

// linearPointer pushes an address in a linear memory, which may well be out of bounds.
func (g *generator) linearPointer() {
	if g.Focus == Loops && !g.OneIn(3) {
		g.parameter()
		return
	}
	g.masked(maxBase)
	switch {
	case !g.risk():
		g.with(ssa.I32, "add", roomBehind)
	case g.OneIn(3):
		g.with(ssa.I32, "sub", maxBase/2) // close to both ends of the address space
	default:
		g.with(ssa.I32, "add", ssa.PageSize-g.Below(maxIndex))
	}
}

// linearCell is writer.cell for a linear memory.
func (g *generator) linearCell(size int) int64 {
	address := roomBehind + pick(&g.Random, size*g.Below(3), g.Below(24))
	offset := pick(&g.Random, 0, address)
	g.number(ssa.I32, address-offset)
	return int64(offset)
}

// isLinear reports whether pointers lead into a linear memory, so that they may be anything.
func (g *generator) isLinear() bool { return g.pointerType() == ssa.I32 }

// addIndex adds the integer on top of the stack, scaled, to the pointer below it.
func (g *generator) addIndex(t ssa.Type, shift int) {
	switch p := g.pointerType(); {
	case t == ssa.I64 && p == ssa.I32:
		g.do(p, "wrap")
	case t != p:
		g.do(p, pick(&g.Random, "extend_u", "extend_s"))
	}
	if shift > 0 && g.OneIn(4) {
		g.with(g.pointerType(), "mul", 1<<shift)
	} else if shift > 0 {
		g.with(g.pointerType(), "shl", shift)
	}
	g.do(g.pointerType(), "add")
}

// address pushes the address for an access of a size, and returns the offset to add.
// There are few of them, so accesses overlap in every way.
func (g *generator) address(size int) int64 {
	offset := pick(&g.Random, 0, min(size, maxOffset/4)*g.Below(4), g.Below(12), g.Below(maxOffset))
	switch n := g.Below(8); {
	case n < 2 && size <= 16:
		return g.cell(size)
	case n < 6 && len(g.counters) > 0:
		g.element(pick(&g.Random, g.counters...))
	case n == 2:
		g.pointerValue(0)
		shift := g.Below(4)
		g.masked(pick(&g.Random, 1, 3, maxIndex>>shift))
		g.addIndex(ssa.I32, shift)
	default:
		g.pointerValue(0)
	}
	if g.OneIn(5) {
		g.with(g.pointerType(), "add", pick(&g.Random, offset, -g.Below(roomBehind)))
		return 0
	}
	return int64(offset)
}

func (g *generator) access(op *operation, depth int) {
	imm := immediates{offset: g.address(op.access), lane: g.Below(max(op.lanes, 1))}
	for _, t := range op.in[1:] {
		g.value(t, depth-1)
	}
	g.apply(op, imm)
}

// callFor tries to push the result of a call.
func (g *generator) callFor(t ssa.Type) bool {
	index := g.Below(g.current)
	if f := &g.funcs[index]; len(f.Results) != 1 || f.Results[0] != t || !g.affords(index) {
		return false
	}
	g.callWithArguments(index)
	return true
}

func (g *generator) affords(callee int) bool {
	return g.cost+g.repeats*g.funcs[callee].cost < g.maxCost
}

const maxRecursion = 3

func (g *generator) callWithArguments(index int) {
	f := &g.funcs[index]
	f.called = true
	for i, t := range f.Params {
		switch {
		case i == 0 && f.recursive:
			g.masked(maxRecursion)
		case t <= ssa.V128 && g.OneIn(4):
			g.literal(t)
		default:
			g.value(t, g.Below(4)/3)
		}
	}
	g.cost += g.repeats * f.cost
	if firstOther := len(imports) + g.leaves; len(imports) <= index && index < firstOther && g.current >= firstOther && !g.OneIn(4) {
		g.masked(tableSize - 1)
		g.callLeaf()
	} else {
		g.call(index)
	}
}
