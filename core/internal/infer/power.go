package infer

import (
	"math"

	"github.com/sinter/sinter/internal/ssa"
)

// maxSmallPower is the largest constant exponent for which pow is seldom called.
const maxSmallPower = 8

// smallPower multiplies out a constant power. For a small integer, that is exact as it stands.
func smallPower(fallback string) overload {
	return scalar("ni", func(q *query) typ {
		n := q.args[1]
		return when(n.isConstant() && 2 < n.lo && n.lo <= maxSmallPower, realType)
	}, func(e *emitter, a []val) ssa.Value {
		x, n := a[0].x, a[1].lo
		size := e.Unary(ssa.FAbs, ssa.F64, x)
		nearestSmall := e.Unary(ssa.FFloor, ssa.F64, e.Select(e.Binary(ssa.FLt, size, e.real(math.Ldexp(1, 53/int(n)))), size, e.real(1)))
		return e.rarely(e.Binary(ssa.FLe, size, nearestSmall), func() ssa.Value {
			product := x
			for range n - 1 {
				product = e.Binary(ssa.FMul, product, x)
			}
			return product
		}, func() ssa.Value {
			e.unless(e.Binary(ssa.FLt, e.real(0x1p-100), size))
			e.unless(e.Binary(ssa.FLt, size, e.real(0x1p100)))
			return e.roundAsPow(e.pairPower(x, n))
		})
	}).or(fallback)
}

// roundAsPow adds a pair of doubles. C's pow is within 0.55 of the last place,
// so it gives this result unless the sum is nearly halfway. Then the fallback asks it.
func (e *emitter) roundAsPow(hi, lo ssa.Value) ssa.Value {
	rounded := e.Binary(ssa.FAdd, hi, lo)
	rest := e.Binary(ssa.FSub, lo, e.Binary(ssa.FSub, rounded, hi))
	e.unless(e.Binary(ssa.FEq, rounded, e.Binary(ssa.FAdd, rounded, e.Binary(ssa.FMul, rest, e.real(1.125)))))
	return rounded
}

// pairPower returns two doubles whose sum is x to the power n, which is at least 2, to about 100 bits, by Dekker's method.
func (e *emitter) pairPower(x ssa.Value, n int64) (hi, lo ssa.Value) {
	switch {
	case n == 2:
		return e.exactProduct(x, x)
	case n%2 == 1:
		a, b := e.pairPower(x, n-1)
		hi, lo = e.exactProduct(a, x)
		return hi, e.Binary(ssa.FAdd, lo, e.Binary(ssa.FMul, b, x))
	}
	a, b := e.pairPower(x, n/2)
	hi, lo = e.exactProduct(a, a)
	return hi, e.Binary(ssa.FAdd, lo, e.Binary(ssa.FMul, e.Binary(ssa.FAdd, a, a), b))
}

// exactProduct returns the rounded product and its error.
func (e *emitter) exactProduct(x, y ssa.Value) (product, rest ssa.Value) {
	halves := func(x ssa.Value) [2]ssa.Value {
		scaled := e.Binary(ssa.FMul, x, e.real(1<<27+1))
		upper := e.Binary(ssa.FSub, scaled, e.Binary(ssa.FSub, scaled, x))
		return [2]ssa.Value{upper, e.Binary(ssa.FSub, x, upper)}
	}
	product = e.Binary(ssa.FMul, x, y)
	rest = e.Unary(ssa.FNeg, ssa.F64, product)
	xs, ys := halves(x), halves(y)
	for _, a := range xs {
		for _, b := range ys {
			rest = e.Binary(ssa.FAdd, rest, e.Binary(ssa.FMul, a, b))
		}
	}
	return product, rest
}
