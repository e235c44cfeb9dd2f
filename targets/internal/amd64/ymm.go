package amd64

// CopyLine and FillLine, which write one cache line, are the only users of 256-bit
// registers. A function that has run one clears the upper halves before it returns, since
// its caller may use SSE instructions, which they would slow down. It calls nothing.

import (
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/ssa"
)

const wideSize = 32

func init() { rules.Set((*selector).line, ssa.CopyLine, ssa.FillLine) }

func (s *selector) line(v ssa.Value) {
	to, from := s.Use(s.Arg(v, 0)), s.Use(s.Arg(v, 1))
	s.usesYMM = true
	if s.Op(v) == ssa.CopyLine {
		s.Emit(mach.Inst{Op: opCopyLine}, to, from, s.Temp(ssa.V128), s.Temp(ssa.V128))
	} else {
		s.Emit(mach.Inst{Op: opFillLine}, to, from, s.Temp(ssa.V128))
	}
}

func (e *emitter) line(op mach.Op, operands []mach.Operand) {
	to, from := operands[0].Loc.Reg(), operands[1].Loc.Reg()
	halves := [2]arg{register(operands[2].Loc.Reg()), register(operands[len(operands)-1].Loc.Reg())}
	if op == opFillLine {
		e.encode(vinserti128, wideSize, 1, halves[0], register(from), register(from))
	}
	for i := 0; i < len(halves) && op == opCopyLine; i++ {
		e.encode(wideLoad, wideSize, 0, halves[i], memory(from, i*wideSize))
	}
	for i, half := range halves {
		e.encode(wideStore, wideSize, 0, memory(to, i*wideSize), half)
	}
}

// findDirtyBlocks marks the blocks that use a 256-bit register, and those that they lead to.
func (e *emitter) findDirtyBlocks(f *mach.Func) {
	e.upperDirty = scratch.Zeroed(e.upperDirty, len(f.Blocks))
	isWide := func(in mach.Inst) bool { return in.Op == opCopyLine || in.Op == opFillLine }
	var work []int32
	for b, block := range f.Blocks {
		if slices.ContainsFunc(f.Insts[block.Insts.Start:block.Insts.End], isWide) {
			work = append(work, int32(b))
		}
	}
	for len(work) > 0 {
		if b := scratch.Pop(&work); !e.upperDirty[b] {
			e.upperDirty[b] = true
			work = append(work, f.Succs(b)...)
		}
	}
}

func (e *emitter) clearUpperHalves() {
	if len(e.upperDirty) > 0 && e.upperDirty[e.Block()] {
		e.raw("vzeroupper", 0xc5, 0xf8, 0x77)
	}
}
