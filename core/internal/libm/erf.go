package libm

import "github.com/sinter/sinter/internal/ssa"

// The error function is a ratio of polynomials on each of four intervals. The coefficients are those that
// the GNU C library has from Sun's fdlibm.

const (
	// The middle interval lies around 1, where erf is near erfOfOne.
	middleStart, middleEnd = 0.84375, 1.25
	erfOfOne               = 8.45062911510467529297e-01
	// erfcVanishes is where erfc is less than any double.
	erfcVanishes = 28
)

func erf(w *writer, x, _ num) num {
	size := w.abs(x)
	w.returnIf(w.below(size, middleStart), func() num { return w.add(x, w.erfNearZero(x)) })
	w.returnIf(w.below(size, middleEnd), func() num { return w.withSignOf(x, w.plus(erfOfOne, w.erfNearOne(size))) })
	return w.withSignOf(x, w.sub(w.of(1), w.erfcTail(size)))
}

func erfc(w *writer, x, _ num) num {
	size, one, isNegative := w.abs(x), w.of(1), w.below(x, 0)
	w.returnIf(w.below(size, middleStart), func() num {
		rest := w.erfNearZero(x)
		return w.Select(w.below(x, 0.25), w.sub(one, w.add(x, rest)), w.sub(w.of(0.5), w.add(rest, w.plus(-0.5, x))))
	})
	w.returnIf(w.below(size, middleEnd), func() num {
		rest := w.erfNearOne(size)
		return w.Select(isNegative, w.add(one, w.plus(erfOfOne, rest)), w.sub(w.sub(one, w.of(erfOfOne)), rest))
	})
	tail := w.erfcTail(size)
	return w.Select(isNegative, w.sub(w.of(2), tail), tail)
}

// erfNearZero returns erf(x) - x.
func (w *writer) erfNearZero(x num) num {
	square := w.mul(x, x)
	top := w.byPairs(square, 1.28379167095512558561e-01, -3.25042107247001499370e-01, -2.84817495755985104766e-02,
		-5.77027029648944159157e-03, -2.37630166566501626084e-05)
	bottom := w.byPairs(square, 1, 3.97917223959155352819e-01, 6.50222499887672944485e-02, 5.08130628187576562776e-03,
		1.32494738004321644526e-04, -3.96022827877536812320e-06)
	return w.mul(x, w.Select(w.within(x, 0x1p-28), w.of(1.28379167095512586316e-01), w.div(top, bottom)))
}

// erfNearOne returns erf(x) - erfOfOne.
func (w *writer) erfNearOne(x num) num {
	d := w.plus(-1, x)
	top := w.byPairs(d, -2.36211856075265944077e-03, 4.14856118683748331666e-01, -3.72207876035701323847e-01,
		3.18346619901161753674e-01, -1.10894694282396677476e-01, 3.54783043256182359371e-02, -2.16637559486879084300e-03)
	bottom := w.byPairs(d, 1, 1.06420880400844228286e-01, 5.40397917702171048937e-01, 7.18286544141962662868e-02,
		1.26171219808761642112e-01, 1.36370839120290507362e-02, 1.19844998467991074170e-02)
	return w.div(top, bottom)
}

// erfcTail returns erfc(x) as e^(ratio - 9/16 - x²)/x. It squares x in two parts, the larger of them exactly.
func (w *writer) erfcTail(x num) num {
	x = w.clamped(x, erfcVanishes)
	s := w.div(w.of(1), w.mul(x, x))
	near := func() []num {
		top := w.byPairs(s, -9.86494403484714822705e-03, -6.93858572707181764372e-01, -1.05586262253232909814e+01,
			-6.23753324503260060396e+01, -1.62396669462573470355e+02, -1.84605092906711035994e+02, -8.12874355063065934246e+01,
			-9.81432934416914548592)
		bottom := w.byPairs(s, 1, 1.96512716674392571292e+01, 1.37657754143519042600e+02, 4.34565877475229228821e+02,
			6.45387271733267880336e+02, 4.29008140027567833386e+02, 1.08635005541779435134e+02, 6.57024977031928170135,
			-6.04244152148580987438e-02)
		return []num{w.div(top, bottom)}
	}
	far := func() []num {
		top := w.byPairs(s, -9.86494292470009928597e-03, -7.99283237680523006574e-01, -1.77579549177547519889e+01,
			-1.60636384855821916062e+02, -6.37566443368389627722e+02, -1.02509513161107724954e+03, -4.83519191608651397019e+02)
		bottom := w.byPairs(s, 1, 3.03380607434824582924e+01, 3.25792512996573918826e+02, 1.53672958608443695994e+03,
			3.19985821950859553908e+03, 2.55305040643316442583e+03, 4.74528541206955367215e+02, -2.24409524465858183362e+01)
		return []num{w.div(top, bottom)}
	}
	ratio := w.either(w.below(x, upperWord(0x4006db6d)), near, far)[0]

	head := w.fromBits(w.BinaryInt(ssa.And, w.bits(x), -1<<32))
	lead := w.call("exp", w.sub(w.of(-0.5625), w.mul(head, head)))
	rest := w.call("exp", w.add(w.mul(w.sub(head, x), w.add(head, x)), ratio))
	return w.div(w.mul(lead, rest), x)
}
