package clib

import (
	"math"
	"sync"
)

// C's library, which Octave uses, rounds the common functions correctly for nearly all
// arguments. Go's are often one place off, and its log10(1000) is below 3. These work in
// pairs of doubles, from small tables, and so agree with C's but for rare arguments.
// Explicit conversions keep the compiler from fusing operations, so all CPUs agree too.

// pair is the sum of two doubles, of which the second is much the smaller.
type pair struct{ hi, lo float64 }

var (
	ln2    = pair{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}
	ln10   = pair{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}
	halfPi = pair{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54}
)

// halfPiRest is what halfPi leaves out.
const halfPiRest = -0x1.f1976b7ed8fbcp-110

func sum(a, b float64) pair {
	s := a + b
	t := s - a
	return pair{s, (a - (s - t)) + (b - t)}
}

func product(a, b float64) pair {
	p := float64(a * b)
	return pair{p, math.FMA(a, b, -p)}
}

func (a pair) neg() pair { return pair{-a.hi, -a.lo} }

func (a pair) add(b pair) pair {
	s := sum(a.hi, b.hi)
	return sum(s.hi, s.lo+(a.lo+b.lo))
}

func (a pair) mul(b pair) pair {
	p := product(a.hi, b.hi)
	return sum(p.hi, math.FMA(a.hi, b.lo, math.FMA(a.lo, b.hi, p.lo)))
}

func (a pair) div(b pair) pair {
	q := a.hi / b.hi
	return sum(q, a.add(b.mul(pair{-q, 0})).hi/b.hi)
}

// horner evaluates a polynomial whose coefficients start with the highest.
func horner(x float64, coefficients ...float64) (y float64) {
	for _, c := range coefficients {
		y = math.FMA(y, x, c)
	}
	return y
}

// series returns the sums of the terms of e^x whose powers are 0, 1, 2 and 3 modulo 4.
func series(x pair) (parts [4]pair) {
	term := pair{1, 0}
	for n := range 30 {
		parts[n%4] = parts[n%4].add(term)
		term = term.mul(x).div(pair{float64(n + 1), 0})
	}
	return parts
}

// steps is the number of entries in a table for each unit of its argument.
const steps = 64

var powersOfTwo = sync.OnceValue(func() *[steps]pair {
	var table [steps]pair
	for i := range table {
		p := series(ln2.mul(pair{float64(i) / steps, 0}))
		table[i] = p[0].add(p[1]).add(p[2]).add(p[3])
	}
	return &table
})

var sinesAndCosines = sync.OnceValue(func() *[steps][2]pair {
	var table [steps][2]pair
	for i := range table {
		p := series(pair{float64(i) / steps, 0})
		table[i] = [2]pair{p[1].add(p[3].neg()), p[0].add(p[2].neg())}
	}
	return &table
})

// maxExponent keeps e^x, and the low part of it, among the normal doubles.
const maxExponent = 660

func expPair(x pair) pair {
	n := math.RoundToEven(float64(x.hi * (steps / math.Ln2)))
	r := x.add(product(-n/steps, ln2.hi)).add(pair{float64(-n / steps * ln2.lo), 0})
	square := product(r.hi, r.hi/2)
	tail := math.FMA(square.hi, float64(r.hi*horner(r.hi, 2.0/40320, 2.0/5040, 2.0/720, 2.0/120, 2.0/24, 2.0/6)), math.FMA(r.hi, r.lo, square.lo))
	t := powersOfTwo()[int(n)&(steps-1)]
	y := t.add(t.mul(r.add(pair{square.hi, tail})))
	scale := math.Float64frombits(uint64(1023+int(n)>>6) << 52)
	return pair{float64(y.hi * scale), float64(y.lo * scale)}
}

func exp(x float64) float64 {
	if !(math.Abs(x) < maxExponent) {
		return math.Exp(x)
	}
	return expPair(pair{x, 0}).hi
}

// logPair improves Go's logarithm of the mantissa by a step of Newton's method.
func logPair(x float64) pair {
	mantissa, exponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa, exponent = 2*mantissa, exponent-1
	}
	guess := math.Log(mantissa)
	return sum(guess, expPair(pair{-guess, 0}).mul(pair{mantissa, 0}).add(pair{-1, 0}).hi).add(ln2.mul(pair{float64(exponent), 0}))
}

func isOrdinary(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

func logarithm(base pair) func(float64) float64 {
	return func(x float64) float64 {
		if !isOrdinary(x) {
			return math.Log(x)
		}
		return logPair(x).div(base).hi
	}
}

var log, log2, log10 = logarithm(pair{1, 0}), logarithm(ln2), logarithm(ln10)

func pow(x, y float64) float64 {
	if x < 0 && y == math.Trunc(y) && isOrdinary(math.Abs(y)) {
		return pow(-x, y) * (1 - 2*math.Abs(math.Mod(y, 2)))
	}
	if !isOrdinary(x) || !isOrdinary(math.Abs(y)) {
		return math.Pow(x, y)
	}
	switch exponent := logPair(x).mul(pair{y, 0}); {
	case math.Abs(exponent.hi) < maxExponent:
		return expPair(exponent).hi
	case math.Abs(exponent.hi) < 708:
		shift := math.Copysign(128, exponent.hi)
		return math.Ldexp(expPair(exponent.add(ln2.mul(pair{-shift, 0}))).hi, int(shift))
	}
	return math.Pow(x, y)
}

// isReducible reports whether sincos is accurate for x, and x is not so small as to be its own sine.
func isReducible(x float64) bool { return 0x1p-30 < math.Abs(x) && math.Abs(x) < 0x1p40 }

func sincos(x float64) (sine, cosine pair) {
	n := math.RoundToEven(float64(x * (2 / math.Pi)))
	r := pair{math.FMA(-n, halfPi.hi, x), 0}.add(product(-n, halfPi.lo)).add(pair{float64(-n * halfPiRest), 0})
	i := math.RoundToEven(r.hi * steps)
	d := sum(r.hi-i/steps, r.lo)
	entry := sinesAndCosines()[int(math.Abs(i))]
	s, c := entry[0], entry[1]
	if i < 0 {
		s = s.neg()
	}
	square := float64(d.hi * d.hi)
	sinD := pair{d.hi, math.FMA(float64(d.hi*square), horner(square, -1.0/5040, 1.0/120, -1.0/6), d.lo)}
	cosD := math.FMA(square, horner(square, -1.0/720, 1.0/24, -0.5), float64(-d.hi*d.lo)) // less one
	sine = s.add(c.mul(sinD)).add(pair{float64(s.hi * cosD), 0})
	cosine = c.add(s.mul(sinD).neg()).add(pair{float64(c.hi * cosD), 0})
	for range int64(n) & 3 {
		sine, cosine = cosine, sine.neg()
	}
	return sine, cosine
}

func sin(x float64) float64 {
	if !isReducible(x) {
		return math.Sin(x)
	}
	s, _ := sincos(x)
	return s.hi
}

func cos(x float64) float64 {
	if !isReducible(x) {
		return math.Cos(x)
	}
	_, c := sincos(x)
	return c.hi
}

func tan(x float64) float64 {
	if !isReducible(x) {
		return math.Tan(x)
	}
	s, c := sincos(x)
	return s.div(c).hi
}

// angle improves Go's angle of the point (x, y) by a step of Newton's method.
func angle(y, x pair) float64 {
	guess := math.Atan2(y.hi, x.hi)
	if size := math.Abs(x.hi) + math.Abs(y.hi); !isReducible(guess) || !(0x1p-500 < size && size < 0x1p500) {
		return guess
	}
	s, c := sincos(guess)
	return guess + y.mul(c).add(x.mul(s).neg()).hi/x.mul(c).add(y.mul(s)).hi
}

func root(a pair) pair {
	r := math.Sqrt(a.hi)
	if r == 0 {
		return pair{}
	}
	return sum(r, a.add(product(-r, r)).hi/(2*r))
}

func otherSide(x float64) pair { return root(pair{1, 0}.add(product(-x, x))) }

func atan2(y, x float64) float64 { return angle(pair{y, 0}, pair{x, 0}) }
func atan(x float64) float64     { return atan2(x, 1) }
func asin(x float64) float64     { return angle(pair{x, 0}, otherSide(x)) }
func acos(x float64) float64     { return angle(otherSide(x), pair{x, 0}) }

func hypot(x, y float64) float64 {
	if size := math.Abs(x) + math.Abs(y); !(0x1p-400 < size && size < 0x1p400) {
		return math.Hypot(x, y)
	}
	return root(product(x, x).add(product(y, y))).hi
}
