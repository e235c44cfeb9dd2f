package wasm

import (
	"fmt"
	"slices"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// A call that catches stands alone in a try_table, which yields the exception or else null.
// WebAssembly makes an exception, or looks into one, only by throwing it. Two helpers for
// each tag do that.

const (
	catchTag, catchAll, catchAllRef = 0, 2, 3

	// hasPayload, as the Imm of a Throw, says that its operands are those of a new exception with the tag Aux.
	hasPayload = 1
)

// tagHelpers are functions: make(payload) -> exception, and open(exception) -> (payload, whether it has the tag).
type tagHelpers struct{ make, open uint32 }

func (w *writer) declareTagHelpers() {
	m := w.module
	for tag := range uint32(len(m.Tags)) {
		sig, n := *m.TagSig(tag), len(m.TagSig(tag).Params)
		maker, payload := ssa.Sig{Params: sig.Params, Results: []ssa.Type{ssa.ExnRef}}, ssa.Sig{Results: sig.Params}
		opener := ssa.Sig{Params: maker.Results, Results: append(slices.Clip(sig.Params), ssa.I32)}
		for i, r := range sig.Refined[:min(n, len(sig.Refined))] {
			if r.Heap == ssa.SelfHeap {
				r.Heap = sig.Heap()
			}
			maker.Refine(i, r)
			payload.Refine(i, ssa.Refinement{Heap: r.Heap})
			opener.Refine(1+i, ssa.Refinement{Heap: r.Heap})
		}
		caught := add(&m.Sigs, payload)
		w.tags = append(w.tags, tagHelpers{
			make: w.declareBytes(fmt.Sprint("make.", tag), add(&m.Sigs, maker), func(a *assembler) { w.writeMake(a, tag, n) }),
			open: w.declareBytes(fmt.Sprint("open.", tag), add(&m.Sigs, opener), func(a *assembler) { w.writeOpen(a, tag, caught, opener) }),
		})
	}
}

// writeMake throws the function's parameters with a tag, and returns the exception that it catches.
func (w *writer) writeMake(a *assembler, tag uint32, params int) {
	a.beginTry()
	for i := range params {
		a.bytes.Op(wasm.OpLocalGet, i)
	}
	a.bytes.Op(wasm.OpThrow).Index(w.numbers[ssa.OfTag][tag])
	a.ops(wasm.OpEnd, wasm.OpUnreachable, wasm.OpEnd)
}

// writeOpen rethrows the function's parameter. It returns the payload, whose signature
// is caught, and 1 if a clause for the tag catches it, and otherwise zeros.
func (w *writer) writeOpen(a *assembler, tag, caught uint32, opener ssa.Sig) {
	const clauses, innerBlock, outerBlock = 2, 0, 1
	a.bytes.Op(wasm.OpBlock, emptyBlockType).Op(wasm.OpBlock)
	a.relocate(signedSignature, caught)
	a.bytes.Op(wasm.OpTryTable, emptyBlockType, clauses)
	a.bytes.Raw(catchTag).Index(w.numbers[ssa.OfTag][tag]).Raw(innerBlock, catchAll, outerBlock)
	a.bytes.Op(wasm.OpLocalGet, 0)
	a.ops(wasm.OpThrowRef, wasm.OpEnd, wasm.OpUnreachable, wasm.OpEnd)
	a.bytes.Op(wasm.OpI32Const, 1).Op(wasm.OpReturn).Op(wasm.OpEnd)
	for i, t := range opener.Results {
		appendZero(&a.bytes, t, w.valType(t, opener.Refinement(1+i), unknownHeap))
	}
}

// beginTry opens a block that yields an exception, and within it a try_table that sends all there.
func (a *assembler) beginTry() {
	a.bytes.Raw(byte(wasm.OpBlock), byte(wasm.HeapExn&0xff), byte(wasm.OpTryTable), emptyBlockType, 1, catchAllRef, 0)
	a.depth += 2
}

// expandExceptions turns the operations on exceptions into calls. A field comes from the test that dominates it.
func (e *encoder) expandExceptions() {
	type question struct {
		exception ssa.Value
		tag       uint32
	}
	f, answers := e.f, map[question][]ssa.Value{}
	e.dom.Compute(f)
	for _, b := range e.dom.Order {
		for v := range f.Insts(b) {
			switch in, c := *f.Inst(v), f.AheadOf(v); in.Op {
			case ssa.NewException:
				if user := f.OnlyUser(v); f.Op(user) == ssa.Throw {
					f.SetArgs(user, f.Args(v)...)
					f.Inst(user).Aux, f.Inst(user).Imm = in.Aux, hasPayload
					f.Remove(v)
				} else {
					*f.Inst(v) = ssa.Inst{Op: ssa.Call, Type: ssa.ExnRef, Aux: e.tags[in.Aux].make}
				}
			case ssa.ExceptionIs, ssa.ExceptionField:
				q := question{f.Arg(v, 0), in.Aux}
				if answers[q] == nil || !e.dom.Dominates(f.BlockOf(answers[q][0]), b) {
					answers[q] = c.Call(nil, ssa.Inst{Op: ssa.Call, Aux: e.tags[in.Aux].open}, q.exception)
				}
				if in.Op == ssa.ExceptionIs {
					in.Imm = int64(len(answers[q]) - 1)
				}
				f.Replace(v, answers[q][in.Imm])
			}
		}
	}
}

// expandTailCalls leaves each tail call with no results, and nothing after it but a Trap.
func (e *encoder) expandTailCalls(fr *frame) {
	f := e.f
	for v := range ssa.Value(f.NumValues()) {
		if f.Op(v).Has(ssa.Calls) && f.Inst(v).Flags&ssa.Tail != 0 {
			c := f.AheadOf(v)
			e.leaveFrame(&c, fr)
			c.Before = ssa.None
			f.SplitBlock(f.Next(v))
			c.Trap(ssa.TrapUnreachable)
			f.Inst(v).Type = ssa.Void
		}
	}
	e.dom.Compute(f)
	e.dom.RemoveUnreachable(f)
}

// leavesFunction reports whether WebAssembly knows that nothing follows an instruction.
func leavesFunction(in *ssa.Inst) bool { return in.Op == ssa.Throw || in.Flags&ssa.Tail != 0 }
