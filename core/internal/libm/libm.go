// Package libm compiles the commonest elementary functions into a script, since to call the host
// for one takes ten times as long as to work it out.
//
// Each function reduces its argument by a table, sums a short Taylor series, and keeps the leading terms
// exact, so that only the last addition rounds by much. All but log10 and the hyperbolic functions are within
// 0.52 of the last place, as C's are, and so nearly always agree with them. The IR has no fused multiplication;
// a product is made exact by cutting its factors to 26 bits. An argument that is not ordinary goes to the host.
package libm

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// functions write the bodies. Each takes as many arguments as C's, and ignores the rest.
var functions = map[string]func(w *writer, x, y num) num{
	"exp": exp, "log": log, "log2": log2, "log10": log10, "pow": pow, "sinh": sinh, "cosh": cosh, "tanh": tanh,
	"sin": sin, "cos": cos, "tan": tan, "asin": asin, "acos": acos, "atan": atan, "atan2": atan2, "hypot": hypot,
}

// Link returns a module like m, which defines the functions of this package that m imports.
// Their indices stay the same, and m's bodies are shared.
func Link(m *ssa.Module) *ssa.Module {
	linked := *m
	linked.Funcs, linked.Imports, linked.Data = slices.Clone(m.Funcs), slices.Clone(m.Imports), slices.Clip(m.Data)
	w := &writer{module: &linked, tables: map[string]uint32{}}
	for i, imported := range m.Imports {
		if write := functions[imported.Name]; write != nil {
			linked.Imports[i].Index = uint32(len(linked.Funcs))
			linked.Funcs = append(linked.Funcs, m.Funcs[imported.Index])
			w.define(imported.Index, linked.Imports[i].Index, write)
		}
	}
	linked.Summarize()
	return &linked
}

// writer emits arithmetic on doubles.
type writer struct {
	ssa.Cursor
	module  *ssa.Module
	tables  map[string]uint32 // data symbols, by name
	unusual ssa.Block         // calls the host
}

// num is a value of the function that is being written.
type num = ssa.Value

// sum is a number in two parts, of which the second is the smaller.
type sum struct{ hi, lo num }

func (w *writer) define(index, host uint32, write func(w *writer, x, y num) num) {
	f, decl := new(ssa.Func), &w.module.Funcs[index]
	decl.Name, decl.Imported, decl.Body = "libm."+decl.Name, false, f
	f.Reset(w.module, index)
	params := slices.Clone(f.Params(ssa.Entry))

	w.unusual = f.NewBlock()
	w.Cursor = f.AtEnd(w.unusual)
	w.Return(w.Call(nil, ssa.Inst{Op: ssa.Call, Aux: host}, params...)...)
	w.Cursor = f.AtEnd(ssa.Entry)
	result := write(w, params[0], params[len(params)-1])
	w.Return(result)
}

// require leaves the arguments to the host unless cond is true.
func (w *writer) require(cond ssa.Value) {
	next := w.NewBlock()
	w.Inst(w.Branch(cond, next, w.unusual)).Flags |= ssa.LikelyFirst
	w.Block = next
}

// requireBelow is require for |x| < limit, which no NaN is.
func (w *writer) requireBelow(x num, limit float64) { w.require(w.less(w.abs(x), w.of(limit))) }

// row returns the doubles of one row of a table, which is made on first use.
func (w *writer) row(t *table, index ssa.Value) (columns []num) {
	symbol, made := w.tables[t.name]
	if !made {
		symbol = uint32(len(w.module.Data))
		bytes, _ := binary.Append(nil, binary.LittleEndian, t.make())
		w.module.Data = append(w.module.Data, ssa.Data{Name: "libm." + t.name, Size: uint64(len(bytes)), Align: 16, Bytes: bytes})
		w.tables[t.name] = symbol
	}
	address := w.Binary(ssa.Add, w.Emit(ssa.Inst{Op: ssa.DataAddr, Type: ssa.I64, Aux: symbol}), w.BinaryInt(ssa.Mul, index, 8*t.width))
	for column := range t.width {
		columns = append(columns, w.Emit(ssa.Inst{Op: ssa.Load, Type: ssa.F64, Flags: ssa.Safe, Aux: ssa.Raw, Imm: 8 * column}, address))
	}
	return columns
}

// table is constant data, in rows of doubles.
type table struct {
	name  string
	width int64
	make  func() []float64
}

func (w *writer) of(x float64) num            { return w.Const(ssa.F64, ssa.Bits{math.Float64bits(x)}) }
func (w *writer) sub(x, y num) num            { return w.Binary(ssa.FSub, x, y) }
func (w *writer) mul(x, y num) num            { return w.Binary(ssa.FMul, x, y) }
func (w *writer) div(x, y num) num            { return w.Binary(ssa.FDiv, x, y) }
func (w *writer) times(c float64, x num) num  { return w.mul(x, w.of(c)) }
func (w *writer) abs(x num) num               { return w.Unary(ssa.FAbs, ssa.F64, x) }
func (w *writer) less(x, y num) ssa.Value     { return w.Binary(ssa.FLt, x, y) }
func (w *writer) equal(x, y num) ssa.Value    { return w.Binary(ssa.FEq, x, y) }
func (w *writer) bits(x num) ssa.Value        { return w.Unary(ssa.Bitcast, ssa.I64, x) }
func (w *writer) fromBits(bits ssa.Value) num { return w.Unary(ssa.Bitcast, ssa.F64, bits) }
func (w *writer) withSignOf(sign, x num) num  { return w.Binary(ssa.FCopysign, x, sign) }
func (w *writer) rounded(s sum) num           { return w.add(s.hi, s.lo) }

// add sums from left to right.
func (w *writer) add(x num, more ...num) num {
	for _, y := range more {
		x = w.Binary(ssa.FAdd, x, y)
	}
	return x
}

// exactSum returns x + y, where x is zero or the larger.
func (w *writer) exactSum(x, y num) sum {
	hi := w.add(x, y)
	return sum{hi, w.add(w.sub(x, hi), y)}
}

// halves cuts x into its first 26 bits and the rest, as Veltkamp did.
func (w *writer) halves(x num) sum {
	scaled := w.times(1<<27+1, x)
	hi := w.sub(scaled, w.sub(scaled, x))
	return sum{hi, w.sub(x, hi)}
}

// shortened returns s with only 26 bits in its first part.
func (w *writer) shortened(s sum) sum {
	hi := w.halves(w.rounded(s)).hi
	return sum{hi, w.add(w.sub(s.hi, hi), s.lo)}
}

// quotient returns n / d, with 26 bits in its first part.
func (w *writer) quotient(n, d sum) sum {
	inverse := w.div(w.of(1), w.rounded(d))
	q, d := w.halves(w.mul(w.rounded(n), inverse)).hi, w.shortened(d)
	return sum{q, w.mul(inverse, w.add(w.sub(n.hi, w.mul(q, d.hi)), w.sub(n.lo, w.mul(q, d.lo))))}
}

// root returns the square root of s, which is positive, with 26 bits in its first part.
func (w *writer) root(s sum) sum {
	near := w.Unary(ssa.FSqrt, ssa.F64, w.rounded(s))
	hi := w.halves(near).hi
	return sum{hi, w.div(w.add(w.sub(s.hi, w.mul(hi, hi)), s.lo), w.add(hi, near))}
}

// nearest rounds x to a whole number n. The low 51 bits of the second result hold n too.
func (w *writer) nearest(x num) (n num, bits ssa.Value) {
	shift := w.of(0x1.8p52)
	shifted := w.add(x, shift)
	return w.sub(shifted, shift), w.bits(shifted)
}

// polynomial returns c[0] + c[1]*x + c[2]*x² and so on, by Estrin's scheme, whose chains are short.
func (w *writer) polynomial(x num, c ...float64) num {
	var terms []num
	for _, coefficient := range c {
		terms = append(terms, w.of(coefficient))
	}
	for ; len(terms) > 1; x = w.mul(x, x) {
		var joined []num
		for two := range slices.Chunk(terms, 2) {
			if joined = append(joined, two[0]); len(two) == 2 {
				joined[len(joined)-1] = w.add(two[0], w.mul(x, two[1]))
			}
		}
		terms = joined
	}
	return terms[0]
}

// leading returns x rounded to a multiple of a unit.
func leading(x, unit float64) float64 { return float64(math.RoundToEven(x/unit) * unit) }
