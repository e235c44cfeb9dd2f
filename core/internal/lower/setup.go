package lower

import (
	"encoding/binary"
	"fmt"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/rt/abi"
	"github.com/sinter/sinter/internal/ssa"
)

// setUp emits the function that readies an instance of m, short of calling its start function.
// What a module may have tens of thousands of is done by loops over constant data.
func (e *emitter) setUp(m *ssa.Module) {
	e.describeFuncs()
	if e.mode == InProcess {
		e.relocateData(m)
	}
	for i, g := range m.Globals {
		if !g.Imported && g.Init != nil {
			e.store(e.field(e.context.Globals[i]), e.evaluate(g.Init))
		}
	}
	for i, t := range m.Tables {
		if !t.Imported && t.Init != nil {
			e.callFillRefs(e.tableElement(uint32(i), e.int64(0)), e.evaluate(t.Init), e.int64(int64(t.Min)))
		}
	}
	var elems, segments []transfer
	for i, list := range m.Elems {
		if list.Active {
			elems = append(elems, transfer{i, list.Table, list.Offset, len(list.Items)})
		}
	}
	for i, s := range m.Segments {
		if s.Active {
			segments = append(segments, transfer{i, s.Memory, s.Offset, len(s.Bytes)})
		}
	}
	e.transferAll(elems, &e.elems, itemBytes, func(table uint32, to, from, n ssa.Value) {
		e.callHelper(unpackRefs, e.tableRange(table, to, n), from, e.wide(n))
	})
	e.transferAll(segments, &e.segments, 1, func(memory uint32, to, from, n ssa.Value) {
		e.callHelper(moveBytes, e.memoryRange(memory, to, n), from, e.wide(n))
	})
	e.Return()
}

// describeFuncs fills the descriptors that are not imports. It goes by two arrays: the functions'
// addresses, and the offsets of their signatures' fields.
func (e *emitter) describeFuncs() {
	funcs := e.context.Described
	for e.mode == InProcess && len(funcs) > 0 && e.module().Funcs[funcs[0]].Imported {
		funcs = funcs[1:]
	}
	if len(funcs) == 0 {
		return
	}
	terms := make([]*ssa.Term, len(funcs))
	for i, index := range funcs {
		terms[i] = &ssa.Term{Op: ssa.RefFunc, Index: index}
	}
	table := e.constants(e.addDispatchTable("functions", terms))
	e.times(e.int64(int64(len(funcs))), func(i ssa.Value) {
		descriptor := place{e.add(e.contextValue(), e.BinaryInt(ssa.Mul, i, -abi.FuncBytes)), e.context.Funcs[funcs[0]]}
		sigField := e.access(ssa.Load32S, ssa.I64, place{e.element(table, i, tagBytes), int64(len(funcs)) * codeBytes})
		e.store(descriptor.plus(abi.FuncSig), e.load(ssa.I32, place{e.add(e.contextValue(), sigField), 0}))
		e.store(descriptor.plus(abi.FuncCode), e.load(ssa.I64, place{e.element(table, i, codeBytes), 0}))
		e.store(descriptor.plus(abi.FuncContext), e.contextValue())
	})
}

// relocateData writes the addresses in the instance's own copy of the data symbols.
func (e *emitter) relocateData(m *ssa.Module) {
	for i, symbol := range m.Data {
		for _, r := range symbol.Relocs {
			target := ssa.Inst{Op: ssa.DataAddr, Type: ssa.I64, Aux: r.Index}
			if r.Kind == ssa.OfFunc {
				target.Op = ssa.FuncAddr
			}
			e.store(e.field(e.data.Offsets[i]+int64(r.Offset)), e.addInt(e.Emit(target), r.Addend))
		}
	}
}

// evaluate emits a constant expression.
func (e *emitter) evaluate(x ssa.Expr) ssa.Value {
	var stack []ssa.Value
	for _, term := range x {
		var v ssa.Value
		switch term.Op {
		case ssa.Const:
			v = e.Const(term.Type, term.Bits)
		case ssa.GlobalGet:
			v = e.load(e.module().Globals[term.Index].Type, e.field(e.context.Globals[term.Index]))
		case ssa.RefFunc:
			v = e.funcRef(term.Index)
		default:
			y := scratch.Pop(&stack)
			v = e.Binary(term.Op, scratch.Pop(&stack), y)
		}
		stack = append(stack, v)
	}
	return stack[0]
}

// transfer is an active segment or element list.
type transfer struct {
	list   int
	target uint32 // the memory or table
	offset ssa.Expr
	length int
}

// smallOffset returns the offset, if it is a constant of 32 bits.
func (t *transfer) smallOffset() (uint32, bool) {
	n, ok := constant(t.offset)
	return uint32(n), ok && n == uint64(uint32(n))
}

// continues reports whether one loop can do t right after previous.
func (t *transfer) continues(previous *transfer) bool {
	_, small := t.smallOffset()
	_, previousSmall := previous.smallOffset()
	return small && previousSmall && t.target == previous.target && t.list == previous.list+1
}

// transferAll does the transfers in order. Neighbours with constant offsets and one target
// become a loop over pairs of offset and length.
func (e *emitter) transferAll(all []transfer, lists *packed, unit uint, transferOne func(target uint32, to, from, n ssa.Value)) {
	for len(all) > 0 {
		n := 1
		for n < len(all) && all[n].continues(&all[n-1]) {
			n++
		}
		run, first := all[:n], &all[0]
		all = all[n:]
		from := e.listAddress(lists, first.list)
		if n == 1 {
			transferOne(first.target, e.evaluate(first.offset), from, e.Int(ssa.I32, int64(first.length)))
			continue
		}
		var bytes []byte
		for _, t := range run {
			offset, _ := t.smallOffset()
			bytes = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(bytes, offset), uint32(t.length))
		}
		pairs := e.constants(e.addConstants(fmt.Sprint("transfers", len(e.module().Data)), bytes, nil))
		end := e.addInt(pairs, int64(len(bytes)))
		e.repeat([]ssa.Value{pairs, from}, func(vars []ssa.Value) (ssa.Value, []ssa.Value) {
			to, length := e.load(ssa.I32, place{vars[0], 0}), e.load(ssa.I32, place{vars[0], 4})
			transferOne(first.target, to, vars[1], length)
			next := []ssa.Value{e.addInt(vars[0], 8), e.element(vars[1], length, unit)}
			return e.Binary(ssa.LtU, next[0], end), next
		})
	}
}
