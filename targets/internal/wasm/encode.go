package wasm

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// body is an encoded function.
type body struct {
	bytes []byte
	gaps  []gap
	needs needs
	err   *diag.Error
}

// gap is a place where linking inserts a number.
type gap struct {
	at    int32
	kind  gapKind
	index uint32 // of the function or signature
}

type gapKind uint8

const (
	callee gapKind = iota
	reference
	address
	signature
	signedSignature // as a block or a heap names it
)

// needs are parts of a module that exist only if some function uses them.
type needs uint8

const (
	needsMemory needs = 1 << iota
	needsStack
	needsTable
	needsDataCount
)

// buffer is a piece of the binary format.
type buffer []byte

func (b *buffer) put(bytes ...byte) { *b = append(*b, bytes...) }
func (b *buffer) op(op wasm.Op)     { *b = op.Append(*b) }
func (b *buffer) uint(n uint64)     { *b = binary.AppendUvarint(*b, n) }
func (b *buffer) index(n uint32)    { b.uint(uint64(n)) }
func (b *buffer) length(n int)      { b.uint(uint64(n)) }
func (b *buffer) int(n int64)       { *b = wasm.AppendSigned(*b, n) }

func (b *buffer) sized(bytes []byte) {
	b.length(len(bytes))
	b.put(bytes...)
}

// constant appends the immediate of the instruction that makes a constant.
func (b *buffer) constant(t ssa.Type, bits ssa.Bits) {
	switch t {
	case ssa.I32:
		b.int(int64(int32(bits[0])))
	case ssa.I64:
		b.int(int64(bits[0]))
	case ssa.F32, ssa.F64, ssa.V128:
		end := len(*b) + t.Size()
		*b = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(*b, bits[0]), bits[1])[:end]
	default:
		b.heapType(cmp.Or(wasm.ValType(bits[0]), types[t].value).Heap())
	}
}

// zero appends the instruction that makes the zero of t, which as a reference has the given type.
func (b *buffer) zero(t ssa.Type, as wasm.ValType) {
	var bits ssa.Bits
	if t.IsRef() {
		bits[0] = uint64(as)
	}
	b.op(types[t].constant)
	b.constant(t, bits)
}

type assembler struct {
	bytes    buffer
	gaps     []gap
	declared []int32
	depth    int32
}

const emptyBlockType = 0x40

func (a *assembler) ops(ops ...wasm.Op) {
	for _, op := range ops {
		a.bytes.op(op)
	}
}

func (a *assembler) leave(kind gapKind, index uint32) {
	a.gaps = append(a.gaps, gap{int32(len(a.bytes)), kind, index})
}

func (e *encoder) encode() {
	e.bytes, e.gaps, e.depth = e.bytes[:0], e.gaps[:0], 0
	e.declareLocals()
	for _, t := range e.out {
		e.encodeToken(t)
	}
	e.bytes.op(wasm.OpEnd)
	e.body.bytes, e.body.gaps = slices.Clone(e.bytes), slices.Clone(e.gaps)
}

// declareLocals numbers the locals. The busiest get the indices that take one byte.
func (e *encoder) declareLocals() {
	const oneByte = 128
	for _, t := range e.out {
		if t.op.Info().Imm == wasm.ImmLocal {
			e.locals[t.x].uses++
		}
	}
	params := len(e.f.Sig().Params)
	if len(e.locals) > wasm.MaxLocals {
		e.refuse(e.f.Last(ssa.Entry), "the function needs %d locals, and WebAssembly allows %d", len(e.locals), wasm.MaxLocals)
	}
	order := scratch.Sized(e.declared, len(e.locals))
	for i := range order {
		order[i] = int32(i)
	}
	e.declared = order
	own := order[params:]
	slices.SortFunc(own, func(a, b int32) int { return int(cmp.Or(e.locals[b].uses-e.locals[a].uses, a-b)) })
	busiest := min(len(own), max(0, oneByte-params))
	for _, part := range [...][]int32{own[:busiest], own[busiest:]} {
		slices.SortStableFunc(part, func(a, b int32) int { return cmp.Compare(e.locals[a].typ, e.locals[b].typ) })
	}
	for index, id := range order {
		e.locals[id].index = uint32(index)
	}
	var runs list
	for run := 0; len(own) > 0; own, run = own[run:], 0 {
		for run < len(own) && e.locals[own[run]].typ == e.locals[own[0]].typ {
			run++
		}
		runs.entry().length(run)
		runs.valType(e.locals[own[0]].typ)
	}
	e.bytes.length(runs.count)
	e.bytes.put(runs.buffer...)
}

func (e *encoder) encodeToken(t token) {
	b, info := &e.bytes, t.op.Info()
	if (t.op == wasm.OpBlock || t.op == wasm.OpEnd) && !e.scopes[t.x].kept {
		return
	}
	if t.op == wasm.OpTryTable {
		e.beginTry()
		return
	}
	label := func(scope int32) { b.index(uint32(e.depth - e.scopes[scope].depth)) }
	switch b.op(t.op); info.Imm {
	case wasm.ImmNone:
		if t.op == wasm.OpEnd {
			e.depth--
		}
	case wasm.ImmLocal:
		b.index(e.locals[t.x].index)
	case wasm.ImmBlock:
		e.depth++
		e.scopes[t.x].depth = e.depth
		b.put(emptyBlockType)
	case wasm.ImmLabel:
		label(t.x)
	case wasm.ImmLabels:
		b.length(int(e.tables[t.x]) - 1)
		for _, scope := range e.tables[t.x+1:][:e.tables[t.x]] {
			label(scope)
		}
	default:
		e.encodeImmediates(t, info)
	}
}

// encodeImmediates writes those that come from an instruction of the SSA.
func (e *encoder) encodeImmediates(t token, info *wasm.OpInfo) {
	b, v := &e.bytes, ssa.Value(t.x)
	in := e.f.Inst(v)
	leave := func(kind gapKind) { e.leave(kind, in.Aux) }
	aux := func() { b.index(e.outputIndex(in.Op.Info().Aux, in.Aux)) }
	imm := func() { b.index(e.outputIndex(in.Op.Info().Imm, uint32(in.Imm))) }
	switch info.Imm {
	case wasm.ImmI32, wasm.ImmI64, wasm.ImmF32, wasm.ImmF64, wasm.ImmV128, wasm.ImmHeapType:
		if in.Op == ssa.FuncAddr {
			leave(address)
		} else {
			b.constant(in.Type, e.f.ConstBits(v))
		}
	case wasm.ImmShuffle:
		b.constant(ssa.V128, e.f.ConstBits(ssa.Value(in.Imm)))
	case wasm.ImmMemArg, wasm.ImmMemArgLane:
		const namesMemory = 0x40
		if e.outputIndex(ssa.OfMemory, in.Aux) == 0 {
			b.put(info.NaturalAlign())
		} else {
			b.put(info.NaturalAlign() | namesMemory)
			aux()
		}
		if b.uint(uint64(in.Imm)); info.Imm == wasm.ImmMemArgLane {
			b.put(t.lane)
		}
	case wasm.ImmLane:
		b.put(t.lane)
	case wasm.ImmSelect:
		b.put(1)
		b.valType(e.valueType(v))
	case wasm.ImmTag:
		b.index(e.numbers[ssa.OfTag][in.Aux])
	case wasm.ImmType:
		leave(signature)
	case wasm.ImmFunc:
		if in.Op == ssa.RefFunc {
			leave(reference)
		} else {
			leave(callee)
		}
	case wasm.ImmTypeTable:
		leave(signature)
		imm()
	case wasm.ImmTables, wasm.ImmMemories:
		aux()
		imm()
	case wasm.ImmElemTable, wasm.ImmDataMemory:
		imm()
		aux()
	default:
		aux()
	}
}

// outputIndex returns the number of a declaration other than a function, and notes what that needs.
func (e *encoder) outputIndex(kind ssa.Entity, index uint32) uint32 {
	switch {
	case kind == ssa.OfSegment:
		e.body.needs |= needsDataCount
		return index
	case kind == ssa.OfElem:
		return index
	case kind == ssa.OfTable && index == e.addressTable:
		e.body.needs |= needsTable
	}
	return e.numbers[kind][index]
}
