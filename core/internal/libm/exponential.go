package libm

import (
	"math"

	"github.com/sinter/sinter/core/internal/libm/pair"
	"github.com/sinter/sinter/internal/ssa"
)

const (
	stepBits = 7
	steps    = 1 << stepBits // rows in a table for each power of two

	// maxExponent keeps e^x, and its second part, among the normal doubles.
	maxExponent = 660
)

// split cuts c into a multiple of a unit and the rest.
func split(c pair.Pair, unit float64) (hi, lo float64) {
	hi = leading(c.Hi, unit)
	return hi, c.Add(pair.Of(-hi)).Hi
}

// powersOfTwo has in row i the double 2^(i/steps), and its relative error. The double's bits are
// less by i in the place where scaledExp adds them.
var powersOfTwo = &table{"powers", 2, func() (rows []float64) {
	power, ratio := pair.One, pair.Exp(pair.Ln2.Div(pair.Of(steps)))
	for i := range uint64(steps) {
		rows = append(rows, math.Float64frombits(math.Float64bits(power.Hi)-i<<(mantissaBits-stepBits)), power.Lo/power.Hi)
		power = power.Mul(ratio)
	}
	return rows
}}

// scaledExp returns e^x * 2^shift. It takes e^x as 2^(n/steps) * e^r, for the n that makes r least.
// The part x.lo may be ssa.None.
func (w *writer) scaledExp(x sum, shift ssa.Value) num {
	stepHi, stepLo := split(pair.Ln2.Div(pair.Of(steps)), 0x1p-42)
	n, bits := w.nearest(w.times(steps/math.Ln2, x.hi))
	r := w.sub(w.sub(x.hi, w.times(stepHi, n)), w.times(stepLo, n))
	if x.lo != ssa.None {
		r = w.add(r, x.lo)
	}
	row := w.row(powersOfTwo, w.BinaryInt(ssa.And, bits, steps-1))
	exponent := w.Binary(ssa.Add, w.BinaryInt(ssa.Shl, bits, mantissaBits-stepBits), w.BinaryInt(ssa.Shl, shift, mantissaBits))
	scale := w.fromBits(w.Binary(ssa.Add, w.bits(row[0]), exponent))
	series := w.mul(w.mul(r, r), w.polynomial(r, 1.0/2, 1.0/6, 1.0/24, 1.0/120))
	return w.add(scale, w.mul(scale, w.add(row[1], series, r)))
}

// exponential returns e^x for any x. A result near the ends of the doubles is worked out nearer to 1, and then scaled.
func (w *writer) exponential(x sum) num {
	usual := func() []num { return []num{w.scaledExp(x, w.Int(ssa.I64, 0))} }
	return w.either(w.within(x.hi, maxExponent), usual, func() []num {
		const saturated = 800
		clamped := sum{w.clamped(x.hi, saturated), ssa.None}
		if x.lo != ssa.None {
			clamped.lo = w.Select(w.within(x.hi, saturated), x.lo, w.of(0))
		}
		shift := w.Select(w.below(x.hi, 0), w.Int(ssa.I64, 512), w.Int(ssa.I64, -512))
		return []num{w.div(w.scaledExp(clamped, shift), w.powerOfTwo(shift))}
	})[0]
}

func exp(w *writer, x, _ num) num { return w.exponential(sum{x, ssa.None}) }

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

func (w *writer) isNormal(x num) ssa.Value { return w.between(x, 0x1p-1022, math.Inf(1)) }

// normalBits returns the bits of a positive, finite x. A subnormal number gets an exponent below the usual range.
func (w *writer) normalBits(x num) ssa.Value {
	scaled := w.BinaryInt(ssa.Sub, w.bits(w.times(1<<mantissaBits, x)), mantissaBits<<mantissaBits)
	return w.Select(w.isNormal(x), w.bits(x), scaled)
}

// logArgument is normalBits for any x: it returns from a logarithm that is not finite.
func (w *writer) logArgument(x num) ssa.Value {
	return w.either(w.isNormal(x), these(w.bits(x)), func() []ssa.Value {
		w.returnUnless(w.between(x, math.SmallestNonzeroFloat64, 1), func() num {
			return w.Select(w.is(x, 0), w.of(math.Inf(-1)), w.sqrt(x))
		})
		return []ssa.Value{w.normalBits(x)}
	})[0]
}

// reduceLog returns whole and r such that log(x) = whole + log(1 + r), given the normal bits of x. Both r, which
// is below 2^-7, and the sum of its parts are exact. Its first part has at most 22 bits.
func (w *writer) reduceLog(bits ssa.Value) (whole, r sum) {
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
	whole, parts := w.reduceLog(w.logArgument(x))
	r := w.rounded(parts)
	lead := w.exactSum(whole.hi, r)
	series := w.mul(w.mul(r, r), w.polynomial(r, -1.0/2, 1.0/3, -1.0/4, 1.0/5, -1.0/6, 1.0/7, -1.0/8))
	return sum{lead.hi, w.add(whole.lo, lead.lo, series)}
}

// longLogSum returns the logarithm of some normal bits to about 68 bits, by keeping the square exact too.
func (w *writer) longLogSum(bits ssa.Value) sum {
	whole, parts := w.reduceLog(bits)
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
	bits := w.logArgument(x)
	exponent := w.BinaryInt(ssa.Sub, w.BinaryInt(ssa.ShrS, bits, mantissaBits), exponentBias)
	exponent = w.Binary(ssa.Add, exponent, w.BinaryInt(ssa.ShrU, exponent, 63))
	mantissa := w.fromBits(w.Binary(ssa.Sub, bits, w.BinaryInt(ssa.Shl, exponent, mantissaBits)))
	const hi = 0x9a209a84fbp-41 // of the logarithm of 2
	n := w.Unary(ssa.FromIntS, ssa.F64, exponent)
	return w.add(w.times(math.Ln2/math.Ln10-hi, n), w.times(math.Log10E, w.call("log", mantissa)), w.times(hi, n))
}

// greatestPower is even, can be cut in halves, and takes any number but 1 and -1 out of range.
const greatestPower = 0x1p900

func pow(w *writer, x, y num) num {
	isUsual := w.and(w.isNormal(x), w.within(y, greatestPower))
	operands := w.either(isUsual, these(w.bits(x), y, w.of(1)), func() []ssa.Value { return w.unusualPower(x, y) })
	base, power, sign := operands[0], operands[1], operands[2]

	l, parts := w.shortened(w.longLogSum(base)), w.halves(power)
	exponent := sum{w.mul(parts.hi, l.hi), w.add(w.mul(parts.lo, l.hi), w.mul(power, l.lo))}
	return w.mul(sign, w.exponential(exponent))
}

// unusualPower returns from pow in the special cases of C's Annex F. Otherwise it yields the
// normal bits of |x|, a power that is not too great, and the sign of the result.
func (w *writer) unusualPower(x, y num) []ssa.Value {
	w.returnIf(w.or(w.is(y, 0), w.is(x, 1)), func() num { return w.of(1) })
	w.returnIf(w.or(w.isNaN(x), w.isNaN(y)), func() num { return w.add(x, y) })
	size, power := w.abs(x), w.clamped(y, greatestPower)
	isOdd := w.is(w.sub(power, w.times(2, w.floor(w.times(0.5, power)))), 1)
	sign := w.Select(w.and(isOdd, w.isWhole(power)), w.withSignOf(x, w.of(1)), w.of(1))
	w.returnIf(w.or(w.is(size, 0), w.is(size, math.Inf(1))), func() num {
		return w.mul(sign, w.Select(w.below(power, 0), w.div(w.of(1), size), size))
	})
	w.returnUnless(w.or(w.less(w.of(0), x), w.isWhole(power)), func() num { return w.of(math.NaN()) })
	return []ssa.Value{w.normalBits(size), power, sign}
}
