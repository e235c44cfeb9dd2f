package arm64

// An access to the instance's memory adds three things: the context, an index
// and an offset. An instruction adds only two, so this pass, which runs before
// selection, makes a pointer of two of them and has the access go through that.
//
// Accesses with one index share its pointer, as do those at constant addresses
// in one page, but never across a call, where it would cost a saved register. A
// pointer that does not change in a loop without calls is made ahead of the loop.

import (
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

type pointers struct {
	f       *ssa.Func
	dom     *ssa.Dominators
	loops   *ssa.Loops
	context ssa.Value

	made   []pointer // by the value that is added to the context
	calls  []int32   // by rank: how many earlier blocks have calls
	spells []int32   // by rank: the spell in which the block ends
	// A spell is a connected piece of code that has no calls.
	spell, lastSpell int32
}

type pointer struct {
	value ssa.Value
	spell int32
}

func (p *pointers) share(f *ssa.Func, dom *ssa.Dominators, loops *ssa.Loops) {
	*p = pointers{f: f, dom: dom, loops: loops, made: p.made[:0], calls: append(p.calls[:0], 0), spells: p.spells[:0]}
	for rank, b := range loops.Order {
		count := p.calls[rank]
		for v := f.First(b); v != ssa.None && count == p.calls[rank]; v = f.Next(v) {
			if f.Op(v).Has(ssa.Calls) {
				count++
			}
		}
		p.calls = append(p.calls, count)
	}
	for _, b := range loops.Order {
		p.enter(b)
		for v := f.First(b); v != ssa.None; v = f.Next(v) {
			if in := f.Inst(v); in.Op.Has(ssa.Calls) {
				p.startSpell()
			} else if (in.Op.IsLoad() || in.Op.IsStore()) && in.Aux != ssa.Raw {
				p.rewrite(v)
			}
		}
		p.spells = append(p.spells, p.spell)
	}
}

func (p *pointers) startSpell() { p.lastSpell++; p.spell = p.lastSpell }

func (p *pointers) hasCalls(b ssa.Block) bool {
	loop := &p.loops.List[p.loops.Of(b)]
	return p.calls[loop.Start] != p.calls[loop.End]
}

// enter goes on with the spell that leads to b, if there is only one.
func (p *pointers) enter(b ssa.Block) {
	p.spell = 0
	continues := !p.loops.IsHeader(b) || !p.hasCalls(b)
	for _, e := range p.f.Preds(b) {
		if rank := int(p.loops.Rank(e.Block)); rank < len(p.spells) {
			continues = continues && (p.spell == 0 || p.spell == p.spells[rank])
			p.spell = p.spells[rank]
		}
	}
	if !continues || p.spell == 0 {
		p.startSpell()
	}
}

func (p *pointers) rewrite(access ssa.Value) {
	f := p.f
	index, offset, w := f.Arg(access, 0), f.Inst(access).Imm, accessWidth(f, access)
	var at ssa.Value
	switch n, isConst := f.IntValue(index); {
	case isConst:
		offset += int64(uint32(n))
		if at = p.contextValue(); !fitsOffset(offset, w) {
			at, offset = p.plus(f.Int(ssa.I64, offset&^0xfff), access), offset&0xfff
		}
	case p.find(index, access) != ssa.None && fitsOffset(offset, w):
		at = p.find(index, access)
	case offset == 0:
		return
	case !fitsOffset(offset, w) && p.placeAhead(index, access) == ssa.None && p.placeAhead(f.Zero(ssa.I64), access) != ssa.None:
		base, c := p.plus(f.Int(ssa.I64, offset), access), f.AheadOf(access) // of an array that the loop walks
		at, offset = c.Binary(ssa.Add, base, c.Unary(ssa.ExtendU, ssa.I64, index)), 0
	default:
		at = p.plus(index, access)
	}
	f.SetArg(access, 0, at)
	f.Inst(access).Aux, f.Inst(access).Imm = ssa.Raw, offset
}

func (p *pointers) contextValue() ssa.Value {
	if p.context == ssa.None {
		c := p.f.AheadOf(p.f.First(ssa.Entry))
		p.context = c.Emit(ssa.Inst{Op: ssa.Context, Type: ssa.I64})
	}
	return p.context
}

// find returns the context plus x, if the access can use one that has been made.
func (p *pointers) find(x, access ssa.Value) ssa.Value {
	if int(x) < len(p.made) && p.made[x].spell == p.spell && p.dom.Dominates(p.f.BlockOf(p.made[x].value), p.f.BlockOf(access)) {
		return p.made[x].value
	}
	return ssa.None
}

// placeAhead returns the last instruction ahead of the access's loop, if something made from x should go there.
func (p *pointers) placeAhead(x, access ssa.Value) ssa.Value {
	b := p.f.BlockOf(access)
	if loop := &p.loops.List[p.loops.Of(b)]; loop.Depth > 0 && !p.hasCalls(b) && loop.End-loop.Start <= maxHoistedBlocks {
		if ahead := p.dom.Idom(loop.Header); p.dom.Dominates(ahead, b) && (p.f.IsConst(x) || p.dom.Dominates(p.f.BlockOf(x), ahead)) {
			return p.f.Last(ahead)
		}
	}
	return ssa.None
}

// In a loop of more blocks than this, registers are worth more than an addition.
const maxHoistedBlocks = 32

// plus returns the context plus x, for an access.
func (p *pointers) plus(x, access ssa.Value) ssa.Value {
	if v := p.find(x, access); v != ssa.None {
		return v
	}
	context, addend, place := p.contextValue(), x, p.placeAhead(x, access)
	if place == ssa.None {
		place = access
	}
	c := p.f.AheadOf(place)
	if p.f.Type(x) == ssa.I32 {
		addend = c.Unary(ssa.ExtendU, ssa.I64, x)
	}
	if n := len(p.made); int(x) >= n {
		p.made = slices.Grow(p.made, int(x)+1-n)[:x+1]
		clear(p.made[n:])
	}
	p.made[x] = pointer{c.Binary(ssa.Add, context, addend), p.spell}
	return p.made[x].value
}
