package clib

import (
	"math"
	"sync"

	"github.com/sinter/sinter/internal/pair"
)

// A script has its own elementary functions, and asks for these only when an argument is extreme.
// Go's will do then, except that its great powers and the sines of its great angles can be many places
// off. Those are worked out here in pairs of doubles, from small tables, and agree with C's but for rare
// arguments. Explicit conversions keep the compiler from fusing operations, so all CPUs agree too.

// horner evaluates a polynomial whose coefficients start with the highest.
func horner(x float64, coefficients ...float64) (y float64) {
	for _, c := range coefficients {
		y = math.FMA(y, x, c)
	}
	return y
}

// steps is the number of entries in a table for each unit of its argument.
const steps = 64

var powersOfTwo = sync.OnceValue(func() *[steps]pair.Pair {
	var table [steps]pair.Pair
	for i := range table {
		table[i] = pair.Exp(pair.Ln2.Mul(pair.Of(float64(i) / steps)))
	}
	return &table
})

var sinesAndCosines = sync.OnceValue(func() *[steps][2]pair.Pair {
	var table [steps][2]pair.Pair
	for i := range table {
		table[i][0], table[i][1] = pair.Sincos(pair.Of(float64(i) / steps))
	}
	return &table
})

// maxExponent keeps e^x, and the low part of it, among the normal doubles.
const maxExponent = 660

func expPair(x pair.Pair) pair.Pair {
	n := math.RoundToEven(float64(x.Hi * (steps / math.Ln2)))
	r := x.Add(pair.Product(-n/steps, pair.Ln2.Hi)).Add(pair.Of(float64(-n / steps * pair.Ln2.Lo)))
	square := pair.Product(r.Hi, r.Hi/2)
	tail := math.FMA(square.Hi, float64(r.Hi*horner(r.Hi, 2.0/40320, 2.0/5040, 2.0/720, 2.0/120, 2.0/24, 2.0/6)), math.FMA(r.Hi, r.Lo, square.Lo))
	t := powersOfTwo()[int(n)&(steps-1)]
	y := t.Add(t.Mul(r.Add(pair.Pair{Hi: square.Hi, Lo: tail})))
	scale := math.Float64frombits(uint64(1023+int(n)>>6) << 52)
	return pair.Pair{Hi: float64(y.Hi * scale), Lo: float64(y.Lo * scale)}
}

// logPair improves Go's logarithm of the mantissa by a step of Newton's method.
func logPair(x float64) pair.Pair {
	mantissa, exponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa, exponent = 2*mantissa, exponent-1
	}
	guess := math.Log(mantissa)
	return pair.Sum(guess, expPair(pair.Of(-guess)).Mul(pair.Of(mantissa)).Add(pair.Of(-1)).Hi).Add(pair.Ln2.Mul(pair.Of(float64(exponent))))
}

func isOrdinary(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

func pow(x, y float64) float64 {
	if x < 0 && y == math.Trunc(y) && isOrdinary(math.Abs(y)) {
		return pow(-x, y) * (1 - 2*math.Abs(math.Mod(y, 2)))
	}
	if !isOrdinary(x) || !isOrdinary(math.Abs(y)) {
		return math.Pow(x, y)
	}
	switch exponent := logPair(x).Mul(pair.Of(y)); {
	case math.Abs(exponent.Hi) < maxExponent:
		return expPair(exponent).Hi
	case math.Abs(exponent.Hi) < 708:
		shift := math.Copysign(128, exponent.Hi)
		return math.Ldexp(expPair(exponent.Add(pair.Ln2.Mul(pair.Of(-shift)))).Hi, int(shift))
	}
	return math.Pow(x, y)
}

// isReducible reports whether sincos is accurate for x, and x is not so small as to be its own sine.
func isReducible(x float64) bool { return 0x1p-30 < math.Abs(x) && math.Abs(x) < 0x1p40 }

func sincos(x float64) (sine, cosine pair.Pair) {
	n := math.RoundToEven(float64(x * (2 / math.Pi)))
	r := pair.Of(math.FMA(-n, pair.HalfPi.Hi, x)).Add(pair.Product(-n, pair.HalfPi.Lo)).Add(pair.Of(float64(-n * pair.HalfPiRest)))
	i := math.RoundToEven(r.Hi * steps)
	d := pair.Sum(r.Hi-i/steps, r.Lo)
	entry := sinesAndCosines()[int(math.Abs(i))]
	s, c := entry[0], entry[1]
	if i < 0 {
		s = s.Neg()
	}
	square := float64(d.Hi * d.Hi)
	sinD := pair.Pair{Hi: d.Hi, Lo: math.FMA(float64(d.Hi*square), horner(square, -1.0/5040, 1.0/120, -1.0/6), d.Lo)}
	cosD := math.FMA(square, horner(square, -1.0/720, 1.0/24, -0.5), float64(-d.Hi*d.Lo)) // less one
	sine = s.Add(c.Mul(sinD)).Add(pair.Of(float64(s.Hi * cosD)))
	cosine = c.Add(s.Mul(sinD).Neg()).Add(pair.Of(float64(c.Hi * cosD)))
	for range int64(n) & 3 {
		sine, cosine = cosine, sine.Neg()
	}
	return sine, cosine
}

func sin(x float64) float64 {
	if !isReducible(x) {
		return math.Sin(x)
	}
	s, _ := sincos(x)
	return s.Hi
}

func cos(x float64) float64 {
	if !isReducible(x) {
		return math.Cos(x)
	}
	_, c := sincos(x)
	return c.Hi
}

func tan(x float64) float64 {
	if !isReducible(x) {
		return math.Tan(x)
	}
	s, c := sincos(x)
	return s.Div(c).Hi
}
