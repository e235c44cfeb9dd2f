package libm

import (
	"math"

	"github.com/sinter/sinter/core/internal/libm/pair"
	"github.com/sinter/sinter/internal/ssa"
)

// slopes is the number of steps from the slope 0 to the slope 1.
const slopes = 64

// arctangents has the angle of each slope, in two parts, for each octant above the axis: flat and
// steep on the right, then on the left. The third column is the way in which it turns as the slope grows.
var arctangents = &table{"arctangents", 4, func() (rows []float64) {
	pi := pair.HalfPi.Add(pair.HalfPi)
	for _, octant := range []struct {
		from pair.Pair
		way  float64
	}{{pair.Of(0), 1}, {pair.HalfPi, -1}, {pi, -1}, {pair.HalfPi, 1}} {
		theta := octant.from
		for i := range slopes + 1 {
			rows = append(rows, theta.Hi, theta.Lo, octant.way, 0)
			theta = theta.Add(pair.Atan(pair.Of(octant.way * slopes).Div(pair.Of(float64(slopes*slopes + i*(i+1))))))
		}
	}
	return rows
}}

// isModerate tests whether the squares and the ratio of two lengths are normal.
func (w *writer) isModerate(x, y num) ssa.Value {
	return w.and(w.between(x, 0x1p-300, 0x1p300), w.between(y, 0x1p-300, 0x1p300))
}

// moderator returns a power of two by which the longer of two lengths gets a normal square.
func (w *writer) moderator(x, y num) num {
	long := w.Binary(ssa.FMax, x, y)
	return w.Select(w.below(long, 0x1p-300), w.of(0x1p700), w.Select(w.below(long, 0x1p300), w.of(1), w.of(0x1p-700)))
}

// angleOf returns the size of the angle of a point, whose coordinates are given without their signs, with 26 bits in
// their first parts. It turns the point back by the angle of the nearest slope c. The slope is then t.
func (w *writer) angleOf(y, x sum, signedX num) num {
	isSteep := w.less(w.rounded(x), w.rounded(y))
	either := func(a, b sum) sum { return sum{w.Select(isSteep, a.hi, b.hi), w.Select(isSteep, a.lo, b.lo)} }
	short, long := either(x, y), either(y, x)

	n, bits := w.nearest(w.times(slopes, w.div(short.hi, long.hi)))
	c := w.times(1.0/slopes, n)
	rise := sum{w.sub(short.hi, w.mul(c, long.hi)), w.sub(short.lo, w.mul(c, long.lo))}
	run := w.exactSum(long.hi, w.mul(c, short.hi))
	parts := w.quotient(rise, sum{run.hi, w.add(run.lo, long.lo, w.mul(c, short.lo))})
	t := w.rounded(parts)
	square := w.mul(t, t)
	series := w.mul(w.mul(square, t), w.polynomial(square, -1.0/3, 1.0/5, -1.0/7, 1.0/9))

	octant := w.Binary(ssa.Add, w.Unary(ssa.ExtendU, ssa.I64, isSteep), w.BinaryInt(ssa.Shl, w.BinaryInt(ssa.ShrU, w.bits(signedX), 63), 1))
	row := w.row(arctangents, w.Binary(ssa.Add, w.BinaryInt(ssa.Mul, octant, slopes+1), w.BinaryInt(ssa.And, bits, 2*slopes-1)))
	lead := w.exactSum(row[0], w.mul(row[2], parts.hi))
	return w.add(row[1], lead.lo, w.mul(row[2], w.add(parts.lo, series)), lead.hi)
}

func atan(w *writer, y, _ num) num { return atan2(w, y, w.of(1)) }

func atan2(w *writer, y, x num) num {
	rise, run := w.abs(y), w.abs(x)
	sides := w.either(w.isModerate(rise, run), these(rise, run), func() []num { return w.extremeSlope(y, x) })
	return w.withSignOf(y, w.angleOf(w.halves(sides[0]), w.halves(sides[1]), x))
}

// extremeSlope returns from atan2 where the answer is plain. Otherwise it yields moderate lengths in the same ratio.
func (w *writer) extremeSlope(y, x num) []num {
	w.returnIf(w.or(w.isNaN(x), w.isNaN(y)), func() num { return w.add(x, y) })
	rise, run := w.abs(y), w.abs(x)
	isEndless := w.is(w.Binary(ssa.FMax, rise, run), math.Inf(1))
	finite := func(side num) num {
		return w.Select(isEndless, w.Select(w.is(side, math.Inf(1)), w.of(1), w.of(0)), side)
	}
	rise, run = finite(rise), finite(run)

	isLeft := w.BinaryInt(ssa.LtS, w.bits(x), 0)
	w.returnIf(w.is(rise, 0), func() num { return w.withSignOf(y, w.Select(isLeft, w.of(math.Pi), w.of(0))) })
	w.returnIf(w.less(rise, w.times(0x1p-70, w.withSignOf(x, run))), func() num { return w.div(y, x) })
	scale := w.moderator(rise, run)
	return []num{w.mul(scale, rise), w.mul(scale, run)}
}

func asin(w *writer, y, _ num) num {
	w.returnIfTiny(y)
	w.returnAtEnds(y, y)
	return w.withSignOf(y, w.angleOf(w.halves(w.abs(y)), w.otherSide(y), w.of(1)))
}

func acos(w *writer, x, _ num) num {
	w.returnAtEnds(x, w.sub(w.of(1), x))
	return w.angleOf(w.otherSide(x), w.halves(w.abs(x)), x)
}

// returnAtEnds returns a number of right angles if x is 1 or -1, and NaN if it lies beyond.
func (w *writer) returnAtEnds(x, rightAngles num) {
	w.returnUnless(w.within(x, 1), func() num {
		return w.Select(w.is(w.abs(x), 1), w.times(math.Pi/2, rightAngles), w.of(math.NaN()))
	})
}

// otherSide returns the root of 1 - x².
func (w *writer) otherSide(x num) sum {
	parts := w.halves(x)
	first := w.exactSum(w.of(1), w.mul(w.times(-1, parts.hi), parts.hi))
	second := w.exactSum(first.hi, w.mul(w.times(-2, parts.hi), parts.lo))
	return w.root(sum{second.hi, w.sub(w.add(first.lo, second.lo), w.mul(parts.lo, parts.lo))})
}

func hypot(w *writer, x, y num) num {
	x, y = w.abs(x), w.abs(y)
	sides := w.either(w.isModerate(x, y), these(x, y, w.of(1)), func() []num {
		w.returnIf(w.or(w.is(x, math.Inf(1)), w.is(y, math.Inf(1))), func() num { return w.of(math.Inf(1)) })
		w.returnIf(w.or(w.is(x, 0), w.is(y, 0)), func() num { return w.add(x, y) })
		scale := w.moderator(x, y)
		return []num{w.mul(scale, x), w.mul(scale, y), w.div(w.of(1), scale)}
	})
	x, y, unit := sides[0], sides[1], sides[2]

	isSteep := w.less(x, y)
	short, long := w.Select(isSteep, x, y), w.Select(isSteep, y, x)
	a, b := w.halves(long), w.halves(short)
	lead := w.exactSum(w.mul(a.hi, a.hi), w.mul(b.hi, b.hi))
	rest := w.add(w.mul(a.lo, w.add(long, a.hi)), w.mul(b.lo, w.add(short, b.hi)), lead.lo)
	return w.mul(unit, w.rounded(w.root(sum{lead.hi, rest})))
}
