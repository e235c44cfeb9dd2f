package emit

import (
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/ssa"
)

// MaxComparedRuns is the most runs of equal cases for which a switch compares rather than uses a table.
const MaxComparedRuns = 3

// successor returns the label that an edge out of the current block leads to.
func (e *Emitter) successor(i int32) Label {
	return Label(e.Layout.Blocks[e.Func.Succs(e.block)[i]].Target)
}

func (e *Emitter) goTo(l Label) {
	if l != e.next {
		e.Refer(Always, l)
	}
}

func (e *Emitter) branch(condition Kind) {
	succs, ifTrue, ifFalse := e.Func.Succs(e.block), e.successor(0), e.successor(1)
	falseIsHotter := e.Func.Blocks[succs[1]].Frequency > e.Func.Blocks[succs[0]].Frequency
	if ifTrue == e.next || ifFalse != e.next && falseIsHotter {
		condition, ifTrue, ifFalse = condition^1, ifFalse, ifTrue
	}
	e.cpu.JumpIf(condition, ifTrue)
	e.goTo(ifFalse)
}

func (e *Emitter) emitSwitch(v ssa.Value, operands []mach.Operand) {
	source, cpu := e.Func.Source, e.cpu
	cases, index := source.Cases(v), operands[0].Loc.Reg()
	fallback := cases[len(cases)-1]
	for len(cases) > 0 && cases[len(cases)-1] == fallback {
		cases = cases[:len(cases)-1]
	}
	var runEnds [MaxComparedRuns + 1]int
	runs := runEnds[:0]
	for i := 0; i < len(cases) && len(runs) <= MaxComparedRuns; i++ {
		if i+1 == len(cases) || cases[i] != cases[i+1] {
			runs = append(runs, i+1)
		}
	}
	if len(runs) <= MaxComparedRuns {
		for _, end := range runs {
			cpu.JumpIf(cpu.Below(index, end), e.successor(cases[end-1]))
		}
		e.goTo(e.successor(fallback))
		return
	}

	if source.Inst(v).Flags&ssa.LikelyFirst != 0 && cases[0] == 0 {
		cpu.JumpIf(cpu.Below(index, 1), e.successor(0))
	}
	table := mach.Range{Start: int32(len(e.tables)), End: int32(len(e.tables) + len(cases))}
	for _, c := range cases {
		e.tables = append(e.tables, e.successor(c))
	}
	cpu.JumpIf(cpu.Below(index, len(cases))^1, e.successor(fallback))
	cpu.JumpThrough(e.addLiteral(literal{table: table}), operands)
}
