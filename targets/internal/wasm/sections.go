package wasm

import (
	"slices"
	"strings"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// list is the entries of a section.
type list struct {
	buffer
	count int
}

// entry counts another entry, and returns where to write it.
func (l *list) entry() *buffer {
	l.count++
	return &l.buffer
}

// section appends a section that holds a list, unless that is empty.
func (b *buffer) section(id byte, entries list) {
	if entries.count > 0 {
		var count buffer
		count.length(entries.count)
		b.put(id)
		b.length(len(count) + len(entries.buffer))
		b.put(count...)
		b.put(entries.buffer...)
	}
}

// numberSection appends a section that holds one number.
func (b *buffer) numberSection(id byte, n uint32) {
	var contents buffer
	contents.index(n)
	b.put(id)
	b.sized(contents)
}

var kinds = map[ssa.Entity]wasm.Kind{
	ssa.OfFunc: wasm.KindFunc, ssa.OfTable: wasm.KindTable, ssa.OfMemory: wasm.KindMemory, ssa.OfGlobal: wasm.KindGlobal,
	ssa.OfTag: wasm.KindTag,
}

// sections returns the whole module.
func (l *linker) sections() []byte {
	m := l.module
	// These come first, because they find the types.
	imports, funcs, tags, code := l.imports(), l.definitions(ssa.OfFunc), l.definitions(ssa.OfTag), l.code()
	out := buffer(wasm.Magic + "\x01\x00\x00\x00")
	out.section(byte(wasm.SectionType), l.types)
	out.section(byte(wasm.SectionImport), imports)
	out.section(byte(wasm.SectionFunction), funcs)
	out.section(byte(wasm.SectionTable), l.definitions(ssa.OfTable))
	out.section(byte(wasm.SectionMemory), l.definitions(ssa.OfMemory))
	out.section(byte(wasm.SectionTag), tags)
	out.section(byte(wasm.SectionGlobal), l.definitions(ssa.OfGlobal))
	out.section(byte(wasm.SectionExport), l.exports())
	if m.HasStart {
		out.numberSection(byte(wasm.SectionStart), l.numbers[ssa.OfFunc][m.Start])
	}
	out.section(byte(wasm.SectionElem), l.elems())
	if l.needs&needsDataCount != 0 {
		out.numberSection(byte(wasm.SectionDataCount), uint32(len(m.Segments)))
	}
	out.section(byte(wasm.SectionCode), code)
	out.section(byte(wasm.SectionData), l.segments())
	if names := l.names(); names.count > 0 {
		const functionNames = 1
		var contents buffer
		contents.sized([]byte("name"))
		contents.section(functionNames, names)
		out.put(byte(wasm.SectionCustom))
		out.sized(contents)
	}
	return out
}

// flag returns bit if set is true, and otherwise zero.
func flag(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}

func (b *buffer) limits(l ssa.Limits, address ssa.Type) {
	b.put(flag(l.HasMax, 1) | flag(address == ssa.I64, 4))
	if b.uint(l.Min); l.HasMax {
		b.uint(l.Max)
	}
}

// describe appends the type of a declaration.
func (l *linker) describe(b *buffer, kind ssa.Entity, i uint32) {
	switch m := l.module; kind {
	case ssa.OfFunc:
		b.index(l.typeOf(m.Funcs[i].Sig))
	case ssa.OfTable:
		b.valType(l.cellOf(kind, i))
		b.limits(m.Tables[i].Limits, m.Tables[i].Address)
	case ssa.OfMemory:
		b.limits(m.Memories[i].Limits, m.Memories[i].Address)
	case ssa.OfGlobal:
		b.valType(l.cellOf(kind, i))
		b.put(flag(m.Globals[i].Mutable, 1))
	case ssa.OfTag:
		b.put(0)
		b.index(l.typeOf(m.Tags[i].Sig))
	}
}

// expr appends a constant expression. A null in it gets the given type.
func (l *linker) expr(b *buffer, expr ssa.Expr, null wasm.ValType) {
	for _, term := range expr {
		if term.Op == ssa.Const && term.Type.IsRef() {
			b.zero(term.Type, null)
			continue
		}
		if term.Op == ssa.Const {
			b.op(types[term.Type].constant)
			b.constant(term.Type, term.Bits)
			continue
		}
		b.op(opcode(&ssa.Inst{Op: term.Op, Type: term.Type}, term.Type, directForms))
		if kind := term.Op.Info().Aux; kind != ssa.NoEntity {
			b.index(l.numbers[kind][term.Index])
		}
	}
	b.op(wasm.OpEnd)
}

func (l *linker) imports() (entries list) {
	for _, x := range l.module.Imports {
		b := entries.entry()
		b.sized([]byte(x.Module))
		b.sized([]byte(x.Name))
		b.put(byte(kinds[x.Kind]))
		l.describe(b, x.Kind, x.Index)
	}
	return entries
}

func (l *linker) definitions(kind ssa.Entity) (entries list) {
	m := l.module
	for i := range uint32(m.Count(kind)) {
		if m.IsImported(kind, i) || kind == ssa.OfFunc && !l.reached[i] {
			continue
		}
		var initial ssa.Expr
		b := entries.entry()
		if kind == ssa.OfGlobal {
			initial = m.Globals[i].Init
		} else if kind == ssa.OfTable && m.Tables[i].Init != nil {
			initial = m.Tables[i].Init
			b.put(0x40, 0) // a table with an initial value
		}
		if l.describe(b, kind, i); initial != nil {
			l.expr(b, initial, l.cellOf(kind, i))
		}
	}
	return entries
}

func (l *linker) exports() (entries list) {
	for _, x := range l.module.Exports {
		b := entries.entry()
		b.sized([]byte(x.Name))
		b.put(byte(kinds[x.Kind]))
		b.index(l.numbers[x.Kind][x.Index])
	}
	return entries
}

// The flags of element and data segments.
const (
	passive     = 1
	namesTarget = 2 // with passive, the segment only declares functions
	holdsExprs  = 4
)

func (l *linker) elems() (entries list) {
	const ofFunctions = 0
	functions := l.numbers[ssa.OfFunc]
	for _, elem := range l.module.Elems {
		b, table, typ := entries.entry(), uint32(0), l.valType(elem.Type, elem.Refined, unknownHeap)
		if elem.Active {
			if table = l.numbers[ssa.OfTable][elem.Table]; elem.Refined == (ssa.Refinement{}) {
				typ = l.cellOf(ssa.OfTable, elem.Table)
			}
		}
		exprs := typ.Heap() != wasm.HeapFunc || slices.ContainsFunc(elem.Items, func(x ssa.Expr) bool { return x[0].Op != ssa.RefFunc })
		flags := flag(!elem.Active, passive) | flag(elem.Active && (table != 0 || typ != wasm.FuncRef), namesTarget)
		if b.put(flags | flag(exprs, holdsExprs)); flags == namesTarget {
			b.index(table)
		}
		if elem.Active {
			l.expr(b, elem.Offset, 0)
		}
		if flags != 0 && exprs {
			b.valType(typ)
		} else if flags != 0 {
			b.put(ofFunctions)
		}
		b.length(len(elem.Items))
		for _, item := range elem.Items {
			if exprs {
				l.expr(b, item, typ)
			} else {
				b.index(functions[item[0].Index])
			}
		}
	}
	slices.Sort(l.referenced)
	if declared := slices.Compact(l.referenced); len(declared) > 0 {
		b := entries.entry()
		b.put(passive|namesTarget, ofFunctions)
		b.length(len(declared))
		for _, function := range declared {
			b.index(functions[function])
		}
	}
	return entries
}

func (l *linker) segments() (entries list) {
	for _, s := range l.module.Segments {
		b := entries.entry()
		if !s.Active {
			b.put(passive)
		} else {
			memory := l.numbers[ssa.OfMemory][s.Memory]
			if b.put(flag(memory != 0, namesTarget)); memory != 0 {
				b.index(memory)
			}
			l.expr(b, s.Offset, 0)
		}
		b.sized(s.Bytes)
	}
	return entries
}

func (l *linker) code() (entries list) {
	var b buffer
	functions := l.numbers[ssa.OfFunc]
	for i, body := range l.bodies {
		if body == nil || !l.reached[i] {
			continue
		}
		b = b[:0]
		done := int32(0)
		for _, g := range body.gaps {
			b.put(body.bytes[done:g.at]...)
			switch done = g.at; g.kind {
			case callee, reference:
				b.index(functions[g.index])
			case address:
				b.int(int64(l.addresses[g.index]))
			case signature:
				b.index(l.typeOf(g.index))
			case signedSignature:
				b.int(int64(l.typeOf(g.index)))
			}
		}
		b.put(body.bytes[done:]...)
		entries.entry().sized(b)
	}
	return entries
}

func (l *linker) names() (entries list) {
	names := make([]string, len(l.module.Funcs))
	for i, decl := range l.module.Funcs {
		if decl.Imported || l.reached[i] {
			names[l.numbers[ssa.OfFunc][i]] = decl.Name
		}
	}
	for index, name := range names {
		if name != "" {
			b := entries.entry()
			b.length(index)
			b.sized([]byte(strings.ToValidUTF8(name, "\uFFFD")))
		}
	}
	return entries
}
