package amd64

import (
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/ssa"
)

// maxComparedRuns is the most runs of equal cases for which a switch compares rather than uses a table.
const maxComparedRuns = 3

// successor returns the label that an edge out of the current block leads to.
func (e *emitter) successor(i int32) label {
	return label(e.layout.Blocks[e.f.Succs(e.block)[i]].Target)
}

func (e *emitter) goTo(l label) {
	if l != e.next {
		e.jump(always, l)
	}
}

func (e *emitter) emitJump() {
	for _, m := range e.f.MovesIn(e.f.Blocks[e.block].Exit) {
		e.move(m, false)
	}
	if e.layout.Blocks[e.block].OpensAtEnd {
		e.prologue()
	}
	e.goTo(e.successor(0))
}

func (e *emitter) jumpIf(c cond, to label) {
	switch c {
	case floatEqual:
		unordered := e.newLabel()
		e.jump(parity, unordered)
		e.jump(equal, to)
		e.bind(unordered)
	case floatNotEqual:
		e.jump(notEqual, to)
		e.jump(parity, to)
	default:
		e.jump(c, to)
	}
}

func (e *emitter) branch(c cond, ifTrue, ifFalse label) {
	succs := e.f.Succs(e.block)
	falseIsHotter := e.f.Blocks[succs[1]].Frequency > e.f.Blocks[succs[0]].Frequency
	if ifTrue == e.next || ifFalse != e.next && falseIsHotter {
		c, ifTrue, ifFalse = c^1, ifFalse, ifTrue
	}
	e.jumpIf(c, ifTrue)
	e.goTo(ifFalse)
}

func (e *emitter) emitSwitch(in *mach.Inst, operands []mach.Operand) {
	source := e.f.Source
	cases, index := source.Cases(ssa.Value(in.Imm)), register(operands[0].Loc.Reg())
	fallback := cases[len(cases)-1]
	for len(cases) > 0 && cases[len(cases)-1] == fallback {
		cases = cases[:len(cases)-1]
	}
	var runEnds [maxComparedRuns + 1]int
	runs := runEnds[:0]
	for i := 0; i < len(cases) && len(runs) <= maxComparedRuns; i++ {
		if i+1 == len(cases) || cases[i] != cases[i+1] {
			runs = append(runs, i+1)
		}
	}
	if len(runs) <= maxComparedRuns {
		for _, end := range runs {
			e.encode(cmp.immediate, 4, int64(end), index)
			e.jump(below, e.successor(cases[end-1]))
		}
		e.goTo(e.successor(fallback))
		return
	}

	after := e.successor(cases[0])
	isLikely := source.Inst(ssa.Value(in.Imm)).Flags&ssa.LikelyFirst != 0 && cases[0] == 0
	if isLikely {
		e.encode(test, 4, 0, index, index)
		e.jump(equal, after)
	}
	table := mach.Range{Start: int32(len(e.tables)), End: int32(len(e.tables) + len(cases))}
	for _, c := range cases {
		e.tables = append(e.tables, e.successor(c))
	}
	base, offset := operands[1].Loc.Reg(), operands[2].Loc.Reg()
	e.encode(cmp.immediate, 4, int64(len(cases)), index)
	e.jump(aboveEqual, e.successor(fallback))
	e.encode(lea, 8, 0, register(base), e.addLiteral(literal{table: table}))
	e.encode(movsxd, 8, 0, register(offset), arg{kind: inMemory, base: base, index: index.base, scale: 2})
	e.encode(add.fromMemory, 8, 0, register(base), register(offset))
	e.encode(jmpReg, 4, 0, register(base))
}
