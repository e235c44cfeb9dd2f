package fromwasm

// A call inside a try_table catches whatever its callee throws, and branches on
// that to the try_table's landing block. The landing block tries each clause in
// turn, and then goes on to the next landing block out, or throws again. A throw
// whose clause is known here jumps straight to that clause's label.

import (
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// handler is an open try_table.
type handler struct {
	first   int       // of its clauses, whose labels are turned into indices of frames
	landing ssa.Block // takes the exception; NoBlock until something leads there
}

// maxClausesSearched bounds the search for the clause that catches a throw.
const maxClausesSearched = 64

func (t *translator) beginTry() {
	first := len(t.clauses)
	for _, c := range t.in.Catches {
		c.Label = uint32(len(t.frames)) - 1 - c.Label
		t.clauses = append(t.clauses, c)
	}
	slices.Reverse(t.clauses[first:]) // so that all of them, backwards, are in the order to try
	params, results := t.input.wasm.BlockSignature(t.in.Block)
	if fr := t.open(len(params), results); len(t.clauses) > first {
		fr.isTry = true
		t.handlers = append(t.handlers, handler{first, ssa.NoBlock})
	}
}

func (t *translator) landing() ssa.Block {
	h := &t.handlers[len(t.handlers)-1]
	if h.landing == ssa.NoBlock {
		h.landing = t.newBlock()
		t.AddParam(h.landing, ssa.ExnRef)
	}
	return h.landing
}

func (t *translator) handleIfThrown(exception ssa.Value) {
	from := t.Block
	t.Emit(ssa.Inst{Op: ssa.Branch, Flags: ssa.LikelyFirst}, t.isNull(exception))
	t.continueAfter(from)
	t.AddEdge(from, t.landing(), exception)
}

// raise ends the block by throwing an exception, which is not null.
func (t *translator) raise(exception ssa.Value) {
	if len(t.handlers) > 0 {
		t.Jump(t.landing(), exception)
		return
	}
	t.Emit(ssa.Inst{Op: ssa.Throw}, exception)
	t.Trap(ssa.TrapUnreachable)
}

func (t *translator) throw(tag uint32) {
	tags, count := t.Module.Tags, len(t.Module.TagSig(tag).Params)
	create := func() ssa.Value {
		return t.Emit(ssa.Inst{Op: ssa.NewException, Type: ssa.ExnRef, Aux: tag}, t.top(count)...)
	}
	for _, c := range slices.Backward(t.clauses[max(0, len(t.clauses)-maxClausesSearched):]) {
		if c.All || c.Tag == tag {
			if c.WithRef {
				t.push(create())
			}
			fr := &t.frames[c.Label]
			t.Jump(t.labelOf(fr), t.carried(fr)...)
			return
		}
		if tags[c.Tag].Imported && tags[tag].Imported {
			break
		}
	}
	t.raise(create())
}

// endTry closes the innermost handler, and fills in its landing block.
func (t *translator) endTry() {
	h := scratch.Pop(&t.handlers)
	clauses := t.clauses[h.first:]
	t.clauses = t.clauses[:h.first]
	if h.landing == ssa.NoBlock {
		return
	}
	defer func(b ssa.Block) { t.Block = b }(t.Block)
	t.Block = h.landing
	exception := t.Params(h.landing)[0]
	for _, c := range slices.Backward(clauses) {
		if c.All {
			t.enterClause(c, exception)
			return
		}
		matches, next := t.newBlock(), t.newBlock()
		t.Branch(t.Emit(ssa.Inst{Op: ssa.ExceptionIs, Type: ssa.I32, Aux: c.Tag}, exception), matches, next)
		t.Block = matches
		t.enterClause(c, exception)
		t.Block = next
	}
	t.raise(exception)
}

func (t *translator) enterClause(c wasm.Catch, exception ssa.Value) {
	t.args = t.args[:0]
	if !c.All {
		for i, typ := range t.Module.TagSig(c.Tag).Params {
			t.args = append(t.args, t.Emit(ssa.Inst{Op: ssa.ExceptionField, Type: typ, Aux: c.Tag, Imm: int64(i)}, exception))
		}
	}
	if c.WithRef {
		t.args = append(t.args, exception)
	}
	t.Jump(t.labelOf(&t.frames[c.Label]), t.args...)
}
