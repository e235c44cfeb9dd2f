package text

import (
	"math"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// Codes of the binary format.
const (
	codeEmptyBlock = 0x40
	codeFuncType   = 0x60
	codeRefNull    = 0x63
	codeRef        = 0x64
)

var numberTypes = map[string]wasm.ValType{
	"i32": wasm.I32, "i64": wasm.I64, "f32": wasm.F32, "f64": wasm.F64, "v128": wasm.V128,
}

// The abstract heap types, by their own names and by those of nullable
// references to them. Zero stands for a type of garbage collection.
var (
	heapTypes = map[string]wasm.HeapType{
		"func": wasm.HeapFunc, "extern": wasm.HeapExtern, "exn": wasm.HeapExn,
		"nofunc": wasm.HeapNoFunc, "noextern": wasm.HeapNoExtern, "noexn": wasm.HeapNoExn,
		"any": 0, "eq": 0, "i31": 0, "struct": 0, "array": 0, "none": 0,
	}
	refTypes = map[string]wasm.HeapType{
		"funcref": wasm.HeapFunc, "externref": wasm.HeapExtern, "exnref": wasm.HeapExn,
		"nullfuncref": wasm.HeapNoFunc, "nullexternref": wasm.HeapNoExtern, "nullexnref": wasm.HeapNoExn,
		"anyref": 0, "eqref": 0, "i31ref": 0, "structref": 0, "arrayref": 0, "nullref": 0,
	}
)

// abstractHeap reads one of the keywords in names.
func (p *parser) abstractHeap(names map[string]wasm.HeapType, expected string) wasm.HeapType {
	h, ok := names[string(p.text(0))]
	if !ok {
		p.unexpected(expected)
	}
	if h == 0 {
		p.require(wasm.GC, p.offset(), "the type "+shown(p.text(0)))
	}
	p.next++
	return h
}

// heapType reads a heap type and appends its encoding.
func (a *assembler) heapType(b []byte) []byte {
	if a.atIndex() {
		return wasm.AppendSigned(b, int64(a.index(spaceType)))
	}
	return append(b, byte(a.abstractHeap(heapTypes, "a heap type, such as func or extern")))
}

func (a *assembler) atRefType() bool {
	_, ok := refTypes[string(a.text(0))]
	return ok || a.atList("ref")
}

// refType reads a reference type and appends its shortest encoding.
func (a *assembler) refType(b []byte) []byte {
	at := a.offset()
	if !a.acceptList("ref") {
		return append(b, byte(a.abstractHeap(refTypes, "a reference type, such as funcref")))
	}
	a.require(wasm.FunctionReferences, at, "a ref type")
	if !a.accept("null") {
		b = append(b, codeRef)
	} else if a.atIndex() {
		b = append(b, codeRefNull)
	}
	b = a.heapType(b)
	a.close()
	return b
}

func (a *assembler) valType(b []byte) []byte {
	if t, ok := numberTypes[string(a.text(0))]; ok {
		a.next++
		return append(b, byte(t))
	}
	if !a.atRefType() {
		a.unexpected("a value type, such as i32")
	}
	return a.refType(b)
}

// declarations reads lists such as (param $x i32) (param i64 f32), calling
// each at every type. The names go into names; if that is nil, none is allowed.
func (a *assembler) declarations(keyword string, names *space, each func()) {
	for a.acceptList(keyword) {
		named := names != nil && a.at(tokID)
		for named || !a.at(tokClose) {
			if names != nil && (named || !a.at(tokID)) {
				a.bind(names)
			}
			each()
			if named {
				break
			}
		}
		a.close()
	}
}

// valTypes reads declarations, and returns their types.
func (a *assembler) valTypes(keyword string, names *space) (types buffer) {
	a.declarations(keyword, names, func() {
		types.Bytes = a.valType(types.Bytes)
		types.count++
	})
	return types
}

// signature is a function type as it was written.
type signature struct{ params, results buffer }

func (a *assembler) signature(names *space) signature {
	s := signature{a.valTypes("param", names), a.valTypes("result", nil)}
	if a.atList("param") || a.atList("type") {
		a.unexpected("the order type, param, result")
	}
	return s
}

func (s *signature) encode() string {
	b := buffer{Bytes: append(make([]byte, 0, 32), codeFuncType)}
	b.list(&s.params)
	b.list(&s.results)
	return string(b.Bytes)
}

// funcType is an entry of the type section.
type funcType struct {
	encoding string
	params   uint32
}

func (a *assembler) addType(s *signature, offset int) uint32 {
	index, t := uint32(len(a.types)), funcType{s.encode(), uint32(s.params.count)}
	a.types = append(a.types, t)
	if _, ok := a.firstType[t.encoding]; !ok {
		a.firstType[t.encoding] = index
	}
	a.typeSection.entry(offset)
	a.typeSection.Raw([]byte(t.encoding)...)
	return index
}

// implicitType returns the first type with this signature, adding one if there is none.
func (a *assembler) implicitType(s *signature, offset int) uint32 {
	if index, ok := a.firstType[s.encode()]; ok {
		return index
	}
	return a.addType(s, offset)
}

func (a *assembler) typeDefinition(offset int) {
	a.id()
	switch keyword := string(a.listKeyword()); keyword {
	case "sub", "struct", "array":
		a.require(wasm.GC, a.offset(), "this "+keyword+" type")
	}
	a.open("func")
	s := a.signature(&space{what: "local"})
	a.close()
	a.addType(&s, offset)
}

// typeUse reads (type x), a signature, or both, and returns the type's index.
// If names is not nil, the parameters are bound in it.
func (a *assembler) typeUse(names *space) uint32 {
	at := a.offset()
	if !a.acceptList("type") {
		s := a.signature(names)
		return a.implicitType(&s, at)
	}
	index := a.index(spaceType)
	a.close()
	s := a.signature(names)
	spelled := s.params.count+s.results.count > 0
	switch {
	case index < uint32(len(a.types)):
		if spelled && s.encode() != a.types[index].encoding {
			a.failAt(at, "inline function type does not match type %d", index)
		}
		if names != nil {
			names.count = a.types[index].params
		}
	case !a.typesComplete:
		a.typeUsedEarly = true
	case spelled:
		a.failAt(at, "unknown type %d", index)
	}
	return index
}

func (a *assembler) blockType(out *buffer) {
	at := a.offset()
	if a.atList("type") {
		out.Int(int64(a.typeUse(nil)))
		return
	}
	switch s := a.signature(nil); {
	case s.params.count > 0 || s.results.count > 1:
		out.Int(int64(a.implicitType(&s, at)))
	case s.results.count == 1:
		out.Raw(s.results.Bytes...)
	default:
		out.Raw(codeEmptyBlock)
	}
}

// addressType reads an optional i32 or i64.
func (a *assembler) addressType() (is64 bool) { return !a.accept("i32") && a.accept("i64") }

// size converts an offset or a limit, which is 64 bits wide if addresses can be.
func (a *assembler) size(s []byte) uint64 {
	if a.features.Has(wasm.Memory64) {
		return a.natural(s, math.MaxUint64, "an unsigned 64-bit number")
	}
	return a.natural(s, math.MaxUint32, "an unsigned i32 constant")
}

func (a *assembler) limits(is64 bool) wasm.Limits {
	l := wasm.Limits{Is64: is64, Min: a.size(a.text(0))}
	if a.isNatural(0) {
		l.HasMax, l.Max = true, a.size(a.text(0))
	}
	if at := a.offset(); a.accept("shared") {
		a.require(wasm.Threads, at, "a shared memory")
	}
	return l
}

func (b *buffer) limits(l wasm.Limits) {
	address := ssa.I32
	if l.Is64 {
		address = ssa.I64
	}
	b.AddressLimits(ssa.Limits{Min: l.Min, Max: l.Max, HasMax: l.HasMax}, address)
}

func (a *assembler) tableType(out *buffer, is64 bool) {
	l := a.limits(is64)
	out.Bytes = a.refType(out.Bytes)
	out.limits(l)
}

func (a *assembler) globalType(out *buffer) {
	if a.acceptList("mut") {
		out.Bytes = append(a.valType(out.Bytes), 1)
		a.close()
	} else {
		out.Bytes = append(a.valType(out.Bytes), 0)
	}
}
