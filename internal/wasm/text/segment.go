package text

import (
	"bytes"

	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/encode"
)

// segment is an element or data segment, before its encoding is chosen.
type segment struct {
	mode  wasm.Mode
	index uint32 // of the table or memory
	at    buffer

	elemType []byte // nil if the items are function indices
	items    buffer
}

// Flags in the first byte of a segment.
const (
	flagInactive      = 1
	flagExplicitIndex = 2
	flagExprs         = 4
)

var funcRef = []byte{byte(wasm.HeapFunc & 0xff)}

func zeroOffset(is64 bool) buffer {
	op := wasm.OpI32Const
	if is64 {
		op = wasm.OpI64Const
	}
	return buffer{Bytes: []byte{byte(op), 0, byte(wasm.OpEnd)}}
}

// placement reads where a segment goes, if it is active.
func (a *assembler) placement(s *segment, id spaceID) {
	switch {
	case a.acceptList(spaceKeywords[id]):
		s.index = a.index(id)
		a.close()
	case a.isNatural(0): // as WebAssembly 1.0 wrote it
		s.index = a.index(id)
	case !a.at(tokOpen) || a.atList("ref"):
		s.mode = wasm.Passive
		return
	}
	a.wrappedExpr(&s.at, "offset")
}

// wrappedExpr reads (keyword instruction...), or one folded instruction.
func (a *assembler) wrappedExpr(out *buffer, keyword string) {
	switch at := a.offset(); {
	case a.acceptList(keyword):
		a.expr(out)
		a.close()
	case a.at(tokOpen):
		a.instrs(out, a.after())
		out.mark(at)
		out.Raw(byte(wasm.OpEnd))
	default:
		a.unexpected("(" + keyword + " or a folded instruction")
	}
}

func (a *assembler) elem(offset int) {
	var s segment
	a.id()
	if a.accept("declare") {
		s.mode = wasm.Declarative
	} else {
		a.placement(&s, spaceTable)
	}
	if a.atRefType() {
		s.elemType = a.refType(nil)
	} else if !a.accept("func") && s.mode != wasm.Active {
		a.unexpected("func or a reference type")
	}
	a.elemItems(&s, s.elemType == nil)
	a.emitElem(offset, &s)
}

func (a *assembler) elemItems(s *segment, indices bool) {
	for out := &s.items; !a.at(tokClose); {
		out.entry(a.offset())
		switch {
		case !indices:
			a.wrappedExpr(out, "item")
		case s.elemType == nil:
			out.Index(a.index(spaceFunc))
		default:
			out.Raw(byte(wasm.OpRefFunc))
			out.Index(a.index(spaceFunc))
			out.Raw(byte(wasm.OpEnd))
		}
	}
}

func (a *assembler) emitElem(offset int, s *segment) {
	var form byte
	switch {
	case s.mode == wasm.Passive:
		form = flagInactive
	case s.mode == wasm.Declarative:
		form = flagInactive | flagExplicitIndex
	case s.index != 0 || s.elemType != nil && !bytes.Equal(s.elemType, funcRef):
		form = flagExplicitIndex
	}
	flags, elemType := form|flagExprs, s.elemType
	if elemType == nil {
		flags, elemType = form, []byte{0}
	}
	out := a.entry(encode.Elems, offset)
	out.Raw(flags)
	if form == flagExplicitIndex {
		out.Index(s.index)
	}
	out.append(&s.at)
	if form != 0 {
		out.mark(offset)
		out.Raw(elemType...)
	}
	out.list(&s.items)
}

func (a *assembler) data(offset int) {
	var s segment
	a.id()
	a.placement(&s, spaceMemory)
	a.emitData(offset, &s, a.strings())
}

func (a *assembler) emitData(offset int, s *segment, data []byte) {
	out := a.entry(encode.Data, offset)
	switch {
	case s.mode == wasm.Passive:
		out.Raw(flagInactive)
	case s.index != 0:
		out.Raw(flagExplicitIndex)
		out.Index(s.index)
	default:
		out.Raw(0)
	}
	out.append(&s.at)
	out.Uint(len(data))
	out.Raw(data...)
}
