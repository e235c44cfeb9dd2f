package simplify

import (
	"math"

	"github.com/sinter/sinter/internal/ssa"
)

// floatValue returns the value of v if it is a floating-point constant.
func (s *Simplifier) floatValue(v ssa.Value) (float64, bool) {
	switch in := s.f.Inst(v); {
	case in.Op != ssa.Const:
		return 0, false
	case in.Type == ssa.F32:
		return float64(math.Float32frombits(uint32(in.Imm))), true
	default:
		return math.Float64frombits(uint64(in.Imm)), true
	}
}

func (s *Simplifier) floatConst(t ssa.Type, x float64) ssa.Value {
	if t == ssa.F32 {
		return s.f.Const(t, ssa.Bits{uint64(math.Float32bits(float32(x)))})
	}
	return s.f.Const(t, ssa.Bits{math.Float64bits(x)})
}

// floatRule has only rewrites that are exact. x*1 and x-0 are not x: they make a signalling NaN quiet.
func (s *Simplifier) floatRule(v ssa.Value) ssa.Value {
	f := s.f
	op, t, x := f.Op(v), f.Type(v), f.Arg(v, 0)
	inner := f.Op(x)
	switch {
	case op == ssa.FNeg && inner == ssa.FNeg:
		return f.Arg(x, 0)
	case op == ssa.FAbs && (inner == ssa.FAbs || inner == ssa.FNeg || inner == ssa.FCopysign):
		return s.become(v, ssa.FAbs, f.Arg(x, 0))
	case op.Is(ssa.FloatRound) && (inner.Is(ssa.FloatRound) || inner == ssa.FromIntS || inner == ssa.FromIntU):
		return x
	case !op.Is(ssa.FloatBinary):
		return ssa.None
	}
	x, y := s.operands(v)
	k, isConst := s.floatValue(y)
	switch {
	case !isConst:
	case op == ssa.FMul && k == 2:
		return s.become(v, ssa.FAdd, x, x)
	case op == ssa.FCopysign && f.ConstBits(y)[0]>>(t.Bits()-1) == 0:
		return s.become(v, ssa.FAbs, x)
	case op == ssa.FDiv:
		// The reciprocal of a power of two is exact, if it is a normal number of either width.
		if fraction, exponent := math.Frexp(k); math.Abs(fraction) == 0.5 && -120 < exponent && exponent < 120 {
			return s.become(v, ssa.FMul, x, s.floatConst(t, 1/k))
		}
	}
	return ssa.None
}

// floatCompareRule compares promoted values in their own width.
func (s *Simplifier) floatCompareRule(v ssa.Value) ssa.Value {
	f := s.f
	x, y := s.operands(v)
	narrow := func(v ssa.Value) ssa.Value {
		if f.Op(v) == ssa.Promote {
			return f.Arg(v, 0)
		}
		if k, ok := s.floatValue(v); ok && math.Abs(k) <= math.MaxFloat32 && float64(float32(k)) == k {
			return s.floatConst(ssa.F32, k)
		}
		return ssa.None
	}
	if f.Op(x) != ssa.Promote && f.Op(y) != ssa.Promote {
		return ssa.None
	}
	x, y = narrow(x), narrow(y)
	if x == ssa.None || y == ssa.None {
		return ssa.None
	}
	return s.become(v, f.Op(v), x, y)
}
