package emit

// A branch falls through to the next block where it can, and otherwise jumps to the hotter
// successor first. A switch is a few comparisons, or else a bounds check and a jump table.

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

// casesOf returns the successors of a switch by index, up to where all the rest take the fallback.
func (e *Emitter) casesOf(v ssa.Value) (cases []int32, fallback int32) {
	cases = e.Func.Source.Cases(v)
	fallback = cases[len(cases)-1]
	for len(cases) > 0 && cases[len(cases)-1] == fallback {
		cases = cases[:len(cases)-1]
	}
	return cases, fallback
}

func endsRun(cases []int32, i int) bool { return i+1 == len(cases) || cases[i] != cases[i+1] }

func needsTable(cases []int32) bool {
	runs := 0
	for i := 0; i < len(cases) && runs <= MaxComparedRuns; i++ {
		if endsRun(cases, i) {
			runs++
		}
	}
	return runs > MaxComparedRuns
}

func (e *Emitter) emitSwitch(v ssa.Value, operands []mach.Operand) {
	source, cpu, index := e.Func.Source, e.cpu, operands[0].Loc.Reg()
	cases, fallback := e.casesOf(v)
	if !needsTable(cases) {
		for i, c := range cases {
			if endsRun(cases, i) {
				cpu.JumpIf(cpu.CompareBelow(index, i+1), e.successor(c))
			}
		}
		e.goTo(e.successor(fallback))
		return
	}

	if source.Inst(v).Flags&ssa.LikelyFirst != 0 && cases[0] == 0 {
		cpu.JumpIf(cpu.CompareBelow(index, 1), e.successor(0))
	}
	table := mach.Range{Start: int32(len(e.tables)), End: int32(len(e.tables) + len(cases))}
	for _, c := range cases {
		e.tables = append(e.tables, e.successor(c))
	}
	cpu.JumpIf(cpu.CompareBelow(index, len(cases))^1, e.successor(fallback))
	cpu.JumpThrough(e.addLiteral(literal{table: table}), operands)
}
