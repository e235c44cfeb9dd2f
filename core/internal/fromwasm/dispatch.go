package fromwasm

import (
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// A dispatch loop is how a compiler spells goto in WebAssembly. Go writes every
// jump this way:
//
//	loop block ... block (br_table ... (local.get $pc)) end ... end
//	    (local.set $pc (i32.const 3)) (br $loop)
//	end
//
// Taken literally, every variable would be live through the loop's header and
// every case would merge there. So a branch that has just set the local goes
// straight to the case that the header would choose.

// findSelector looks ahead from the start of a loop. If the loop does nothing
// before it switches on a local, it returns that local's variable.
func (t *translator) findSelector() ssa.Var {
	ahead := t.reader
	for ahead.Peek() == wasm.OpBlock {
		ahead.Next(&t.in)
	}
	if ahead.Peek() == wasm.OpLocalGet && ahead.Next(&t.in) && ahead.Peek() == wasm.OpBrTable {
		return t.variable(t.in.Index)
	}
	return noSelector
}

// destination returns where a branch from the current block to fr leads.
func (t *translator) destination(fr *frame) ssa.Block {
	if fr.selector == noSelector {
		return t.labelOf(fr)
	}
	sw := t.Last(fr.label)
	choice, known := t.IntValue(t.vars.Assigned(t.Block, fr.selector))
	if !known || t.Op(sw) != ssa.Switch {
		return fr.label
	}
	fr.threaded = true
	cases := t.Cases(sw)
	successor := cases[min(uint32(choice), uint32(len(cases)-1))]
	return t.Succs(fr.label)[successor].Block
}

// markResumePoints notes when no branch returns to the header of a finished
// dispatch loop. Its switch then only chooses where to resume a suspended
// function, and nearly always starts from the top.
func (t *translator) markResumePoints(fr *frame) {
	if fr.threaded && len(t.Preds(fr.label)) == 1 {
		t.Inst(t.Last(fr.label)).Flags |= ssa.LikelyFirst
	}
}
