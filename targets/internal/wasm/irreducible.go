package wasm

import (
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// Values are in locals by now, so the graph can change without regard to SSA.
//
// An irreducible loop, which can be entered in the middle, gets a dispatcher before its
// header, and a label local that is zero unless such an entry is under way. An edge
// from the side sets the label of each loop that it enters, and goes to the outermost.
// Each dispatcher clears its label and passes control to a block or an inner loop.
// Other edges, back edges included, cost one test of the label.
//
// If that would take too much code, the whole function becomes one loop, whose
// dispatcher serves every edge that leads backward.

type reducer struct {
	exit        ssa.Block   // where a function with no results ends
	bypass      []ssa.Block // by block: where an edge to it may lead instead
	dispatchers []dispatcher
	caseOf      []int32 // by block: the number by which a dispatcher knows it, or 0
	labelLocals []int32 // locals, by the number of dispatchers further out
	cases       []int32
}

// dispatcher belongs to the loop with the same index.
type dispatcher struct {
	needed       bool
	depth        int // dispatchers up to and including this one
	guard, table ssa.Block
}

// selectionsPerEdge is how many locals an edge may set, on average.
var selectionsPerEdge = 4

// newBlock adds a block that holds the tokens from an index on, and ends in op.
func (e *encoder) newBlock(from int, op ssa.Op) ssa.Block {
	c := e.f.AtEnd(e.f.NewBlock())
	c.Emit(ssa.Inst{Op: op})
	e.code = append(e.code, span{int32(from), int32(len(e.tokens))})
	return c.Block
}

func (e *encoder) bypassEmptyBlocks() {
	f := e.f
	e.exit = e.newBlock(len(e.tokens), ssa.Return)
	e.bypass = scratch.Sized(e.bypass, f.NumBlocks())
	for b := range e.bypass {
		e.bypass[b] = ssa.Block(b)
	}
	for _, b := range slices.Backward(e.loops.Order) {
		f.RemoveParams(b, func(ssa.Value) bool { return true })
		last := f.Inst(f.Last(b))
		if last.Op == ssa.Return && len(f.Sig().Results) == 0 {
			last.Op = ssa.Jump
			f.AddEdge(b, e.exit)
		}
		if last.Op == ssa.Jump && e.code[b].from == e.code[b].to {
			e.bypass[b] = e.bypass[f.Succs(b)[0].Block]
		}
	}
	for _, b := range e.loops.Order {
		for i, edge := range f.Succs(b) {
			if to := e.bypass[edge.Block]; to != edge.Block {
				f.Redirect(b, i, to)
			}
		}
	}
	e.analyse()
}

func (e *encoder) makeReducible() {
	f, loops := e.f, &e.loops
	if !slices.ContainsFunc(loops.List, func(l ssa.Loop) bool { return l.Irreducible }) {
		return
	}
	flat := !e.findSideEntries()
	if flat {
		clear(e.dispatchers)
		e.dispatchers[0].needed = true
	}
	e.addDispatchers()
	e.caseOf = scratch.Zeroed(e.caseOf, f.NumBlocks())
	for _, b := range loops.Order {
		for i, edge := range f.Succs(b) {
			from, to := len(e.tokens), edge.Block
			if !flat {
				to = e.routeEdge(b, to)
			} else if loops.Rank(to) <= loops.Rank(b) {
				to = e.dispatch(0, to)
			}
			if len(e.tokens) > from {
				selecting := e.newBlock(from, ssa.Jump)
				f.AddEdge(selecting, to)
				to = selecting
			}
			if to != edge.Block {
				f.Redirect(b, i, to)
			}
		}
	}
	for i, d := range e.dispatchers {
		if d.needed {
			e.finishDispatcher(d, loops.List[i].Header)
		}
	}
	e.analyse()
}

// enclosingLoop returns the innermost loop that has b in it, other than as its header.
func (e *encoder) enclosingLoop(b ssa.Block) int32 {
	if e.loops.IsHeader(b) {
		return e.loops.List[e.loops.Of(b)].Parent
	}
	return e.loops.Of(b)
}

// findSideEntries marks the loops that need a dispatcher. It gives up past the
// budget, or if the loops were too tangled to be found in full.
func (e *encoder) findSideEntries() bool {
	loops, budget := &e.loops, 0
	e.dispatchers = scratch.Zeroed(e.dispatchers, len(loops.List))
	for _, b := range loops.Order {
		budget += selectionsPerEdge * len(e.f.Succs(b))
	}
	for _, b := range loops.Order {
		for _, edge := range e.f.Succs(b) {
			to := edge.Block
			if loops.Rank(to) <= loops.Rank(b) && !(loops.IsHeader(to) && loops.Contains(loops.Of(to), b)) {
				return false
			}
			for l := e.enclosingLoop(to); !loops.Contains(l, b); l = loops.List[l].Parent {
				budget--
				if budget < 0 {
					return false
				}
				e.dispatchers[l].needed = true
			}
		}
	}
	return true
}

func (e *encoder) addDispatchers() {
	e.labelLocals = e.labelLocals[:0]
	for i := range e.dispatchers {
		d := &e.dispatchers[i]
		d.depth = e.dispatchers[e.loops.List[i].Parent].depth
		if !d.needed {
			continue
		}
		d.depth++
		if d.depth > len(e.labelLocals) {
			e.labelLocals = append(e.labelLocals, e.newLocal(wasm.I32))
		}
		from := len(e.tokens)
		e.put(wasm.OpLocalGet, e.labelLocals[d.depth-1])
		d.guard = e.newBlock(from, ssa.Branch)
		e.putSetLabel(d, 0)
		d.table = e.newBlock(from, ssa.Switch) // reads the local again, and clears it
	}
}

func (e *encoder) putSetLabel(d *dispatcher, arm int32) {
	e.putConst(e.f.Int(ssa.I32, int64(arm)))
	e.put(wasm.OpLocalSet, e.labelLocals[d.depth-1])
}

// routeEdge emits the labels that an edge must set, and returns where it must then lead.
func (e *encoder) routeEdge(from, to ssa.Block) ssa.Block {
	l := e.enclosingLoop(to)
	if d := &e.dispatchers[e.loops.Of(to)]; d.needed && e.loops.IsHeader(to) {
		to = d.guard
	}
	for ; !e.loops.Contains(l, from); l = e.loops.List[l].Parent {
		to = e.dispatch(l, to)
	}
	return to
}

// dispatch sets a loop's label to name one of its blocks, and returns the dispatcher that will act on it.
func (e *encoder) dispatch(loop int32, to ssa.Block) ssa.Block {
	d := &e.dispatchers[loop]
	if e.caseOf[to] == 0 {
		e.f.AddEdge(d.table, to)
		e.caseOf[to] = int32(len(e.f.Succs(d.table)))
	}
	e.putSetLabel(d, e.caseOf[to])
	return d.guard
}

func (e *encoder) finishDispatcher(d dispatcher, header ssa.Block) {
	f := e.f
	if header == ssa.Entry { // to which no edge may lead
		header = f.SplitBlock(f.First(ssa.Entry))
		e.code = append(e.code, e.code[ssa.Entry])
		e.code[ssa.Entry] = span{}
		c := f.AtEnd(ssa.Entry)
		c.Jump(d.guard)
	}
	f.AddEdge(d.guard, d.table)
	f.AddEdge(d.guard, header)
	if len(f.Succs(d.table)) == 1 {
		f.Inst(f.Last(d.table)).Op = ssa.Jump
		e.code[d.table].from++
		return
	}
	e.cases = append(e.cases[:0], 0) // the guard rules that out
	for arm := range f.Succs(d.table) {
		e.cases = append(e.cases, int32(arm))
	}
	f.SetCases(f.Last(d.table), e.cases)
}
