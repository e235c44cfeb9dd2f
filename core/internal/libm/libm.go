// Package libm compiles the elementary functions into a script, so that every engine prints the same
// digits, and none has to call its host for them.
//
// GNU Octave's digits are those of the GNU C library, and there are two ways to meet them. Where that library
// rounds almost correctly (exp, log, pow, hypot, the circular functions and their inverses), so does this one:
// it reduces the argument by a table, sums a short Taylor series, and keeps the leading terms exact, so that
// only the last addition rounds by much. The IR has no fused multiplication; a product is made exact by
// cutting its factors to 26 bits. Where that library can be several places off, this one uses the same
// approximation and rounds at the same steps, so the order of those operations matters.
package libm

import (
	"encoding/binary"
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// body writes a function. One that takes a single argument ignores y.
type body func(w *writer, x, y num) num

// functions has the bodies by their names in C.
var functions = map[string]body{
	"exp": exp, "expm1": expm1, "log": log, "log2": log2, "log10": log10, "log1p": log1p, "pow": pow,
	"sin": sin, "cos": cos, "tan": tan, "asin": asin, "acos": acos, "atan": atan, "atan2": atan2, "hypot": hypot,
	"sinh": sinh, "cosh": cosh, "tanh": tanh, "asinh": asinh, "acosh": acosh, "atanh": atanh,
	"tgamma": tgamma, "lgamma": lgamma, "erf": erf, "erfc": erfc,
}

// Link defines in m the functions of this package that it imports. Their indices stay the same.
func Link(m *ssa.Module) {
	l := &linker{module: m, bodies: functions, funcs: map[string]uint32{}, tables: map[string]uint32{}}
	m.Imports = slices.DeleteFunc(m.Imports, func(imported ssa.Import) bool {
		isOwn := imported.Kind == ssa.OfFunc && functions[imported.Name] != nil && isOfDoubles(m.FuncSig(imported.Index))
		if isOwn {
			l.want(imported.Name, imported.Index)
		}
		return isOwn
	})
	for i := 0; i < len(l.wanted); i++ { // a body may want more
		l.define(l.wanted[i])
	}
	m.Summarize()
}

func isOfDoubles(sig *ssa.Sig) bool {
	want := ofDoubles(len(sig.Params))
	return len(sig.Params) > 0 && sig.Equal(&want)
}

func ofDoubles(params int) ssa.Sig {
	return ssa.Sig{Params: slices.Repeat([]ssa.Type{ssa.F64}, params), Results: []ssa.Type{ssa.F64}}
}

// linker adds functions and tables to a module, each on its first use.
type linker struct {
	module *ssa.Module
	bodies map[string]body
	wanted []string
	funcs  map[string]uint32 // indices, by name
	tables map[string]uint32 // data symbols, by name
}

func (l *linker) want(name string, index uint32) {
	l.wanted = append(l.wanted, name)
	l.funcs[name] = index
}

func (l *linker) define(name string) {
	f, index := new(ssa.Func), l.funcs[name]
	decl := &l.module.Funcs[index]
	decl.Name, decl.Imported, decl.Body = "libm."+name, false, f
	f.Reset(l.module, index)
	params := f.Params(ssa.Entry)
	w := &writer{f.AtEnd(ssa.Entry), l}
	result := l.bodies[name](w, params[0], params[len(params)-1])
	w.Return(result)
}

// call calls another function of this package.
func (w *writer) call(name string, args ...num) num {
	if _, isWanted := w.funcs[name]; !isWanted {
		m := w.module
		m.Sigs = append(m.Sigs, ofDoubles(len(args)))
		m.Funcs = append(m.Funcs, ssa.FuncDecl{Sig: uint32(len(m.Sigs) - 1)})
		w.want(name, uint32(len(m.Funcs)-1))
	}
	return w.Call(nil, ssa.Inst{Op: ssa.Call, Aux: w.funcs[name]}, args...)[0]
}

// table is constant data, in rows of doubles.
type table struct {
	name  string
	width int64
	make  func() []float64
}

// row returns the doubles of one row of a table.
func (w *writer) row(t *table, index ssa.Value) (columns []num) {
	start := w.data(t.name, func() any { return t.make() })
	address := w.Binary(ssa.Add, start, w.BinaryInt(ssa.Mul, index, 8*t.width))
	for column := range t.width {
		columns = append(columns, w.load(ssa.F64, address, 8*column))
	}
	return columns
}

// data returns the address of a slice of numbers.
func (w *writer) data(name string, numbers func() any) ssa.Value {
	symbol, isMade := w.tables[name]
	if !isMade {
		symbol = uint32(len(w.module.Data))
		bytes, _ := binary.Append(nil, binary.LittleEndian, numbers())
		w.module.Data = append(w.module.Data, ssa.Data{Name: "libm." + name, Size: uint64(len(bytes)), Align: 16, Bytes: bytes})
		w.tables[name] = symbol
	}
	return w.Emit(ssa.Inst{Op: ssa.DataAddr, Type: ssa.I64, Aux: symbol})
}

func (w *writer) load(t ssa.Type, address ssa.Value, offset int64) ssa.Value {
	return w.Emit(ssa.Inst{Op: ssa.Load, Type: t, Flags: ssa.Safe, Aux: ssa.Raw, Imm: offset}, address)
}
