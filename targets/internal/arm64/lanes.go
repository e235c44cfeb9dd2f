package arm64

// The rules that move scalars into and out of vectors, and lanes within them.

import (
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

// laneOf returns a vector register and a lane of it that holds a scalar, if the scalar is in one anyway.
func (s *selector) laneOf(scalar ssa.Value, w width) (x ssa.Value, lane uint32, ok bool) {
	if s.Absorbs(scalar, ssa.VExtract) && s.LaneWidth(scalar) == w {
		return s.Arg(scalar, 0), s.Inst(scalar).Aux, true
	}
	return scalar, 0, s.Type(scalar).IsFloat()
}

func sourceField(lane uint32, w width) uint32 { return lane << (11 + w) }

func (s *selector) broadcast(v ssa.Value) {
	w, scalar := s.LaneWidth(v), s.Arg(v, 0)
	switch x, lane, inLane := s.laneOf(scalar, w); {
	case s.foldLoad(v, scalar, ld1r.of(w)):
	case inLane:
		s.define(v, dupLane.with(w, laneField(lane, w)), s.in(x))
	default:
		s.direct(v, dup.of(w))
	}
}

func (s *selector) fromScalar(v ssa.Value) {
	w, scalar := s.LaneWidth(v), s.Arg(v, 0)
	switch x, lane, inLane := s.laneOf(scalar, w); {
	case s.foldLoad(v, scalar, ldrF.of(w)):
	case inLane:
		s.define(v, laneToLow.with(w, laneField(lane, w)), s.in(x))
	default:
		s.direct(v, fmovIn.of(w))
	}
}

func (s *selector) extract(v ssa.Value) {
	w, lane, o := s.LaneWidth(v), s.Inst(v).Aux, umov
	switch {
	case s.Type(v).IsFloat() && lane == 0:
		s.Copy(v, s.in(s.Arg(v, 0)))
		return
	case s.Type(v).IsFloat():
		o = laneToLow
	case s.Op(v) == ssa.VExtractS:
		o = smov
	}
	s.direct(v, o.with(w, laneField(lane, w)))
}

func (s *selector) replace(v ssa.Value) {
	w, lane, old, scalar := s.LaneWidth(v), s.Inst(v).Aux, s.in(s.Arg(v, 0)), s.Arg(v, 1)
	switch x, source, inLane := s.laneOf(scalar, w); {
	case s.foldLoad(v, scalar, ld1Lane.with(w, accessedLaneField(lane, w)).updating(), old):
	case inLane:
		s.define(v, insLane.with(w, laneField(lane, w)|sourceField(source, w)).updating(), old, s.in(x))
	default:
		s.define(v, ins.with(w, laneField(lane, w)).updating(), old, s.in(scalar))
	}
}

// interleavings gives for each instruction the source of lane i, when a vector has n lanes.
var interleavings = [...]struct {
	op     op
	source func(i, n int) int
}{
	{zip1, func(i, n int) int { return i/2 + i%2*n }},
	{lanes2("zip2", 0x4e007800), func(i, n int) int { return n/2 + i/2 + i%2*n }},
	{lanes2("uzp1", 0x4e001800), func(i, _ int) int { return 2 * i }},
	{lanes2("uzp2", 0x4e005800), func(i, _ int) int { return 2*i + 1 }},
	{lanes2("trn1", 0x4e002800), func(i, n int) int { return i&^1 + i%2*n }},
	{lanes2("trn2", 0x4e006800), func(i, n int) int { return i | 1 + i%2*n }},
}

// reversals reverse the lanes within groups of each width.
var reversals = [...]op{half: lanes1("rev16", 0x4e201800), single: lanes1("rev32", 0x6e200800), double: rev64}

func (s *selector) shuffle(v ssa.Value) {
	p, first, second := s.Permutation(v)
	x, y := s.in(first), s.in(second)
	if i, ok := permuteOne(p); ok && first == second {
		s.define(v, i, x)
		return
	}
	for range 2 {
		if i, ok := permuteTwo(p, first == second); ok {
			s.define(v, i, x, y)
			return
		}
		p, x, y = p.Swapped(), y, x
	}
	// A table of two registers would need them to be adjacent. The second lookup leaves alone what it does not find.
	result := s.vector(tbl.of(byteWide), x, s.constant(p.Bits()))
	if first != second {
		result = s.vector(tbx.of(byteWide).updating(), result, y, s.constant(p.Swapped().Bits()))
	}
	s.DefineAs(v, result.VReg)
}

// permuteOne finds an instruction that permutes one input as p does.
func permuteOne(p isel.Permutation) (inst, bool) {
	for w := range double + 1 {
		if lane := int(p[0] >> w); p.Matches(int(w), false, func(int) int { return lane }) {
			return dupLane.with(w, laneField(uint32(lane), w)), true
		}
		for group := w + 1; group <= double; group++ {
			if p.Matches(int(w), false, func(i int) int { return i ^ (1<<(group-w) - 1) }) {
				return reversals[group].of(w), true
			}
		}
	}
	return inst{}, false
}

// permuteTwo finds an instruction that permutes two inputs as p does.
func permuteTwo(p isel.Permutation, sameInputs bool) (inst, bool) {
	if start := int(p[0] & 15); p.Matches(0, sameInputs, func(i int) int { return start + i }) {
		return ext.with(byteWide, sourceField(uint32(start), byteWide)), true
	}
	for w := range double + 1 {
		n := 16 >> w
		for _, form := range interleavings {
			if p.Matches(int(w), sameInputs, func(i int) int { return form.source(i, n) }) {
				return form.op.of(w), true
			}
		}
		lanes, isWhole := p.Widen(int(w))
		for changed := 0; isWhole && changed < n; changed++ {
			source := int(lanes[changed])
			if (sameInputs || source >= n) && p.Matches(int(w), sameInputs, func(i int) int {
				if i == changed {
					return source
				}
				return i
			}) {
				return insLane.with(w, laneField(uint32(changed), w)|sourceField(uint32(source%n), w)).updating(), true
			}
		}
	}
	return inst{}, false
}
