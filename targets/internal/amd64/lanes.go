package amd64

// The rules that move scalars into and out of vectors, and lanes within them.

import (
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/targets/internal/isel"
)

func init() {
	rules.Set((*selector).broadcast, ssa.VSplat)
	rules.Set((*selector).fromScalar, ssa.VFromScalar)
	rules.Set((*selector).extract, ssa.VExtract, ssa.VExtractS)
	rules.Set((*selector).replace, ssa.VReplace)
	rules.Set((*selector).shuffle, ssa.VShuffle)
}

func (s *selector) broadcast(v ssa.Value) {
	w, scalar := s.LaneWidth(v), s.Arg(v, 0)
	x := s.foldLoad(scalar, 1<<w)
	if size := s.sizeOf(scalar); !x.isAddress() && s.Type(scalar).IsInt() {
		x = s.temp(ssa.V128, inst{op: movToVector[size], size: size}, x)
	}
	s.define(v, inst{op: vpbroadcast[w], size: 1 << w}, x)
}

func (s *selector) fromScalar(v ssa.Value) {
	scalar := s.Arg(v, 0)
	switch x, size := s.operand(scalar), s.sizeOf(scalar); {
	case x.isAddress() || s.Type(scalar).IsInt():
		s.define(v, inst{op: movToVector[size], size: size}, x)
	case size == 8:
		s.define(v, inst{op: vmovqLow}, x)
	default:
		s.define(v, inst{op: vinsertps, imm: 0b1110}, x, x) // the mask clears the other lanes
	}
}

func (s *selector) extract(v ssa.Value) {
	w, lane, x := s.LaneWidth(v), int64(s.Inst(v).Aux), s.in(s.Arg(v, 0))
	i := inst{op: vpextr[w], size: 1 << w, imm: lane}
	switch {
	case s.Type(v).IsFloat() && lane == 0:
		s.Copy(v, x.Operand)
	case s.Type(v) == ssa.F32:
		s.define(v, inst{op: vpshufd, imm: lane}, x)
	case s.Type(v) == ssa.F64:
		s.define(v, inst{op: vpunpckh[3]}, x, x)
	case s.Op(v) == ssa.VExtractS:
		s.define(v, inst{op: [...]mach.Op{movsxb, movsxw}[w], size: 4}, s.temp(ssa.I32, i, x))
	case lane == 0 && w >= 2:
		s.define(v, inst{op: movFromVector[i.size], size: i.size}, x)
	default:
		s.define(v, i, x)
	}
}

func (s *selector) replace(v ssa.Value) {
	w, lane, x, scalar := s.LaneWidth(v), int64(s.Inst(v).Aux), s.in(s.Arg(v, 0)), s.Arg(v, 1)
	switch y := s.foldLoad(scalar, 1<<w); {
	case y.isAddress() || s.Type(scalar).IsInt():
		s.define(v, inst{op: vpinsr[w], size: 1 << w, imm: lane}, x, y)
	case w == 2:
		s.define(v, inst{op: vinsertps, imm: lane << 4}, x, y)
	case lane == 0:
		s.define(v, inst{op: vpblendw, imm: 0xf0}, y, x)
	default:
		s.define(v, inst{op: vpunpckl[3]}, x, y)
	}
}

func (s *selector) shuffle(v ssa.Value) {
	p, first, second := s.Permutation(v)
	x, y := s.in(first), s.in(second)
	if lanes, ok := p.Widen(2); ok && first == second {
		s.define(v, inst{op: vpshufd, imm: laneSelector(lanes)}, x)
		return
	}
	for range 2 {
		if i, ok := matchShuffle(p, first == second); ok {
			s.define(v, i, x, y)
			return
		}
		p, x, y = p.Swapped(), y, x
	}
	// pick gathers the bytes that come from one input, and clears the others.
	pick := func(x input, from uint8) input {
		var mask isel.Permutation
		for i, n := range p {
			mask[i] = n & 15
			if first != second && n&16 != from {
				mask[i] = 0x80
			}
		}
		return s.vector(vpshufb, x, s.constant(mask.Bits()))
	}
	if first == second {
		s.DefineAs(v, pick(x, 0).VReg)
	} else {
		s.define(v, inst{op: vpor}, pick(x, 0), pick(y, 16))
	}
}

// laneSelector packs four lane numbers into an immediate, two bits each.
func laneSelector(lanes isel.Permutation) int64 {
	return int64(lanes[0]&3 | lanes[1]&3<<2 | lanes[2]&3<<4 | lanes[3]&3<<6)
}

// matchShuffle finds one instruction that permutes two inputs as p does.
func matchShuffle(p isel.Permutation, sameInputs bool) (inst, bool) {
	for w := range 4 {
		half := 8 >> w
		if p.Matches(w, sameInputs, func(i int) int { return i/2 + i%2*2*half }) {
			return inst{op: vpunpckl[w]}, true
		}
		if p.Matches(w, sameInputs, func(i int) int { return half + i/2 + i%2*2*half }) {
			return inst{op: vpunpckh[w]}, true
		}
	}
	// The first input of palignr is the upper half.
	if n := int(p[0] & 15); p.Matches(0, sameInputs, func(i int) int { return (n + i) ^ 16 }) {
		return inst{op: vpalignr, imm: int64(n)}, true
	}
	if lanes, ok := p.Widen(1); ok && p.Matches(1, false, func(i int) int { return i | int(lanes[i]&8) }) {
		mask := int64(0)
		for i := range 8 {
			mask |= int64(lanes[i]>>3) << i
		}
		return inst{op: vpblendw, imm: mask}, true
	}
	if lanes, ok := p.Widen(2); ok && lanes[0] < 4 && lanes[1] < 4 && lanes[2] >= 4 && lanes[3] >= 4 {
		return inst{op: vshufps, imm: laneSelector(lanes)}, true
	}
	return inst{}, false
}
