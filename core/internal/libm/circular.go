package libm

import (
	"math"

	"github.com/sinter/sinter/core/internal/libm/pair"
	"github.com/sinter/sinter/internal/ssa"
)

// quarter is the number of steps in a right angle.
const quarter = 64

// sines has a row for each step of a turn: the first 26 bits of its sine, and the rest.
var sines = &table{"sines", 2, func() []float64 {
	rows := make([]float64, 2*4*quarter)
	stepSine, stepCosine := pair.Sincos(pair.HalfPi.Div(pair.Of(quarter)))
	sine, cosine := pair.Of(0), pair.One
	for i := 1; i <= quarter; i++ {
		sine, cosine = sine.Mul(stepCosine).Add(cosine.Mul(stepSine)), cosine.Mul(stepCosine).Add(sine.Mul(stepSine).Neg())
		hi, lo := split(sine, 0x1p-26)
		for _, row := range []int{i, 2*quarter - i} {
			copy(rows[2*row:], []float64{hi, lo})
			copy(rows[2*(row+2*quarter):], []float64{-hi, -lo})
		}
	}
	return rows
}}

// angle is n steps and a rest r.
type angle struct {
	n       ssa.Value
	r       sum // with 26 bits in its first part
	sineGap num // sin(r) - r
	cosGap  num // cos(r) - 1
}

const stepsInRadian = 2 * quarter / math.Pi

// reduceAngle takes whole steps off x. It returns from the function if x is not finite.
func (w *writer) reduceAngle(x num) angle {
	reduced := w.either(w.within(x, (1<<29-1)/stepsInRadian),
		func() []ssa.Value { return w.reduceSmallAngle(x) },
		func() []ssa.Value { return w.reduceGreatAngle(x) })
	n, lead, rest := reduced[0], reduced[1], reduced[2]
	halves, r := w.halves(lead), w.add(lead, rest)
	square := w.mul(r, r)
	return angle{
		n: n, r: sum{halves.hi, w.add(halves.lo, rest)},
		sineGap: w.mul(w.mul(square, r), w.polynomial(square, -1.0/6, 1.0/120, -1.0/5040)),
		cosGap:  w.mul(square, w.polynomial(square, -1.0/2, 1.0/24, -1.0/720)),
	}
}

// reduceSmallAngle yields the number n of steps in x, and the two parts of what is left, as Cody and
// Waite did: the step comes in pieces whose products with n, which has 29 bits, are exact.
func (w *writer) reduceSmallAngle(x num) []ssa.Value {
	n, bits := w.nearest(w.times(stepsInRadian, x))
	var products []num
	left := pair.HalfPi
	for _, unit := range []float64{0x1p-22, 0x1p-45, 0x1p-68} {
		piece := leading(left.Hi, unit)
		products, left = append(products, w.times(piece/quarter, n)), left.Add(pair.Of(-piece))
	}
	lead := w.exactSum(w.sub(w.sub(x, products[0]), products[1]), w.neg(products[2]))
	rest := w.sub(lead.lo, w.times(left.Add(pair.Of(pair.HalfPiRest)).Hi/quarter, n))
	return []ssa.Value{bits, lead.hi, rest}
}

// turnsInRadian is 1/2π, with turnPlaces binary places, from its lowest word up.
var turnsInRadian = []uint64{
	0xd7ec47e357421580, 0xce7de294a4ba9afe, 0xeeb1faf97c5ecf41, 0x8fd9a797fa8b5d49, 0x9fb3c9f2c26dd3d1,
	0xc462d6829b47db4d, 0x25fff7816603fbcb, 0x17e2ef7e4a0ec7fe, 0x758e60d4ce7d2721, 0x1c09ad17df904e64,
	0x8d7d4baed1213a67, 0x7ac72c4a69cfba20, 0x4bba827464873f87, 0x1b8e909374b80192, 0x58eaf7aef1586dc9,
	0xa5664f10e4107f94, 0xd5f47d4d377036d8, 0x60db9391054a7f09, 0x00000000000028be, 0,
}

const (
	turnPlaces = 1168
	digitBits  = 28 // so that a product of two fits in an integer, and any one in a double
	turnDigits = 7  // the two lowest are only good for their carries
)

// reduceGreatAngle is reduceSmallAngle as Payne and Hanek did it.
func (w *writer) reduceGreatAngle(x num) []ssa.Value {
	w.returnUnless(w.within(x, math.Inf(1)), func() num { return w.sub(x, x) })
	const stepBit = digitBits - 8 // of the top digit, since a turn has 2^8 steps
	digits := w.fractionOfTurn(w.abs(x))
	top := &digits[turnDigits-1]
	n := w.BinaryInt(ssa.ShrU, w.BinaryInt(ssa.Add, *top, 1<<(stepBit-1)), stepBit)
	*top = w.Binary(ssa.Sub, *top, w.BinaryInt(ssa.Shl, n, stepBit))

	turns := sum{w.of(0), w.of(0)}
	for i := turnDigits - 1; i >= 2; i-- {
		weight := math.Ldexp(1, digitBits*(i-turnDigits))
		added := w.exactSum(turns.hi, w.times(weight, w.Unary(ssa.FromIntS, ssa.F64, digits[i])))
		turns = sum{added.hi, w.add(turns.lo, added.lo)}
	}
	turnHi, turnLo := split(pair.HalfPi.Mul(pair.Of(4)), 0x1p-23)
	left := w.product(turns, sum{w.of(turnHi), w.of(turnLo)})

	sign := w.withSignOf(x, w.of(1))
	n = w.Select(w.below(x, 0), w.Binary(ssa.Sub, w.Int(ssa.I64, 0), n), n)
	return []ssa.Value{n, w.mul(sign, left.hi), w.mul(sign, left.lo)}
}

// fractionOfTurn returns the digits after the point of x/2π, from the lowest up. It multiplies
// the mantissa of x by only those digits of 1/2π that make neither whole turns nor negligible parts.
func (w *writer) fractionOfTurn(x num) (digits [turnDigits]ssa.Value) {
	const mask = 1<<digitBits - 1
	bits := w.bits(x)
	mantissa := w.BinaryInt(ssa.Or, w.BinaryInt(ssa.And, bits, 1<<mantissaBits-1), 1<<mantissaBits)
	low, high := w.BinaryInt(ssa.And, mantissa, mask), w.BinaryInt(ssa.ShrU, mantissa, digitBits)
	first := w.Binary(ssa.Sub,
		w.Int(ssa.I64, turnPlaces-turnDigits*digitBits+exponentBias+mantissaBits),
		w.BinaryInt(ssa.ShrU, bits, mantissaBits))

	start, carry := w.data("turns", func() any { return turnsInRadian }), w.Int(ssa.I64, 0)
	for i := range digits {
		place := w.BinaryInt(ssa.Add, first, int64(i*digitBits))
		word := w.load(ssa.I64, w.Binary(ssa.Add, start, w.BinaryInt(ssa.ShrU, place, 3)), 0)
		factor := w.BinaryInt(ssa.And, w.Binary(ssa.ShrU, word, w.BinaryInt(ssa.And, place, 7)), mask)
		total := w.Binary(ssa.Add, carry, w.Binary(ssa.Mul, low, factor))
		digits[i] = w.BinaryInt(ssa.And, total, mask)
		carry = w.Binary(ssa.Add, w.BinaryInt(ssa.ShrU, total, digitBits), w.Binary(ssa.Mul, high, factor))
	}
	return digits
}

// sineSum returns the sine of a, once it has been turned by some right angles.
func (w *writer) sineSum(a angle, turns int64) sum {
	lookUp := func(turns int64) sum {
		row := w.row(sines, w.BinaryInt(ssa.And, w.BinaryInt(ssa.Add, a.n, turns*quarter), 4*quarter-1))
		return sum{row[0], row[1]}
	}
	s, c := lookUp(turns), lookUp(turns+1)
	lead := w.exactSum(s.hi, w.mul(c.hi, a.r.hi))
	return sum{lead.hi, w.add(
		w.add(s.lo, w.mul(c.lo, a.r.hi), lead.lo),
		w.add(w.mul(w.rounded(c), w.add(a.r.lo, a.sineGap)), w.mul(w.rounded(s), a.cosGap)))}
}

func cos(w *writer, x, _ num) num { return w.rounded(w.sineSum(w.reduceAngle(x), 1)) }

func sin(w *writer, x, _ num) num {
	w.returnIfTiny(x)
	return w.rounded(w.sineSum(w.reduceAngle(x), 0))
}

func tan(w *writer, x, _ num) num {
	w.returnIfTiny(x)
	a := w.reduceAngle(x)
	return w.rounded(w.quotient(w.sineSum(a, 0), w.sineSum(a, 1)))
}
