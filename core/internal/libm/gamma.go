package libm

import (
	"math"

	"github.com/sinter/sinter/core/internal/libm/pair"
	"github.com/sinter/sinter/internal/ssa"
)

// The gamma function of the GNU C library is several places off, even at integers, where a script's factorials show it.
// These take its steps. The coefficients of lgamma are those that it has from Sun's fdlibm.

// saturatedGamma is where gamma(x) has overflowed, and gamma(-x) has vanished.
const saturatedGamma = 184

// tgamma gets to negative arguments by Euler's reflection.
func tgamma(w *writer, x, _ num) num {
	w.returnIfRare(w.and(w.Binary(ssa.FLe, x, w.of(0)), w.within(x, 0x1p-54)), func() num { return w.div(w.of(1), x) })
	size := w.abs(w.clamped(x, saturatedGamma))
	scaled := w.either(w.below(size, 6.5),
		func() []ssa.Value { return []ssa.Value{w.smallGamma(size), w.of(0)} },
		func() []ssa.Value { return w.stirling(size) })
	mantissa, exponent := scaled[0], scaled[1]
	w.returnIf(w.less(w.of(0), x), func() num { return w.scaled(mantissa, exponent) })

	w.returnIfRare(w.isWhole(x), func() num { return w.of(math.NaN()) })
	whole := w.floor(w.neg(x))
	fraction := w.sub(w.neg(x), whole)
	fraction = w.Binary(ssa.FMin, fraction, w.sub(w.of(1), fraction))
	sine := w.Select(w.less(w.of(0.25), fraction),
		w.call("cos", w.times(math.Pi, w.sub(w.of(0.5), fraction))),
		w.call("sin", w.times(math.Pi, fraction)))
	sine = w.Select(w.isWhole(w.times(0.5, whole)), w.neg(sine), sine)
	pi := sum{w.of(2 * pair.HalfPi.Hi), w.of(2 * pair.HalfPi.Lo)}
	return w.scaled(w.rounded(w.quotient(pi, w.productOf(size, sine, mantissa))), w.neg(exponent))
}

// scaled returns x * 2^n for a whole n, which may lie outside the range of exponents.
func (w *writer) scaled(x, n num) num {
	half, first := w.nearest(w.times(0.5, n))
	_, second := w.nearest(w.sub(n, half))
	return w.mul(w.mul(x, w.powerOfTwo(first)), w.powerOfTwo(second))
}

// rising returns x * (x + 1) * ... with n factors, at most six.
func (w *writer) rising(x, n num) sum {
	total := sum{w.of(1), w.of(0)}
	for i := range 6 {
		factor, counts := w.exactSum(x, w.of(float64(i))), w.less(w.of(float64(i)), n)
		total = w.product(total, sum{w.Select(counts, factor.hi, w.of(1)), w.Select(counts, factor.lo, w.of(0))})
	}
	return total
}

// smallGamma goes by the recurrence to an argument within a half of 1, where lgamma is small.
func (w *writer) smallGamma(x num) num {
	n := w.Binary(ssa.FMax, w.Unary(ssa.FCeil, ssa.F64, w.plus(-1.5, x)), w.of(0))
	isLow := w.below(x, 0.5)
	nearOne := w.Select(isLow, w.plus(1, x), w.sub(x, n))
	gamma := w.call("exp", w.call("lgamma", nearOne))
	product := w.rising(nearOne, n)
	return w.Select(isLow, w.div(gamma, x), w.mul(w.mul(gamma, product.hi), w.plus(1, w.div(product.lo, product.hi))))
}

// stirling goes up by the recurrence to at least 12, where Stirling's series is accurate. It yields
// a mantissa and a power of two, which it takes out of z^z first.
func (w *writer) stirling(x num) []num {
	n := w.Binary(ssa.FMax, w.Unary(ssa.FCeil, ssa.F64, w.sub(w.of(12), x)), w.of(0))
	z := w.exactSum(x, n)

	exponent := w.BinaryInt(ssa.ShrS, w.BinaryInt(ssa.Sub, w.bits(z.hi), int64(math.Float64bits(math.Sqrt2/2))), mantissaBits)
	mantissa, octaves := w.div(z.hi, w.powerOfTwo(exponent)), w.Unary(ssa.FromIntS, ssa.F64, exponent)
	whole := w.floor(w.plus(0.5, z.hi))
	power := w.productOf(w.call("pow", mantissa, z.hi), w.call("pow", w.of(2), w.mul(octaves, w.sub(z.hi, whole))))
	decay := w.productOf(w.call("exp", w.neg(z.hi)), w.sqrt(w.div(w.of(2*math.Pi), z.hi)))
	lead := w.quotient(w.skewedProduct(power, decay), w.rising(x, n))
	lead = w.exactSum(lead.hi, lead.lo)

	series, square := w.of(-691.0/360360), w.mul(z.hi, z.hi)
	for _, c := range []float64{1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12} {
		series = w.plus(c, w.div(series, square))
	}
	correction := w.add(w.mul(z.lo, w.call("log", z.hi)), w.div(series, z.hi))
	return []num{w.add(lead.lo, w.mul(lead.hi, w.call("expm1", correction)), lead.hi), w.mul(octaves, whole)}
}

// skewedProduct is product as the GNU C library 2.36 has it, where one rounding error has the wrong sign.
func (w *writer) skewedProduct(a, b sum) sum {
	lead := w.productOf(a.hi, b.hi)
	crossed := w.exactSum(lead.hi, w.add(w.mul(a.hi, b.lo), w.mul(b.hi, a.lo)))
	return sum{crossed.hi, w.sub(lead.lo, crossed.lo)}
}

// lgamma takes no negative argument. Below 0.9 it goes up by 1, to where three approximations cover an interval of that length.
func lgamma(w *writer, x, _ num) num {
	w.returnIf(w.between(x, 2, 8), func() num { return w.lgammaFromTwo(x) })
	w.returnUnless(w.below(x, 2), func() num {
		inverse := w.div(w.of(1), x)
		series := w.horner(w.mul(inverse, inverse), 8.33333333333329678849e-02, -2.77777777728775536470e-03,
			7.93650558643019558500e-04, -5.95187557450339963135e-04, 8.36339918996282139126e-04, -1.63092934096575273989e-03)
		lead := w.mul(w.plus(-0.5, x), w.plus(-1, w.call("log", x)))
		return w.add(lead, w.plus(4.18938533204672725052e-01, w.mul(inverse, series)))
	})
	isLow := w.below(x, upperWord(0x3feccccd))
	choose := func(low, high float64) num { return w.Select(isLow, w.of(low), w.of(high)) }
	offset := w.Select(isLow, w.neg(w.call("log", x)), w.of(0))
	w.returnIf(w.less(x, choose(upperWord(0x3fcda661), upperWord(0x3ff3b4c4))), func() num {
		return w.add(offset, w.lgammaAboveOne(w.sub(x, choose(0, 1))))
	})
	w.returnIf(w.less(x, choose(upperWord(0x3fe76944), upperWord(0x3ffbb4c3))), func() num {
		minimum := 1.46163214496836224576
		return w.add(offset, w.lgammaNearMinimum(w.sub(x, choose(minimum-1, minimum))))
	})
	return w.add(offset, w.lgammaBelowTwo(w.sub(choose(1, 2), x)))
}

// lgammaAboveOne returns lgamma(1 + d).
func (w *writer) lgammaAboveOne(d num) num {
	top := w.horner(d, 0, -7.72156649015328655494e-02, 6.32827064025093366517e-01, 1.45492250137234768737,
		9.77717527963372745603e-01, 2.28963728064692451092e-01, 1.33810918536787660377e-02)
	bottom := w.horner(d, 1, 2.45597793713041134822, 2.12848976379893395361, 7.69285150456672783825e-01,
		1.04222645593369134254e-01, 3.21709242282423911810e-03)
	return w.add(w.times(-0.5, d), w.div(top, bottom))
}

// lgammaNearMinimum returns lgamma at a distance d from its minimum. The powers of d are in three chains.
func (w *writer) lgammaNearMinimum(d num) num {
	square := w.mul(d, d)
	cube := w.mul(square, d)
	second := w.horner(cube, 4.83836122723810047042e-01, -3.27885410759859649565e-02, 6.10053870246291332635e-03,
		-1.40346469989232843813e-03, 3.15632070903625950361e-04)
	third := w.horner(cube, -1.47587722994593911752e-01, 1.79706750811820387126e-02, -3.68452016781138256760e-03,
		8.81081882437654011382e-04, -3.12754168375120860518e-04)
	fourth := w.horner(cube, 6.46249402391333854778e-02, -1.03142241298341437450e-02, 2.25964780900612472250e-03,
		-5.38595305356740546715e-04, 3.35529192635519073543e-04)
	const leastHi, leastLo = -1.21486290535849611461e-01, 3.63867699703950536541e-18
	rest := w.plus(leastLo, w.mul(cube, w.add(third, w.mul(d, fourth))))
	return w.plus(leastHi, w.add(w.mul(square, second), rest))
}

// lgammaBelowTwo returns lgamma(2 - d).
func (w *writer) lgammaBelowTwo(d num) num {
	square := w.mul(d, d)
	odd := w.horner(square, 7.72156649015328655494e-02, 6.73523010531292681824e-02, 7.38555086081402883957e-03,
		1.19270763183362067845e-03, 2.20862790713908385557e-04, 2.52144565451257326939e-05)
	even := w.horner(square, 0, 3.22467033424113591611e-01, 2.05808084325167332806e-02, 2.89051383673415629091e-03,
		5.10069792153511336608e-04, 1.08011567247583939954e-04, 4.48640949618915160150e-05)
	return w.add(w.mul(d, odd), even, w.times(-0.5, d))
}

// lgammaFromTwo goes down by the recurrence, from below 8 to 2 + d.
func (w *writer) lgammaFromTwo(x num) num {
	whole := w.floor(x)
	d := w.sub(x, whole)
	top := w.horner(d, 0, -7.72156649015328655494e-02, 2.14982415960608852501e-01, 3.25778796408930981787e-01,
		1.46350472652464452805e-01, 2.66422703033638609560e-02, 1.84028451407337715652e-03, 3.19475326584100867617e-05)
	bottom := w.horner(d, 1, 1.39200533467621045958, 7.21935547567138069525e-01, 1.71933865632803078993e-01,
		1.86459191715652901344e-02, 7.77942496381893596434e-04, 7.32668430744625636189e-06)
	product := w.of(1)
	for i := 6.0; i >= 2; i-- {
		product = w.mul(product, w.Select(w.less(w.of(i), whole), w.plus(i, d), w.of(1)))
	}
	return w.add(w.times(0.5, d), w.div(top, bottom), w.call("log", product))
}
