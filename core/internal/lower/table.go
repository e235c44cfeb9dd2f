package lower

import (
	"math"

	"github.com/sinter/sinter/internal/rt/abi"
	"github.com/sinter/sinter/internal/ssa"
)

const refBytes = 8

func (e *emitter) tableRecord(table uint32) place {
	return e.record(e.context.Tables[table], e.module().Tables[table].Imported)
}

func (e *emitter) tableLength(table uint32) ssa.Value {
	if t := &e.module().Tables[table]; t.Frozen || t.HasMax && t.Max == t.Min {
		return e.int64(int64(t.Min))
	}
	return e.load(ssa.I64, e.tableRecord(table).plus(abi.RecordSize))
}

// tableElement returns the address of an element, which is valid until the table grows.
func (e *emitter) tableElement(table uint32, index ssa.Value) ssa.Value {
	return e.element(e.load(ssa.I64, e.tableRecord(table).plus(abi.RecordBase)), index, refBytes)
}

func (e *emitter) checkIndex(table uint32, index ssa.Value, kind ssa.TrapKind) {
	if i, ok := e.unsigned(index); ok && i < e.module().Tables[table].Min {
		return
	}
	length := e.tableLength(table)
	if n, ok := e.unsigned(length); ok && n <= math.MaxUint32 {
		e.TrapIf(e.BinaryInt(ssa.GeU, index, int64(n)), kind)
	} else {
		e.TrapIf(e.Binary(ssa.GeU, e.wide(index), length), kind)
	}
}

// tableRange traps unless n elements from an index on lie in a table, and returns their address.
func (e *emitter) tableRange(table uint32, index, n ssa.Value) ssa.Value {
	e.checkRange(extent{e.module().Tables[table].Min, func() ssa.Value { return e.tableLength(table) }, ssa.TrapTable}, index, n)
	return e.tableElement(table, index)
}

// indexed checks the index of a TableGet or TableSet, and returns the element.
func (l *lowerer) indexed(v ssa.Value, in ssa.Inst) place {
	if in.Flags&ssa.Safe == 0 {
		l.checkIndex(in.Aux, l.Arg(v, 0), ssa.TrapTable)
	}
	return place{l.tableElement(in.Aux, l.Arg(v, 0)), 0}
}

func (l *lowerer) tableGet(v ssa.Value, in ssa.Inst) { l.Replace(v, l.load(in.Type, l.indexed(v, in))) }

func (l *lowerer) tableSet(v ssa.Value, in ssa.Inst) {
	l.store(l.indexed(v, in), l.Arg(v, 1))
	l.Remove(v)
}

func (l *lowerer) tableSize(v ssa.Value, in ssa.Inst) {
	l.Replace(v, l.narrow(in.Type, l.tableLength(in.Aux)))
}

func (l *lowerer) tableGrow(v ssa.Value, in ssa.Inst) {
	ref, n := l.Arg(v, 0), l.Arg(v, 1)
	old := l.grow(l.context.GrowTable, l.tableRecord(in.Aux), n)
	if !l.IsConst(ref) { // the only constant is null, which the new elements are already
		added := l.Select(l.BinaryInt(ssa.Eq, old, -1), l.int64(0), l.wide(n))
		l.callFillRefs(l.tableElement(in.Aux, old), ref, added)
	}
	l.Replace(v, l.narrow(in.Type, old))
}

func (e *emitter) callFillRefs(to, ref, n ssa.Value) {
	e.callHelper(fillRefs, to, e.Unary(ssa.Bitcast, ssa.I64, ref), e.wide(n))
}

func (l *lowerer) tableFill(v ssa.Value, in ssa.Inst) {
	to, ref, n := l.Arg(v, 0), l.Arg(v, 1), l.Arg(v, 2)
	l.callFillRefs(l.tableRange(in.Aux, to, n), ref, n)
	l.Remove(v)
}

func (l *lowerer) tableCopy(v ssa.Value, in ssa.Inst) {
	to, from, n := l.Arg(v, 0), l.Arg(v, 1), l.Arg(v, 2)
	l.callHelper(moveBytes, l.tableRange(in.Aux, to, n), l.tableRange(uint32(in.Imm), from, n), l.scaled(n, refBytes))
	l.Remove(v)
}

func (l *lowerer) tableInit(v ssa.Value, in ssa.Inst) {
	to, from, n := l.Arg(v, 0), l.Arg(v, 1), l.Arg(v, 2)
	l.checkRange(l.droppable(l.context.Elems[in.Imm], len(l.module().Elems[in.Imm].Items), ssa.TrapTable), from, n)
	l.callHelper(unpackRefs, l.tableRange(in.Aux, to, n), l.element(l.listAddress(&l.elems, int(in.Imm)), from, abi.ItemBytes), l.wide(n))
	l.Remove(v)
}
