package arm64

// The rules for scalar floats. The hardware's minimum, maximum and saturating
// conversions are WebAssembly's. Beyond its float, a register may hold anything.

import "github.com/sinter/sinter/internal/ssa"

func init() {
	for operation, o := range map[ssa.Op]op{
		ssa.FMul: float2("fmul", 0x1e200800), ssa.FDiv: float2("fdiv", 0x1e201800),
		ssa.FAdd: float2("fadd", 0x1e202800), ssa.FSub: float2("fsub", 0x1e203800),
		ssa.FMax: float2("fmax", 0x1e204800), ssa.FMin: float2("fmin", 0x1e205800),
		ssa.FAbs: float1("fabs", 0x1e20c000), ssa.FNeg: float1("fneg", 0x1e214000), ssa.FSqrt: float1("fsqrt", 0x1e21c000),
		ssa.FNearest: float1("frintn", 0x1e244000), ssa.FCeil: float1("frintp", 0x1e24c000),
		ssa.FFloor: float1("frintm", 0x1e254000), ssa.FTrunc: float1("frintz", 0x1e25c000),
		ssa.Promote: define("fcvt <Dd>, <Sn>", 0x1e22c000, fixed), ssa.Demote: define("fcvt <Sd>, <Dn>", 0x1e624000, fixed),
	} {
		rules[operation] = func(s *selector, v ssa.Value) { s.direct(v, o.of(s.widthOf(v))) }
	}
	rules.Set(toInteger(fcvtzs), ssa.ToIntS, ssa.ToIntSatS)
	rules.Set(toInteger(fcvtzu), ssa.ToIntU, ssa.ToIntSatU)
	rules.Set(fromInteger(scvtf), ssa.FromIntS)
	rules.Set(fromInteger(ucvtf), ssa.FromIntU)
	rules.Set((*selector).bitcast, ssa.Bitcast)
	rules.Set((*selector).copysign, ssa.FCopysign)
}

func toInteger(forms converter) func(*selector, ssa.Value) {
	return func(s *selector, v ssa.Value) { s.direct(v, forms[s.widthOf(v)].of(s.widthOf(s.Arg(v, 0)))) }
}

func fromInteger(forms converter) func(*selector, ssa.Value) {
	return func(s *selector, v ssa.Value) { s.direct(v, forms[s.widthOf(s.Arg(v, 0))].of(s.widthOf(v))) }
}

func (s *selector) bitcast(v ssa.Value) {
	move, load := fmovOut, ldr
	if s.Type(v).IsFloat() {
		move, load = fmovIn, ldrF
	}
	if !s.foldLoad(v, s.Arg(v, 0), load.of(s.widthOf(v))) {
		s.direct(v, move.of(s.widthOf(v)))
	}
}

func (s *selector) copysign(v ssa.Value) {
	sign := s.Const(s.Type(v), ssa.Bits{1 << (s.Type(v).Bits() - 1)})
	s.define(v, bit.of(byteWide).updating(), s.in(s.Arg(v, 0)), s.in(s.Arg(v, 1)), s.in(sign))
}
