package interp

import (
	"math"

	"github.com/sinter/sinter/internal/rt/vm"
	"github.com/sinter/sinter/internal/ssa"
)

// Vary makes other choices where the language leaves some. The store must be empty.
// What differs between two runs with different variations, a program cannot count on.
func (s *Store) Vary(v vm.Variation) {
	s.variation = v
	s.noise.Seed(v.Noise, v.Noise)
	s.space.data.next += v.Shift
	s.space.stack.next += v.Shift
}

func (s *Store) nextNoise() uint64 {
	if s.variation.Noise == vm.AllNoise {
		return math.MaxUint64
	}
	return s.noise.Uint64()
}

// scramble gives a new slot its first contents.
func (s *Store) scramble(slot []byte) {
	for i := 0; s.variation.Noise != 0 && i < len(slot); i++ {
		slot[i] = byte(s.nextNoise())
	}
}

// makesNaNs holds the operations that compute a float. The others only move its bits.
var makesNaNs = func() (set [256]bool) {
	for _, op := range []ssa.Op{
		ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FDiv, ssa.FMin, ssa.FMax, ssa.FSqrt,
		ssa.FCeil, ssa.FFloor, ssa.FTrunc, ssa.FNearest, ssa.Promote, ssa.Demote,
		ssa.VFAdd, ssa.VFSub, ssa.VFMul, ssa.VFDiv, ssa.VFMin, ssa.VFMax, ssa.VFSqrt,
		ssa.VFCeil, ssa.VFFloor, ssa.VFTrunc, ssa.VFNearest, ssa.VPromote, ssa.VDemote,
	} {
		set[op] = true
	}
	return set
}()

// floatLanes describes the lanes of a float shape. A scalar is lane 0.
var floatLanes = [ssa.NumShapes]struct{ sign, quiet, canonical uint64 }{
	ssa.F32x4: {1 << 31, 1 << 22, ssa.CanonicalNaN32},
	ssa.F64x2: {1 << 63, 1 << 51, ssa.CanonicalNaN64},
}

// varyNaNs changes the canonical NaNs that an instruction has just computed. Their
// sign is open. So is the payload below the quiet bit, if an operand is any other NaN.
func (s *Store) varyNaNs(a *activation, in *ssa.Inst, args []ssa.Value) {
	to := in.Shape
	if in.Type.IsFloat() {
		to = ssa.F32x4 + ssa.Shape(in.Type-ssa.F32)
	}
	from := to
	if in.Op == ssa.Promote || in.Op == ssa.Demote || in.Op == ssa.VPromote || in.Op == ssa.VDemote {
		from = ssa.F32x4 + ssa.F64x2 - to
	}
	result, operand := floatLanes[to], floatLanes[from]
	for i := range min(from.Lanes(), to.Lanes()) {
		if a.values[a.at].Lane(to, i) != result.canonical {
			continue
		}
		open := result.sign
		for _, arg := range args {
			if x := a.get(arg).Lane(from, i) &^ operand.sign; x > operand.canonical-operand.quiet && x != operand.canonical {
				open |= result.quiet - 1
			}
		}
		a.values[a.at].SetLane(to, i, result.canonical^open&s.nextNoise())
	}
}
