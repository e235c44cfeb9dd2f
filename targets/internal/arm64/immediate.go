package arm64

// These functions return the fields of an instruction word that hold a number, if it fits.

import (
	"math"
	"math/bits"
)

func bitsOf(w width) int { return 8 << w }

// truncate returns the bits of n that a width has.
func truncate(n int64, w width) uint64 { return uint64(n) & (1<<bitsOf(w) - 1) }

func fitsSigned(n int64, size int) bool { return n == n<<(64-size)>>(64-size) }

// signedField returns n in size bits at a position.
func signedField(n int64, size, position int) uint32 { return uint32(n) & (1<<size - 1) << position }

// addendField encodes 12 bits, which may be shifted up by 12.
func addendField(n int64) (uint32, bool) {
	if uint64(n) < 1<<12 {
		return uint32(n) << 10, true
	}
	return 1<<22 | uint32(n>>12)<<10, n&^(0xfff<<12) == 0
}

// maskField encodes the immediate of a logical instruction: a rotated run of
// ones within an element of 2 to 64 bits, which repeats.
func maskField(n uint64, w width) (uint32, bool) {
	if w == single {
		n = n<<32 | n&math.MaxUint32
	}
	if n == 0 || n == math.MaxUint64 {
		return 0, false
	}
	start := bits.TrailingZeros64(n &^ bits.RotateLeft64(n, 1))
	run := bits.RotateLeft64(n, -start)
	ones := bits.TrailingZeros64(^run)
	element := ones + bits.LeadingZeros64(run)
	if bits.RotateLeft64(n, element) != n {
		return 0, false
	}
	return uint32(element>>6<<22 | -start&(element-1)<<16 | (-2*element|(ones-1))&63<<10), true
}

// extractField encodes the bitfield instruction that takes size bits from a position to the bottom.
func extractField(position, size int) uint32 { return uint32(position<<16 | (position+size-1)<<10) }

// insertField encodes the one that takes size bits from the bottom to a position.
func insertField(position, size int, w width) uint32 {
	return uint32(-position&(bitsOf(w)-1)<<16 | (size-1)<<10)
}

func adrField(n int32) uint32 { return uint32(n)&3<<29 | signedField(int64(n>>2), 19, 5) }

// offsetField encodes the offset of an access in the scaled form o, or else the unscaled one.
func offsetField(o op, w width, offset int64) (op, uint32, bool) {
	if offset&^(0xfff<<w) == 0 {
		return o, uint32(offset>>w) << 10, true
	}
	return o.unscaled(), signedField(offset, 9, 12), fitsSigned(offset, 9)
}

func fitsOffset(offset int64, w width) bool {
	_, _, ok := offsetField(ldr, w, offset)
	return ok
}

// floatByte encodes a float with a sign, three bits of exponent and four of fraction.
func floatByte(n uint64, w width) (uint32, bool) {
	fraction := 52
	if w == single {
		fraction = 23
	}
	b := uint32(n>>(bitsOf(w)-1)<<7 | n>>(fraction-4)&0x7f)
	if w == single {
		return b, uint64(math.Float32bits(float32(floatOfByte(b)))) == n
	}
	return b, math.Float64bits(floatOfByte(b)) == n
}

func floatOfByte(b uint32) float64 {
	return math.Ldexp(float64((1-2*int(b>>7))*int(16+b&15)), int(b>>4&7^4)-7)
}

// vectorByteField places the byte from which a vector constant is made.
func vectorByteField(b uint32) uint32 { return b>>5<<16 | b&31<<5 }

// repeated returns 64 bits that are filled with one lane.
func repeated(lane uint64, w width) uint64 {
	return truncate(int64(lane), w) * (math.MaxUint64 / truncate(-1, w))
}

// vectorConstant finds an instruction that puts n in both halves of a vector.
func vectorConstant(n uint64) (o op, w width, fields uint32, ok bool) {
	if lowBits := n & repeated(1, byteWide); lowBits*0xff == n {
		return moviBytes, double, vectorByteField(uint32(lowBits * 0x0102040810204080 >> 56)), true
	}
	for w := range double + 1 {
		if repeated(n, w) != n {
			continue
		}
		lane := truncate(int64(n), w)
		for shift := 0; shift < bitsOf(w) && w < double; shift += 8 {
			if lane&^(0xff<<shift) == 0 {
				return movi, w, vectorByteField(uint32(lane>>shift)) | uint32(shift/8)<<13, true
			}
			if inverse := truncate(int64(^lane), w); inverse&^(0xff<<shift) == 0 {
				return mvni, w, vectorByteField(uint32(inverse>>shift)) | uint32(shift/8)<<13, true
			}
		}
		if b, ok := floatByte(lane, w); ok && w >= single {
			return fmovVector, w, vectorByteField(b), true
		}
	}
	return 0, 0, 0, false
}

// laneField encodes the number of a lane, for the instructions that are sized by element.
func laneField(lane uint32, w width) uint32 { return lane << (17 + w) }

// accessedLaneField encodes the number of a lane, for a load or store of one.
func accessedLaneField(lane uint32, w width) uint32 { return lane<<w>>3<<30 | lane<<w&7<<10 }

// The ways to shift or extend a register operand.
const (
	shiftLeft = iota << 22
	shiftRight
	shiftSigned
	shiftAround
)

const (
	zeroExtend = 0 << 15
	signExtend = 1 << 15

	scaledIndex = 1 << 12
)

// extendField encodes the extension of the low part of a register, which has width from.
func extendField(kind uint32, from width) uint32 { return kind | uint32(from)<<13 }
