package arm64

// The rules for shifts, and for shifts and masks that together move a field of bits.

import (
	"math/bits"

	"github.com/sinter/sinter/internal/ssa"
)

// runOf returns where the ones of a mask are, if they are all adjacent.
func runOf(mask uint64) (position, size int, ok bool) {
	position, size = bits.TrailingZeros64(mask), bits.OnesCount64(mask)
	return position, size, mask != 0 && mask>>position == 1<<size-1
}

// maskOf returns x and the mask if the current rule can absorb v, and v is x and a constant.
func (s *selector) maskOf(v ssa.Value) (x ssa.Value, mask uint64, ok bool) {
	x, n, ok := s.withConstant(v, ssa.And)
	return x, truncate(n, s.widthOf(v)), ok
}

var variableShifts = [ssa.NumOps]op{ssa.Shl: lslv, ssa.ShrU: lsrv, ssa.ShrS: asrv, ssa.Rotr: rorv, ssa.Rotl: rorv}

func (s *selector) shift(v ssa.Value) {
	op, x, count, w := s.Op(v), s.Arg(v, 0), s.Arg(v, 1), s.widthOf(v)
	n, isConst := s.IntValue(count)
	if op == ssa.Rotl {
		n = -n
	}
	switch amount := int(n) & (bitsOf(w) - 1); {
	case !isConst:
		if s.Op(count) == ssa.ExtendS || s.Op(count) == ssa.ExtendU { // only the low bits count
			count = s.Arg(count, 0)
		}
		by := s.in(count)
		if op == ssa.Rotl {
			by = s.temp(ssa.I32, neg.of(single), by)
		}
		s.define(v, variableShifts[op].of(w), s.in(x), by)
	case amount == 0:
		s.Copy(v, s.Use(x))
	case op == ssa.Shl:
		s.shiftUp(v, x, amount)
	case op == ssa.ShrU || op == ssa.ShrS:
		s.shiftDown(v, x, amount)
	default:
		s.define(v, extr.with(w, uint32(amount)<<10), s.in(x), s.in(x))
	}
}

// lowField returns v as the extension of the low size bits of x, which may be all of v.
func (s *selector) lowField(v ssa.Value) (x ssa.Value, size int, isSigned bool) {
	if x, kind, from, ok := s.extension(v); ok {
		return x, bitsOf(from), kind == signExtend
	}
	if x, mask, ok := s.maskOf(v); ok && mask != 0 && mask&(mask+1) == 0 {
		return x, bits.Len64(mask), false
	}
	return v, s.Type(v).Bits(), false
}

func (s *selector) shiftUp(v, x ssa.Value, amount int) {
	w, o := s.widthOf(v), ubfiz
	x, size, isSigned := s.lowField(x)
	if room := bitsOf(w) - amount; size >= room {
		o, size = lsl, room
	} else if isSigned {
		o = sbfiz
	}
	s.define(v, o.with(w, insertField(amount, size, w)), s.in(x))
}

func (s *selector) shiftDown(v, x ssa.Value, amount int) {
	w, isSigned := s.widthOf(v), s.Op(v) == ssa.ShrS
	whole, extract, insert := lsr, ubfx, ubfiz
	if isSigned {
		whole, extract, insert = asr, sbfx, sbfiz
	}
	inner, up, isShifted := s.shiftOf(x, ssa.Shl)
	switch low, size, lowIsSigned := s.lowField(x); {
	case isShifted && up <= amount:
		s.define(v, extract.with(w, extractField(amount-up, bitsOf(w)-amount)), s.in(inner))
	case isShifted:
		s.define(v, insert.with(w, insertField(up-amount, bitsOf(w)-up, w)), s.in(inner))
	case low != x && amount < size && lowIsSigned == isSigned:
		s.define(v, extract.with(w, extractField(amount, size-amount)), s.in(low))
	default:
		s.define(v, whole.with(w, extractField(amount, bitsOf(w)-amount)), s.in(x))
	}
}

// maskedShift covers v, which is x and a mask, if x is a shift and the two move one field.
func (s *selector) maskedShift(v, x ssa.Value, mask uint64) bool {
	if s.Absorbs(x, ssa.Wrap) {
		x = s.Arg(x, 0)
	}
	w := s.widthOf(x)
	position, size, isRun := runOf(mask)
	inner, amount, isShifted := s.shiftOf(x, s.Op(x))
	switch op := s.Op(x); {
	case !isRun || !isShifted:
		return false
	case position == 0 && (op == ssa.ShrU || op == ssa.ShrS && amount+size <= bitsOf(w)):
		s.define(v, ubfx.with(w, extractField(amount, min(size, bitsOf(w)-amount))), s.in(inner))
	case op == ssa.Shl && position <= amount && amount < position+size:
		s.define(v, ubfiz.with(w, insertField(amount, position+size-amount, w)), s.in(inner))
	default:
		return false
	}
	return true
}

// funnel covers v, which merges high and low, if those are shifts that fill each other's gap.
func (s *selector) funnel(v, high, low ssa.Value) bool {
	x, up, isUp := s.shiftOf(high, ssa.Shl)
	y, down, isDown := s.shiftOf(low, ssa.ShrU)
	if !isUp || !isDown || up+down != s.Type(v).Bits() {
		return false
	}
	s.define(v, extr.with(s.widthOf(v), uint32(down)<<10), s.in(x), s.in(y))
	return true
}

// insert covers v, which is kept or added, if kept clears a field and added fills just that.
func (s *selector) insert(v, kept, added ssa.Value) bool {
	w := s.widthOf(v)
	x, mask, isMasked := s.maskOf(kept)
	position, size, isRun := runOf(truncate(int64(^mask), w))
	if !isMasked || !isRun {
		return false
	}
	if position > 0 {
		inner, amount, ok := s.shiftOf(added, ssa.Shl)
		if !ok || amount != position {
			return false
		}
		added = inner
	}
	y, available, isSigned := s.lowField(added)
	if isSigned || min(available, bitsOf(w)-position) != size {
		return false
	}
	i := bfi.with(w, insertField(position, size, w))
	if position == 0 {
		i.op = bfxil
	}
	s.define(v, i.updating(), s.Use(x), s.in(y))
	return true
}
