package lower

import (
	"github.com/sinter/sinter/internal/rt/abi"
	"github.com/sinter/sinter/internal/ssa"
)

// Whoever runs the code keeps exceptions and unwinds the stack. Catching is left to targets.

// wordsSize returns the bytes that values take in an exception or a bounce.
func wordsSize(types ...ssa.Type) (size int64) {
	for _, t := range types {
		size += int64(max(8, t.Size()))
	}
	return size
}

// storeWords stores values one after another, and zero in the unused half of any word.
func (e *emitter) storeWords(at place, values []ssa.Value) {
	for _, v := range values {
		if e.Type(v) == ssa.F32 {
			v = e.Unary(ssa.Bitcast, ssa.I32, v)
		}
		if e.Type(v) == ssa.I32 {
			v = e.wide(v)
		}
		e.store(at, v)
		at = at.plus(wordsSize(e.Type(v)))
	}
}

// callRuntime calls the function that has the given field and abi.GrowSig.
func (e *emitter) callRuntime(function int64, exception ssa.Value, throws int64) ssa.Value {
	code, context := e.callee(e.field(function))
	return e.Emit(ssa.Inst{Op: ssa.CallForeign, Type: ssa.I64, Aux: e.growSig}, code, context, exception, e.int64(throws))
}

func (l *lowerer) tagNumber(tag uint32) ssa.Value {
	return l.load(ssa.I64, l.field(l.context.Tags[tag]))
}

func (l *lowerer) newException(v ssa.Value, _ ssa.Inst) {
	if l.IsUsed(v) {
		l.ReplaceAllUses(v, l.Unary(ssa.Bitcast, ssa.ExnRef, l.callRuntime(l.context.NewException, l.assemble(v), 0)))
	}
	l.Remove(v)
}

// assemble puts together in the frame the exception that v makes, and returns its address.
func (l *lowerer) assemble(v ssa.Value) ssa.Value {
	tag := l.Inst(v).Aux
	if l.record == 0 {
		l.Slots = append(l.Slots, ssa.Slot{Align: 8})
		l.record = uint32(len(l.Slots))
	}
	slot := &l.Slots[l.record-1]
	slot.Size = max(slot.Size, uint32(abi.ExceptionPayload+wordsSize(l.module().TagSig(tag).Params...)))
	record := l.Emit(ssa.Inst{Op: ssa.SlotAddr, Type: ssa.I64, Aux: l.record - 1})
	l.args = append(append(l.args[:0], l.tagNumber(tag)), l.Args(v)...)
	l.storeWords(place{record, 0}, l.args)
	return record
}

// exceptionOf returns the address of the exception that is v's operand.
func (l *lowerer) exceptionOf(v ssa.Value) ssa.Value {
	return l.Unary(ssa.Bitcast, ssa.I64, l.Arg(v, 0))
}

func (l *lowerer) exceptionIs(v ssa.Value, in ssa.Inst) {
	l.Replace(v, l.Binary(ssa.Eq, l.load(ssa.I64, place{l.exceptionOf(v), 0}), l.tagNumber(in.Aux)))
}

func (l *lowerer) exceptionField(v ssa.Value, in ssa.Inst) {
	offset := abi.ExceptionPayload + wordsSize(l.module().TagSig(in.Aux).Params[:in.Imm]...)
	l.Replace(v, l.load(in.Type, place{l.exceptionOf(v), offset}))
}

// throw makes a new exception and throws it with one call.
func (l *lowerer) throw(v ssa.Value, _ ssa.Inst) {
	if l.isThrownAtOnce(l.Arg(v, 0)) {
		l.callRuntime(l.context.NewException, l.assemble(l.Arg(v, 0)), 1)
	} else {
		l.callRuntime(l.context.Throw, l.exceptionOf(v), 0)
	}
	l.Remove(v)
}

func (l *lowerer) isThrownAtOnce(exception ssa.Value) bool {
	user := l.OnlyUser(exception)
	return l.Op(exception) == ssa.NewException && l.Op(user) == ssa.Throw && l.BlockOf(user) == l.BlockOf(exception)
}
