package libm

import (
	"math"

	"github.com/sinter/sinter/internal/pair"
	"github.com/sinter/sinter/internal/ssa"
)

// quarter is the number of steps in a right angle.
const quarter = 64

// sines has a row for each step of a turn: the first 26 bits of its sine, and the rest.
var sines = &table{"sines", 2, func() []float64 {
	rows := make([]float64, 2*4*quarter)
	stepSine, stepCosine := pair.Sincos(pair.HalfPi.Div(pair.Of(quarter)))
	sine, cosine := pair.Of(0), pair.One
	for i := 1; i <= quarter; i++ {
		sine, cosine = sine.Mul(stepCosine).Add(cosine.Mul(stepSine)), cosine.Mul(stepCosine).Add(sine.Mul(stepSine).Neg())
		hi, lo := split(sine, 0x1p-26)
		for _, row := range []int{i, 2*quarter - i} {
			copy(rows[2*row:], []float64{hi, lo})
			copy(rows[2*(row+2*quarter):], []float64{-hi, -lo})
		}
	}
	return rows
}}

// angle is n steps and a rest r.
type angle struct {
	n       ssa.Value
	r       sum // with 26 bits in its first part
	sineGap num // sin(r) - r
	cosGap  num // cos(r) - 1
}

// reduceAngle takes whole steps off x, as Cody and Waite did: the step comes in pieces whose
// products with n, which has 29 bits, are exact.
func (w *writer) reduceAngle(x num) angle {
	const stepsInRadian = 2 * quarter / math.Pi
	w.requireBelow(x, (1<<29-1)/stepsInRadian)
	n, bits := w.nearest(w.times(stepsInRadian, x))
	var products []num
	left := pair.HalfPi
	for _, unit := range []float64{0x1p-22, 0x1p-45, 0x1p-68} {
		piece := leading(left.Hi, unit)
		products, left = append(products, w.times(piece/quarter, n)), left.Add(pair.Of(-piece))
	}
	lead := w.exactSum(w.sub(w.sub(x, products[0]), products[1]), w.Unary(ssa.FNeg, ssa.F64, products[2]))
	halves := w.halves(lead.hi)
	rest := w.sub(lead.lo, w.times(left.Add(pair.Of(pair.HalfPiRest)).Hi/quarter, n))
	r := w.add(lead.hi, rest)
	square := w.mul(r, r)
	return angle{
		n: bits, r: sum{halves.hi, w.add(halves.lo, rest)},
		sineGap: w.mul(w.mul(square, r), w.polynomial(square, -1.0/6, 1.0/120, -1.0/5040)),
		cosGap:  w.mul(square, w.polynomial(square, -1.0/2, 1.0/24, -1.0/720)),
	}
}

// sineSum returns the sine of a, once it has been turned by some right angles.
func (w *writer) sineSum(a angle, turns int64) sum {
	lookUp := func(turns int64) sum {
		row := w.row(sines, w.BinaryInt(ssa.And, w.BinaryInt(ssa.Add, a.n, turns*quarter), 4*quarter-1))
		return sum{row[0], row[1]}
	}
	s, c := lookUp(turns), lookUp(turns+1)
	lead := w.exactSum(s.hi, w.mul(c.hi, a.r.hi))
	return sum{lead.hi, w.add(
		w.add(s.lo, w.mul(c.lo, a.r.hi), lead.lo),
		w.add(w.mul(w.rounded(c), w.add(a.r.lo, a.sineGap)), w.mul(w.rounded(s), a.cosGap)))}
}

func cos(w *writer, x, _ num) num { return w.rounded(w.sineSum(w.reduceAngle(x), 1)) }

func sin(w *writer, x, _ num) num {
	w.returnIfTiny(x)
	return w.rounded(w.sineSum(w.reduceAngle(x), 0))
}

func tan(w *writer, x, _ num) num {
	w.returnIfTiny(x)
	a := w.reduceAngle(x)
	return w.rounded(w.quotient(w.sineSum(a, 0), w.sineSum(a, 1)))
}

// returnIfTiny returns an x that is its own sine and tangent. That keeps the sign of a zero.
func (w *writer) returnIfTiny(x num) {
	tiny, other := w.NewBlock(), w.NewBlock()
	w.Inst(w.Branch(w.less(w.abs(x), w.of(0x1p-30)), tiny, other)).Flags |= ssa.LikelyLast
	w.Block = tiny
	w.Return(x)
	w.Block = other
}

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

// requireModerate is require for lengths whose squares and ratio are normal, unless the shorter is zero.
func (w *writer) requireModerate(short, long num) {
	const least, most = 0x1p-400, 0x1p400
	w.requireBelow(long, most)
	w.require(w.less(w.of(least), long))
	w.require(w.Binary(ssa.Or, w.less(w.of(least), short), w.equal(short, w.of(0))))
}

// angleOf returns the size of the angle of a point, whose coordinates are given without their signs, with 26 bits in
// their first parts. It turns the point back by the angle of the nearest slope c. The slope is then t.
func (w *writer) angleOf(y, x sum, signedX num) num {
	isSteep := w.less(w.rounded(x), w.rounded(y))
	either := func(a, b sum) sum { return sum{w.Select(isSteep, a.hi, b.hi), w.Select(isSteep, a.lo, b.lo)} }
	short, long := either(x, y), either(y, x)
	w.requireModerate(short.hi, long.hi)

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
	return w.withSignOf(y, w.angleOf(w.halves(w.abs(y)), w.halves(w.abs(x)), x))
}

func asin(w *writer, y, _ num) num {
	return w.withSignOf(y, w.angleOf(w.halves(w.abs(y)), w.otherSide(y), w.of(1)))
}

func acos(w *writer, x, _ num) num { return w.angleOf(w.otherSide(x), w.halves(w.abs(x)), x) }

// otherSide returns the root of 1 - x².
func (w *writer) otherSide(x num) sum {
	w.requireBelow(x, 1)
	parts := w.halves(x)
	first := w.exactSum(w.of(1), w.mul(w.times(-1, parts.hi), parts.hi))
	second := w.exactSum(first.hi, w.mul(w.times(-2, parts.hi), parts.lo))
	return w.root(sum{second.hi, w.sub(w.add(first.lo, second.lo), w.mul(parts.lo, parts.lo))})
}

func hypot(w *writer, x, y num) num {
	x, y = w.abs(x), w.abs(y)
	isSteep := w.less(x, y)
	short, long := w.Select(isSteep, x, y), w.Select(isSteep, y, x)
	w.requireModerate(short, long)
	a, b := w.halves(long), w.halves(short)
	lead := w.exactSum(w.mul(a.hi, a.hi), w.mul(b.hi, b.hi))
	return w.rounded(w.root(sum{lead.hi, w.add(w.mul(a.lo, w.add(long, a.hi)), w.mul(b.lo, w.add(short, b.hi)), lead.lo)}))
}
