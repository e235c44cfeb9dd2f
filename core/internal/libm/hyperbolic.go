package libm

import (
	"math"

	"github.com/sinter/sinter/internal/ssa"
)

// The hyperbolic functions and their inverses are identities in expm1 and log1p, chosen so that little cancels.
// They inherit each error of those two, which therefore have the coefficients that the GNU C library has from Sun's fdlibm.

// The logarithm of 2, with room for an exponent in a product with its first part.
const ln2Hi, ln2Lo = 0x1.62e42feep-1, 1.90821492927058770002e-10

var (
	halfLn2 = upperWord(0x3fd62e43)
	// beyondExp is where e^x is about to overflow.
	beyondExp = upperWord(0x40862e42)
)

// oneSided is where e^-x stops counting beside e^x.
const oneSided = 22

// expm1 writes x as k*log(2) + r, and e^r - 1 as r - gap. The order in which it adds 2^k, r and gap depends on their sizes.
func expm1(w *writer, x, _ num) num {
	w.returnUnless(w.within(x, 709), func() num { return w.plus(-1, w.call("exp", x)) })
	w.returnIfRare(w.within(x, 0x1p-54), func() num { return x })
	w.returnIf(w.within(x, halfLn2), func() num {
		halfSquare, ratio := w.expSeries(x)
		return w.sub(x, w.sub(w.mul(x, ratio), halfSquare))
	})
	k, bits := w.nearest(w.times(math.Log2E, x))
	exact, rest := w.sub(x, w.times(ln2Hi, k)), w.times(ln2Lo, k)
	r := w.exactSum(exact, w.neg(rest))
	halfSquare, ratio := w.expSeries(r.hi)
	gap := w.sub(w.sub(w.mul(r.hi, w.sub(ratio, r.lo)), r.lo), halfSquare)

	scale, inverse := w.powerOfTwo(bits), w.powerOfTwo(w.Binary(ssa.Sub, w.Int(ssa.I64, 0), bits))
	lessOne := w.sub(r.hi, gap)
	w.returnIf(w.is(k, -1), func() num { return w.plus(-0.5, w.times(0.5, lessOne)) })
	w.returnIf(w.is(k, 1), func() num {
		return w.times(2, w.Select(w.below(r.hi, -0.25), w.sub(w.plus(0.5, r.hi), gap), w.plus(0.5, lessOne)))
	})
	w.returnIf(w.between(k, 2, 20), func() num { return w.mul(scale, w.add(w.sub(w.of(1), inverse), lessOne)) })
	w.returnIf(w.between(k, 20, 57), func() num { return w.mul(scale, w.plus(1, w.sub(r.hi, w.add(gap, inverse)))) })
	return w.plus(-1, w.mul(scale, w.plus(1, lessOne)))
}

// expSeries returns the terms of e^r - 1 = r + r²/2 - r*ratio, from a series for r*coth(r/2).
func (w *writer) expSeries(r num) (halfSquare, ratio num) {
	half := w.times(0.5, r)
	halfSquare = w.mul(r, half)
	series := w.byPairs(halfSquare, 1, -3.33333333333331316428e-02, 1.58730158725481460165e-03,
		-7.93650757867487942473e-05, 4.00821782732936239552e-06, -2.01099218183624371326e-07)
	t := w.sub(w.of(3), w.mul(series, half))
	return halfSquare, w.mul(halfSquare, w.div(w.sub(series, t), w.sub(w.of(6), w.mul(r, t))))
}

// log1p writes 1 + x as 2^k * (1 + f), and adds back what rounding took from that sum.
func log1p(w *writer, x, _ num) num {
	u := w.plus(1, x)
	w.returnUnless(w.isNormal(u), func() num { return w.call("log", u) })
	w.returnIfRare(w.within(x, 0x1p-29), func() num { return w.sub(x, w.times(0.5, w.mul(x, x))) })
	w.returnIf(w.and(w.less(w.of(-upperWord(0x3fd2bec4)), x), w.below(x, upperWord(0x3fda827a))), func() num {
		halfSquare, rest := w.logSeries(x)
		return w.sub(x, w.sub(halfSquare, rest))
	})
	const rootOfHalf = 0x3fe6a09e << 32
	exponent := w.BinaryInt(ssa.ShrS, w.BinaryInt(ssa.Sub, w.bits(u), rootOfHalf), mantissaBits)
	f := w.plus(-1, w.fromBits(w.Binary(ssa.Sub, w.bits(u), w.BinaryInt(ssa.Shl, exponent, mantissaBits))))
	k := w.Unary(ssa.FromIntS, ssa.F64, exponent)
	lost := w.Select(w.below(u, 2), w.sub(x, w.plus(-1, u)), w.sub(w.of(1), w.sub(u, x)))
	lost = w.Select(w.below(x, 0x1p53), w.div(lost, u), w.of(0))
	halfSquare, rest := w.logSeries(f)
	rest = w.add(rest, w.add(w.times(ln2Lo, k), lost))
	return w.sub(w.times(ln2Hi, k), w.sub(w.sub(halfSquare, rest), f))
}

// logSeries returns the terms of log(1 + f) = f - f²/2 + rest, from a series for atanh(f/(2 + f)).
func (w *writer) logSeries(f num) (halfSquare, rest num) {
	s := w.div(f, w.plus(2, f))
	series := w.byPairs(w.mul(s, s), 0, 6.666666666666735130e-01, 3.999999999940941908e-01, 2.857142874366239149e-01,
		2.222219843214978396e-01, 1.818357216161805012e-01, 1.531383769920937332e-01, 1.479819860511658591e-01)
	halfSquare = w.mul(w.times(0.5, f), f)
	return halfSquare, w.mul(s, w.add(halfSquare, series))
}

// halfExp returns e^x/2, even where e^x overflows.
func (w *writer) halfExp(x num) num {
	isInRange := w.below(x, beyondExp)
	e := w.call("exp", w.Select(isInRange, x, w.times(0.5, x)))
	return w.mul(w.times(0.5, e), w.Select(isInRange, w.of(1), e))
}

func sinh(w *writer, x, _ num) num {
	size := w.abs(x)
	w.returnIfTiny(x)
	w.returnUnless(w.below(size, oneSided), func() num { return w.withSignOf(x, w.halfExp(size)) })
	t, isSmall := w.call("expm1", size), w.below(size, 1)
	ratio := w.div(w.mul(t, w.Select(isSmall, w.neg(t), w.of(1))), w.plus(1, t))
	return w.withSignOf(x, w.times(0.5, w.add(w.Select(isSmall, w.add(t, t), t), ratio)))
}

func cosh(w *writer, x, _ num) num {
	size := w.abs(x)
	w.returnUnless(w.below(size, oneSided), func() num { return w.halfExp(size) })
	w.returnIf(w.below(size, halfLn2), func() num {
		t := w.call("expm1", size)
		return w.plus(1, w.div(w.mul(t, t), w.times(2, w.plus(1, t))))
	})
	e := w.call("exp", size)
	return w.add(w.times(0.5, e), w.div(w.of(0.5), e))
}

func tanh(w *writer, x, _ num) num {
	size, two := w.abs(w.clamped(x, oneSided)), w.of(2)
	isSmall := w.below(size, 1)
	t := w.call("expm1", w.mul(size, w.Select(isSmall, w.of(-2), two)))
	ratio := w.div(w.Select(isSmall, t, two), w.add(t, two))
	return w.withSignOf(x, w.sub(w.Select(isSmall, w.of(0), w.of(1)), ratio))
}

// dwarfsOne is where 1 stops counting beside x².
var dwarfsOne = upperWord(0x41b00001)

func asinh(w *writer, x, _ num) num {
	size, square := w.abs(x), w.mul(x, x)
	w.returnIfTiny(x)
	w.returnUnless(w.below(size, dwarfsOne), func() num { return w.withSignOf(x, w.plus(math.Ln2, w.call("log", size))) })
	root := w.sqrt(w.plus(1, square))
	w.returnIf(w.below(size, upperWord(0x40000001)), func() num {
		return w.withSignOf(x, w.call("log1p", w.add(size, w.div(square, w.plus(1, root)))))
	})
	return w.withSignOf(x, w.call("log", w.add(w.times(2, size), w.div(w.of(1), w.add(root, size)))))
}

func acosh(w *writer, x, _ num) num {
	w.returnIfRare(w.below(x, 1), func() num { return w.of(math.NaN()) })
	w.returnUnless(w.below(x, 0x1p28), func() num { return w.plus(math.Ln2, w.call("log", x)) })
	w.returnIf(w.less(w.of(2), x), func() num {
		root := w.sqrt(w.plus(-1, w.mul(x, x)))
		return w.call("log", w.sub(w.times(2, x), w.div(w.of(1), w.add(x, root))))
	})
	t := w.plus(-1, x)
	return w.call("log1p", w.add(t, w.sqrt(w.add(w.times(2, t), w.mul(t, t)))))
}

func atanh(w *writer, x, _ num) num {
	size := w.abs(x)
	w.returnIfTiny(x)
	w.returnIfRare(w.less(w.of(1), size), func() num { return w.of(math.NaN()) })
	twice, gap := w.times(2, size), w.sub(w.of(1), size)
	ratio := w.Select(w.below(size, 0.5), w.add(twice, w.div(w.mul(twice, size), gap)), w.div(twice, gap))
	return w.withSignOf(x, w.times(0.5, w.call("log1p", ratio)))
}
