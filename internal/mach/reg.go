package mach

import "math/bits"

// Reg is a machine register. Integer registers are numbered from 0 and vector
// registers from FirstVector, each in the order of the hardware's own numbers.
type Reg uint8

// FirstVector is the number of the first register for floats and vectors.
const FirstVector Reg = 32

// Class is a kind of register.
type Class uint8

// The register classes.
const (
	Integer Class = iota
	Vector        // also holds floats
	NumClasses
)

// Class returns r's class.
func (r Reg) Class() Class { return Class(r / FirstVector) }

// Number returns the hardware's number for r within its class.
func (r Reg) Number() uint8 { return uint8(r % FirstVector) }

// RegSet is a set of registers.
type RegSet uint64

// SetOf returns the set of the given registers.
func SetOf(regs ...Reg) RegSet {
	var s RegSet
	for _, r := range regs {
		s |= 1 << r
	}
	return s
}

// Regs returns the set of all registers of class c.
func (c Class) Regs() RegSet { return (1<<FirstVector - 1) << (Reg(c) * FirstVector) }

// Has reports whether r is in the set.
func (s RegSet) Has(r Reg) bool { return s>>(r&63)&1 != 0 }

// Len returns the number of registers in the set.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// First returns the lowest register of a set that is not empty.
func (s RegSet) First() Reg { return Reg(bits.TrailingZeros64(uint64(s))) }

// All iterates over the set, from its lowest register up.
func (s RegSet) All(yield func(Reg) bool) {
	for ; s != 0 && yield(s.First()); s &= s - 1 {
	}
}
