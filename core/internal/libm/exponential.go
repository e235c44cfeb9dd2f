package libm

import (
	"math"

	"github.com/sinter/sinter/internal/pair"
	"github.com/sinter/sinter/internal/ssa"
)

const (
	stepBits = 7
	steps    = 1 << stepBits // rows in a table for each power of two

	mantissaBits = 52
	// maxExponent keeps e^x, and its second part, among the normal doubles.
	maxExponent = 660
)

// split cuts c into a multiple of a unit and the rest.
func split(c pair.Pair, unit float64) (hi, lo float64) {
	hi = leading(c.Hi, unit)
	return hi, c.Add(pair.Of(-hi)).Hi
}

// powersOfTwo has in row i the double 2^(i/steps), and its relative error. The double's bits are
// less by i in the place where expSum adds them.
var powersOfTwo = &table{"powers", 2, func() (rows []float64) {
	power, ratio := pair.One, pair.Exp(pair.Ln2.Div(pair.Of(steps)))
	for i := range uint64(steps) {
		rows = append(rows, math.Float64frombits(math.Float64bits(power.Hi)-i<<(mantissaBits-stepBits)), power.Lo/power.Hi)
		power = power.Mul(ratio)
	}
	return rows
}}

// expSum returns e^x as 2^(n/steps) * e^r, for the n that makes r least. The part x.lo may be ssa.None.
func (w *writer) expSum(x sum) sum {
	stepHi, stepLo := split(pair.Ln2.Div(pair.Of(steps)), 0x1p-42)
	n, bits := w.nearest(w.times(steps/math.Ln2, x.hi))
	r := w.sub(w.sub(x.hi, w.times(stepHi, n)), w.times(stepLo, n))
	if x.lo != ssa.None {
		r = w.add(r, x.lo)
	}
	row := w.row(powersOfTwo, w.BinaryInt(ssa.And, bits, steps-1))
	scale := w.fromBits(w.Binary(ssa.Add, w.bits(row[0]), w.BinaryInt(ssa.Shl, bits, mantissaBits-stepBits)))
	series := w.mul(w.mul(r, r), w.polynomial(r, 1.0/2, 1.0/6, 1.0/24, 1.0/120))
	return sum{scale, w.mul(scale, w.add(w.add(row[1], series), r))}
}

func exp(w *writer, x, _ num) num {
	w.requireBelow(x, maxExponent)
	return w.rounded(w.expSum(sum{x, ssa.None}))
}

// The hyperbolic functions use the formulas of C's library, in which little cancels, so as to round alike.

func (w *writer) lessOne(e sum) num { return w.add(w.sub(e.hi, w.of(1)), e.lo) }

func sinh(w *writer, x, _ num) num {
	w.requireBelow(x, maxExponent)
	t := w.lessOne(w.expSum(sum{w.abs(x), ssa.None}))
	isSmall := w.less(w.abs(x), w.of(1))
	ratio := w.div(w.mul(t, w.Select(isSmall, w.times(-1, t), w.of(1))), w.add(t, w.of(1)))
	return w.withSignOf(x, w.times(0.5, w.add(w.Select(isSmall, w.add(t, t), t), ratio)))
}

func cosh(w *writer, x, _ num) num {
	w.requireBelow(x, maxExponent)
	parts := w.expSum(sum{w.abs(x), ssa.None})
	e, t, isSmall := w.rounded(parts), w.lessOne(parts), w.less(w.abs(x), w.of(math.Ln2/2))
	ratio := w.div(w.times(0.5, w.Select(isSmall, w.mul(t, t), w.of(1))), e)
	return w.add(w.Select(isSmall, w.of(1), w.times(0.5, e)), ratio)
}

func tanh(w *writer, x, _ num) num {
	w.requireBelow(x, maxExponent/2)
	isSmall, two := w.less(w.abs(x), w.of(1)), w.of(2)
	t := w.lessOne(w.expSum(sum{w.mul(w.abs(x), w.Select(isSmall, w.of(-2), two)), ssa.None}))
	ratio := w.div(w.Select(isSmall, t, two), w.add(t, two))
	return w.withSignOf(x, w.sub(w.Select(isSmall, w.of(0), w.of(1)), ratio))
}

// leastMantissa has the bits of a number near the root of a half, such that 1 is in the middle of a step.
const leastMantissa = 0x3fe6_a000_0000_0000 - 1<<(mantissaBits-stepBits-1)

// ln2Unit leaves room for an exponent in a product with the logarithm of 2.
const ln2Unit = 0x1p-42

// logarithms has a row for each step of the mantissa: a number of 8 bits that is near its inverse,
// and minus the logarithm of that, in two parts.
var logarithms = &table{"logarithms", 4, func() (rows []float64) {
	for i := range uint64(steps) {
		middle, unit := math.Float64frombits(leastMantissa+(2*i+1)<<(mantissaBits-stepBits-1)), 0x1p-8
		if middle < 1 {
			unit = 0x1p-7
		}
		inverse := leading(1/middle, unit)
		hi, lo := split(pair.Log(inverse).Neg(), ln2Unit)
		rows = append(rows, inverse, hi, lo, 0)
	}
	return rows
}}

// requireNormal is require for a positive, finite x that has all its bits.
func (w *writer) requireNormal(x num) {
	const leastNormal, infinity = 1 << mantissaBits, 0x7ff << mantissaBits
	w.require(w.BinaryInt(ssa.LtU, w.BinaryInt(ssa.Sub, w.bits(x), leastNormal), infinity-leastNormal))
}

// reduceLog returns whole and r such that log(x) = whole + log(1 + r). Both r, which is below 2^-7, and the
// sum of its parts are exact. Its first part has at most 22 bits.
func (w *writer) reduceLog(x num) (whole, r sum) {
	w.requireNormal(x)
	bits := w.bits(x)
	offset := w.BinaryInt(ssa.Sub, bits, leastMantissa)
	exponent := w.Unary(ssa.FromIntS, ssa.F64, w.BinaryInt(ssa.ShrS, offset, mantissaBits))
	mantissa := w.Binary(ssa.Sub, bits, w.BinaryInt(ssa.And, offset, -1<<mantissaBits))
	upper := w.fromBits(w.BinaryInt(ssa.And, w.BinaryInt(ssa.Add, mantissa, 1<<31), -1<<32))
	row := w.row(logarithms, w.BinaryInt(ssa.And, w.BinaryInt(ssa.ShrU, offset, mantissaBits-stepBits), steps-1))
	ln2Hi, ln2Lo := split(pair.Ln2, ln2Unit)
	return sum{w.add(w.times(ln2Hi, exponent), row[1]), w.add(w.times(ln2Lo, exponent), row[2])},
		sum{w.sub(w.mul(upper, row[0]), w.of(1)), w.mul(w.sub(w.fromBits(mantissa), upper), row[0])}
}

// logSum returns log(x) to about 60 bits.
func (w *writer) logSum(x num) sum {
	whole, parts := w.reduceLog(x)
	r := w.rounded(parts)
	lead := w.exactSum(whole.hi, r)
	series := w.mul(w.mul(r, r), w.polynomial(r, -1.0/2, 1.0/3, -1.0/4, 1.0/5, -1.0/6, 1.0/7, -1.0/8))
	return sum{lead.hi, w.add(whole.lo, lead.lo, series)}
}

// longLogSum returns log(x) to about 68 bits, by keeping the square exact too.
func (w *writer) longLogSum(x num) sum {
	whole, parts := w.reduceLog(x)
	r := w.rounded(parts)
	linear := w.exactSum(whole.hi, r)
	lead := w.exactSum(linear.hi, w.mul(w.times(-0.5, parts.hi), parts.hi))
	restOfSquare := w.mul(w.times(-0.5, parts.lo), w.add(r, parts.hi))
	series := w.mul(w.mul(w.mul(r, r), r), w.polynomial(r, 1.0/3, -1.0/4, 1.0/5, -1.0/6, 1.0/7, -1.0/8, 1.0/9))
	return sum{lead.hi, w.add(whole.lo, linear.lo, restOfSquare, lead.lo, series)}
}

func log(w *writer, x, _ num) num { return w.rounded(w.logSum(x)) }

func log2(w *writer, x, _ num) num {
	inverse := pair.One.Div(pair.Ln2)
	hi, lo := split(inverse, 0x1p-25)
	l := w.shortened(w.logSum(x))
	return w.add(w.times(lo, l.hi), w.times(inverse.Hi, l.lo), w.times(hi, l.hi))
}

// log10 scales the rounded logarithm of a mantissa that lies on the same side of 1 as x. That can be two
// places off, but it rounds where C's library does, and so gives its bits.
func log10(w *writer, x, _ num) num {
	w.requireNormal(x)
	exponent := w.BinaryInt(ssa.Sub, w.BinaryInt(ssa.ShrU, w.bits(x), mantissaBits), 1023)
	exponent = w.Binary(ssa.Add, exponent, w.BinaryInt(ssa.ShrU, exponent, 63))
	mantissa := w.fromBits(w.Binary(ssa.Sub, w.bits(x), w.BinaryInt(ssa.Shl, exponent, mantissaBits)))
	const hi = 0x9a209a84fbp-41 // of the logarithm of 2
	n := w.Unary(ssa.FromIntS, ssa.F64, exponent)
	return w.add(w.times(math.Ln2/math.Ln10-hi, n), w.times(math.Log10E, log(w, mantissa, ssa.None)), w.times(hi, n))
}

func pow(w *writer, x, y num) num {
	positive, negative, signed := w.NewBlock(), w.NewBlock(), w.NewBlock()
	sign := w.AddParam(signed, ssa.F64)
	w.Inst(w.Branch(w.less(w.of(0), x), positive, negative)).Flags |= ssa.LikelyFirst
	w.Block = positive
	w.Jump(signed, w.of(1))
	w.Block = negative
	isWhole := func(x num) ssa.Value { return w.equal(x, w.Unary(ssa.FFloor, ssa.F64, x)) }
	w.require(isWhole(y))
	minusIfOdd := w.Select(isWhole(w.times(0.5, y)), w.of(1), w.of(-1))
	w.Jump(signed, minusIfOdd)
	w.Block = signed

	l, parts := w.shortened(w.longLogSum(w.abs(x))), w.halves(y)
	exponent := sum{w.mul(parts.hi, l.hi), w.add(w.mul(parts.lo, l.hi), w.mul(y, l.lo))}
	w.requireBelow(exponent.hi, maxExponent)
	return w.mul(sign, w.rounded(w.expSum(exponent)))
}
