// Package sample makes the values and the calls with which to try a program.
package sample

import (
	"math"

	"github.com/sinter/sinter/internal/ssa"
)

// Random is a source of random numbers (SplitMix64). Its value is its whole
// state, so a copy repeats it.
type Random uint64

// Bits returns 64 random bits.
func (r *Random) Bits() uint64 {
	*r += 0x9e3779b97f4a7c15
	x := uint64(*r)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Below returns a number from 0 to n-1.
func (r *Random) Below(n int) int { return int(r.Bits() >> 32 * uint64(n) >> 32) }

// Between returns a number from low to high.
func (r *Random) Between(low, high int) int { return low + r.Below(high-low+1) }

// OneIn reports true once in n times.
func (r *Random) OneIn(n int) bool { return r.Below(n) == 0 }

// Pick returns one of the choices.
func Pick[T any](r *Random, choices ...T) T { return choices[r.Below(len(choices))] }

// Value returns a value of type t, more often than not one at which operations
// change their behaviour. A reference is null.
func (r *Random) Value(t ssa.Type) (value ssa.Bits) {
	switch {
	case t.IsInt():
		value[0] = r.integer(t.Bits())
	case t.IsFloat():
		value[0] = r.float(t)
	case t == ssa.V128 && r.OneIn(6):
		const lowNibbles = 0x0f0f0f0f0f0f0f0f // indices of bytes
		word := Pick(r, 0, 0, math.MaxUint64, math.Float64bits(-3), FloatBits(ssa.F32, 1)*(1<<32+1))
		value = Pick(r, ssa.Bits{word, word}, ssa.Bits{word, word}, ssa.Bits{r.Bits() & lowNibbles, r.Bits() & lowNibbles})
	case t == ssa.V128:
		shape, same := ssa.Shape(r.Between(int(ssa.I8x16), int(ssa.F64x2))), r.OneIn(4)
		var lane uint64
		for i := range shape.Lanes() {
			switch {
			case same && i > 0:
			case shape.LaneType().IsFloat():
				lane = r.float(shape.LaneType())
			default:
				lane = r.integer(shape.LaneBits())
			}
			value.SetLane(shape, i, lane)
		}
	}
	return value
}

func (r *Random) integer(width int) (n uint64) {
	switch r.Below(13) {
	case 0, 1:
		n = uint64(r.Between(-2, 4))
	case 2:
		n = uint64(r.Between(-8, 70))
	case 3:
		n = 1 << r.Below(width)
	case 4:
		n = 1<<Pick(r, 7, 8, 12, 15, 16, 31, 32, width-1, width-1) + uint64(r.Between(-1, 1))
	case 5:
		n = -(1 << r.Below(width)) - uint64(r.Below(2))
	case 6:
		n = (1<<r.Below(width) - 1) << Pick(r, 0, r.Below(width))
	case 7:
		n = uint64(int64(r.Bits()) >> r.Below(64))
	case 8: // these three are where the encodings of immediates change
		n = Pick(r, r.Bits()>>40, r.Bits()>>48<<(16*r.Below(4)))
		n = Pick(r, n, n, -n, ^n)
	case 9:
		run := uint64(1<<r.Below(33)-1) << r.Below(32)
		n = Pick(r, run&0xff*0x0101010101010101, run&math.MaxUint32*(1<<32+1))
	case 10:
		n = ^(uint64(1<<r.Below(width)-1) << r.Below(width))
	default:
		n = r.Bits()
	}
	return n << (64 - width) >> (64 - width)
}

var edgeFloats = []float64{
	0, 0, 0.1, 0.1328125, 0.25, 0.5, 1, 1, 1.5, 2, 2.5, 4, 31, 32,
	1 << 23, 1 << 24, 1 << 31, 1<<31 + 1, 1 << 32, 1 << 52, 1 << 53, 1 << 63, 1 << 64,
	math.SmallestNonzeroFloat32, math.MaxFloat32, math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1),
}

func (r *Random) float(t ssa.Type) (bits uint64) {
	sign := uint64(1) << (t.Bits() - 1)
	switch r.Below(16) {
	case 0:
		payload := Pick(r, quietNaN(t), quietNaN(t)|1, 1, r.Bits())
		bits = FloatBits(t, math.Inf(1)) | payload&(sign-1)
	case 1, 2:
		bits = r.Bits() & (sign - 1)
	case 3, 4, 5, 6:
		bits = FloatBits(t, Pick(r, edgeFloats...))
	case 7:
		bits = (FloatBits(t, Pick(r, edgeFloats...)) + uint64(r.Between(-1, 1))) & (sign - 1)
	default:
		bits = FloatBits(t, float64(r.Below(2000))/Pick(r, 1.0, 2, 8, 10))
	}
	if r.OneIn(3) {
		bits |= sign
	}
	return bits
}

// FloatBits returns the bits of x as a float of type t.
func FloatBits(t ssa.Type, x float64) uint64 {
	if t == ssa.F64 {
		return math.Float64bits(x)
	}
	bits, _ := ssa.EvalScalar(ssa.Demote, ssa.F64, ssa.F32, math.Float64bits(x), 0)
	return bits
}

func quietNaN(t ssa.Type) uint64 {
	if t == ssa.F32 {
		return ssa.CanonicalNaN32
	}
	return ssa.CanonicalNaN64
}

// boundaries lists the values of type t that any test should try.
func boundaries(t ssa.Type) (values []ssa.Bits) {
	sign := uint64(1) << (min(t.Bits(), 64) - 1)
	var words []uint64
	switch {
	case t.IsInt():
		words = []uint64{0, 1, sign | (sign - 1), sign, sign - 1, 2}
	case t.IsFloat():
		words = []uint64{0, FloatBits(t, 1), FloatBits(t, -1), sign, FloatBits(t, math.Inf(1)), quietNaN(t), FloatBits(t, math.Inf(-1)), 1}
	case t == ssa.V128:
		for _, word := range []uint64{0, 0x0101010101010101, math.MaxUint64, 0x8000000080000000, 0x7fff7fff7fff7fff} {
			values = append(values, ssa.Bits{word, word})
		}
	default:
		words = []uint64{0}
	}
	for _, word := range words {
		values = append(values, ssa.Bits{word})
	}
	return values
}

// Shuffle returns 16 byte indices below 32, often in a pattern that a CPU has an instruction for.
func (r *Random) Shuffle() (indices ssa.Bits) {
	width := Pick(r, 1, 2, 4, 8)
	lanes, pattern, start, sources := 16/width, r.Below(10), r.Below(32), Pick(r, 1, 2, 2)
	flip, stray := r.Below(2)*lanes, r.Below(3*lanes) // to swap the operands, and to spoil one lane
	for i := range lanes {
		lane := [...]int{
			r.Below(32), r.Below(32),
			start,                             // broadcast
			start + i,                         // slide
			i/2 + i%2*lanes + start%2*lanes/2, // interleave
			2*i + start%2,                     // even or odd lanes
			i + r.Below(2)*lanes,              // blend
			i ^ start%lanes,                   // reverse in groups
			i&^1 + start%2 + i%2*lanes,        // transpose
			i,
		}[pattern] + flip
		if i == stray {
			lane = r.Below(32)
		}
		lane %= sources * lanes
		for j := range width {
			indices.SetLane(ssa.I8x16, i*width+j, uint64(lane*width+j))
		}
	}
	return indices
}
