package amd64

// CopyLine and FillLine are the only users of 256-bit registers. A function
// that has run one clears the upper halves before it returns, since its caller
// may use SSE instructions, which they would slow down. It calls nothing.

import (
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/ssa"
)

const wideSize = 32

func init() { setRule((*selector).line, ssa.CopyLine, ssa.FillLine) }

func (s *selector) line(v ssa.Value) {
	to, from := s.Use(s.Arg(v, 0)), s.Use(s.Arg(v, 1))
	if s.hasLines = true; s.Op(v) == ssa.CopyLine {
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

// findWideBlocks marks the blocks that have a line, and those that they lead to.
func (e *emitter) findWideBlocks(f *mach.Func) {
	e.afterWide = scratch.Zeroed(e.afterWide, len(f.Blocks))
	for b, block := range f.Blocks {
		for _, in := range f.Insts[block.Insts.Start:block.Insts.End] {
			e.afterWide[b] = e.afterWide[b] || in.Op == opCopyLine || in.Op == opFillLine
		}
		for _, s := range f.Succs(int32(b)) {
			e.afterWide[s] = e.afterWide[s] || e.afterWide[b]
		}
	}
}

func (e *emitter) clearUpperHalves() {
	if len(e.afterWide) > 0 && e.afterWide[e.Block()] {
		e.fixed("vzeroupper", 0xc5, 0xf8, 0x77)
	}
}
