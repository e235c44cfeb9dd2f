package isel

import (
	"encoding/binary"

	"github.com/sinter/sinter/internal/ssa"
)

// Permutation gives the source of each byte of a shuffle's result: 0 to 15 in
// the first input, 16 to 31 in the second.
type Permutation [16]uint8

// Permutation returns what the VShuffle v does, and its inputs. If it needs
// only one, that is both inputs, and every index is below 16.
func (s *Selector) Permutation(v ssa.Value) (p Permutation, first, second ssa.Value) {
	first, second = s.Arg(v, 0), s.Arg(v, 1)
	bits := s.ConstBits(s.Arg(v, 2))
	const fromSecond = 0x1010101010101010
	switch {
	case bits[0]&bits[1]&fromSecond == fromSecond:
		first = second
	case (bits[0]|bits[1])&fromSecond == 0:
		second = first
	}
	if first == second {
		bits = ssa.Bits{bits[0] &^ fromSecond, bits[1] &^ fromSecond}
	}
	binary.LittleEndian.PutUint64(p[:], bits[0])
	binary.LittleEndian.PutUint64(p[8:], bits[1])
	return p, first, second
}

// Bits returns the indices as a vector.
func (p Permutation) Bits() ssa.Bits {
	return ssa.Bits{binary.LittleEndian.Uint64(p[:]), binary.LittleEndian.Uint64(p[8:])}
}

// Swapped returns the permutation that has the same effect on exchanged inputs.
func (p Permutation) Swapped() Permutation {
	for i := range p {
		p[i] ^= 16
	}
	return p
}

// Widen returns p as a permutation of lanes of 1<<width bytes, if it keeps those whole.
func (p Permutation) Widen(width int) (lanes Permutation, ok bool) {
	for i, n := range p {
		lanes[i>>width] = p[i>>width<<width] >> width
		if int(n) != int(lanes[i>>width])<<width|i&(1<<width-1) {
			return lanes, false
		}
	}
	return lanes, true
}

// Matches reports whether p moves whole lanes of 1<<width bytes, taking lane i from source(i).
func (p Permutation) Matches(width int, sameInputs bool, source func(i int) int) bool {
	lanes, ok := p.Widen(width)
	count := 16 >> width
	for i := 0; ok && i < count; i++ {
		ok = int(lanes[i]) == source(i) || sameInputs && int(lanes[i])%count == source(i)%count
	}
	return ok
}
