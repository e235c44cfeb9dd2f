// Package pair does arithmetic to about 100 bits, on sums of two doubles.
//
// Explicit conversions keep Go from fusing operations, so all CPUs get the same bits.
package pair

import "math"

// Pair is the sum of two doubles, of which the second is much the smaller.
type Pair struct{ Hi, Lo float64 }

// The constants.
var (
	One    = Pair{1, 0}
	Ln2    = Pair{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}
	Ln10   = Pair{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}
	HalfPi = Pair{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54}
)

// HalfPiRest is what HalfPi leaves out.
const HalfPiRest = -0x1.f1976b7ed8fbcp-110

// Of returns x.
func Of(x float64) Pair { return Pair{x, 0} }

// Sum returns a + b, exactly.
func Sum(a, b float64) Pair {
	s := a + b
	t := s - a
	return Pair{s, (a - (s - t)) + (b - t)}
}

// Product returns a * b, exactly.
func Product(a, b float64) Pair {
	p := float64(a * b)
	return Pair{p, math.FMA(a, b, -p)}
}

// Neg returns -a.
func (a Pair) Neg() Pair { return Pair{-a.Hi, -a.Lo} }

// Add returns a + b.
func (a Pair) Add(b Pair) Pair {
	s := Sum(a.Hi, b.Hi)
	return Sum(s.Hi, s.Lo+(a.Lo+b.Lo))
}

// Mul returns a * b.
func (a Pair) Mul(b Pair) Pair {
	p := Product(a.Hi, b.Hi)
	return Sum(p.Hi, math.FMA(a.Hi, b.Lo, math.FMA(a.Lo, b.Hi, p.Lo)))
}

// Div returns a / b.
func (a Pair) Div(b Pair) Pair {
	q := a.Hi / b.Hi
	return Sum(q, a.Add(b.Mul(Of(-q))).Hi/b.Hi)
}

// Exp returns e^x, for |x| up to 1.
func Exp(x Pair) Pair {
	p := series(x)
	return p[0].Add(p[1]).Add(p[2]).Add(p[3])
}

// Sincos returns the sine and the cosine of x, for |x| up to 1.
func Sincos(x Pair) (sine, cosine Pair) {
	p := series(x)
	return p[1].Add(p[3].Neg()), p[0].Add(p[2].Neg())
}

// series returns the sums of the terms of e^x whose powers are 0, 1, 2 and 3 modulo 4.
func series(x Pair) (parts [4]Pair) {
	term := One
	for n := range 30 {
		parts[n%4] = parts[n%4].Add(term)
		term = term.Mul(x).Div(Of(float64(n + 1)))
	}
	return parts
}

// Log returns the logarithm of x, which should be near 1.
func Log(x float64) Pair {
	t := Sum(x, -1).Div(Sum(x, 1))
	return oddSeries(t.Add(t), t.Mul(t))
}

// Atan returns the arctangent of x, which should be near 0.
func Atan(x Pair) Pair { return oddSeries(x, x.Mul(x).Neg()) }

// oddSeries returns x + x*ratio/3 + x*ratio²/5 and so on.
func oddSeries(x, ratio Pair) (sum Pair) {
	for n := 1.0; math.Abs(x.Hi) > 0x1p-100; n += 2 {
		sum, x = sum.Add(x.Div(Of(n))), x.Mul(ratio)
	}
	return sum
}
