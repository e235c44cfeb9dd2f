package wasm

import (
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// A reducible graph is nested by its dominator tree, after Ramsey's "Beyond
// Relooper". A block with one way in stands where it is branched to. Any other
// follows the end of a "block" around its immediate dominator, later ones
// further out. One that leaves a loop follows the loop instead, so that loops in
// sequence do not nest.
//
// Each subtree knows which block comes next if control runs off its end, and needs
// no branch to go there. A scope that no branch names is left out when encoding.

type structurer struct {
	nodes        []node // by block
	outer        []int32
	scopes       []scope
	tasks        []task
	tables       []int32 // for each br_table: the number of its scopes, and then those
	out          []token
	fallsThrough bool // control can reach the end of out
}

type node struct {
	inside, outside ssa.Block // the last blocks that follow it, and that follow its loop
	earlier         ssa.Block // in such a list; Entry, which follows nothing, ends it
	follows         bool
	isLeaf          bool
	weight          int32 // tokens in the blocks that it dominates
	label           int32 // the scope that a branch to it names at present
}

type scope struct {
	kept, isTarget bool
	depth          int32
}

const (
	anonymous = iota // the scope of an "if" that holds no branch
	functionScope
)

type task struct {
	do           taskKind
	block, next  ssa.Block
	scope, label int32 // what to close, and the label that next had before it
}

type taskKind uint8

const (
	nestTree taskKind = iota
	closeBlock
	closeLoop
	closeIf
	closeThen // and go on with block, in an "else" if that is needed
)

func (e *encoder) emit(op wasm.Op, x int32) { e.out = append(e.out, token{op: op, x: x}) }

func (e *encoder) structure() {
	e.findFollowers()
	e.out, e.tables = e.out[:0], e.tables[:0]
	e.scopes = append(e.scopes[:0], scope{kept: true}, scope{kept: true})
	e.nodes[e.exit].label = functionScope
	for e.nest(ssa.Entry, e.exit); len(e.tasks) > 0; {
		switch t := scratch.Pop(&e.tasks); t.do {
		case nestTree:
			e.nest(t.block, t.next)
		case closeBlock, closeLoop:
			e.emit(wasm.OpEnd, t.scope)
		case closeThen:
			if e.fallsThrough || e.scopes[t.scope].isTarget {
				e.emit(wasm.OpElse, t.scope)
				t.do = closeIf
				e.tasks = append(e.tasks, t)
			} else {
				e.endIf(t)
			}
			e.nest(t.block, t.next)
		case closeIf:
			e.endIf(t)
		}
	}
	switch last := len(e.out) - 1; {
	case last >= 0 && e.out[last].op == wasm.OpReturn:
		e.out = e.out[:last]
	case len(e.f.Sig().Results) > 0 && e.out[last].op == wasm.OpEnd:
		e.emit(wasm.OpUnreachable, 0)
	}
}

func (e *encoder) findFollowers() {
	f, loops := e.f, &e.loops
	e.nodes = scratch.Filled(e.nodes, f.NumBlocks(), node{isLeaf: true})
	for _, b := range slices.Backward(loops.Order[1:]) {
		if x, parent := &e.nodes[b], &e.nodes[e.dom.Idom(b)]; b != e.exit {
			x.weight += e.code[b].to - e.code[b].from + 1
			parent.weight, parent.isLeaf = parent.weight+x.weight, false
		}
	}
	e.outer = scratch.Zeroed(e.outer, len(loops.List))
	for _, b := range loops.Order[1:] {
		x, idom := &e.nodes[b], e.dom.Idom(b)
		if b == e.exit {
			x.follows = true
			continue
		}
		x.follows = f.Op(f.Last(idom)) == ssa.Switch || e.isJoin(b)
		list := &e.nodes[idom].inside
		// A lone block is shorter left in the loop, unless the loop can end by running into it.
		if l := loops.Of(idom); !loops.Contains(l, b) && (x.follows || !x.isLeaf || e.isLatch(idom)) {
			x.follows, list = true, &e.nodes[loops.List[e.outermostLeft(l, b)].Header].outside
		}
		if x.follows {
			x.earlier, *list = *list, b
		}
	}
}

func (e *encoder) isJoin(b ssa.Block) bool {
	forward := 0
	for _, pred := range e.f.Preds(b) {
		if e.dom.Reachable(pred.Block) && e.loops.Rank(pred.Block) < e.loops.Rank(b) {
			forward++
		}
	}
	return forward > 1
}

func (e *encoder) isLatch(b ssa.Block) bool {
	return slices.ContainsFunc(e.f.Succs(b), func(edge ssa.Edge) bool { return e.loops.Rank(edge.Block) <= e.loops.Rank(b) })
}

// outermostLeft returns the outermost loop, from l out, that ends before b.
// Blocks come in order, so an earlier answer is a shortcut.
func (e *encoder) outermostLeft(l int32, b ssa.Block) int32 {
	up := func(l int32) int32 {
		if e.outer[l] != 0 {
			return e.outer[l]
		}
		return e.loops.List[l].Parent
	}
	top := l
	for !e.loops.Contains(up(top), b) {
		top = up(top)
	}
	for l != top {
		l, e.outer[l] = up(l), top
	}
	return top
}

// openScope starts a scope, by which branches reach b from now on.
func (e *encoder) openScope(op wasm.Op, b ssa.Block) int32 {
	id := int32(add(&e.scopes, scope{kept: op != wasm.OpBlock}))
	e.emit(op, id)
	e.nodes[b].label = id
	return id
}

// openFollowers opens a scope for each block of a list, and returns the one that comes first.
func (e *encoder) openFollowers(list, next ssa.Block) ssa.Block {
	for b := list; b != ssa.Entry; b = e.nodes[b].earlier {
		scope := e.openScope(wasm.OpBlock, b)
		e.tasks = append(e.tasks, task{do: nestTree, block: b, next: next}, task{do: closeBlock, scope: scope})
		next = b
	}
	return next
}

// nest starts on b and all that it dominates.
func (e *encoder) nest(b, next ssa.Block) {
	f := e.f
	next = e.openFollowers(e.nodes[b].outside, next)
	if e.loops.IsHeader(b) {
		e.tasks = append(e.tasks, task{do: closeLoop, scope: e.openScope(wasm.OpLoop, b)})
	}
	next = e.openFollowers(e.nodes[b].inside, next)
	e.out = append(e.out, e.tokensOf(b)...)
	e.fallsThrough = false
	switch last, succs := f.Last(b), f.Succs(b); f.Op(last) {
	case ssa.Jump:
		e.goTo(b, succs[0].Block, next)
	case ssa.Branch:
		e.branch(b, succs[0].Block, succs[1].Block, next)
	case ssa.Switch:
		e.emit(wasm.OpBrTable, int32(add(&e.tables, int32(len(f.Cases(last))))))
		for _, arm := range f.Cases(last) {
			e.tables = append(e.tables, e.labelOf(succs[arm].Block))
		}
	case ssa.Return:
		e.emit(wasm.OpReturn, 0)
	}
}

func (e *encoder) labelOf(b ssa.Block) int32 {
	id := e.nodes[b].label
	e.scopes[id].kept, e.scopes[id].isTarget = true, true
	return id
}

// isNestedAtBranch reports whether the code of to goes where from branches to it.
func (e *encoder) isNestedAtBranch(from, to ssa.Block) bool {
	return !e.nodes[to].follows && e.loops.Rank(from) < e.loops.Rank(to)
}

func (e *encoder) goTo(from, to, next ssa.Block) {
	switch {
	case to == next:
		e.fallsThrough = true
	case to == e.exit:
		e.emit(wasm.OpReturn, 0)
	case e.isNestedAtBranch(from, to):
		e.tasks = append(e.tasks, task{do: nestTree, block: to, next: next})
	default:
		e.emit(wasm.OpBr, e.labelOf(to))
	}
}

func (e *encoder) branch(b, yes, no, next ssa.Block) {
	swap := func() {
		yes, no = no, yes
		e.negate()
	}
	openIf := func(then taskKind) {
		t := task{do: then, block: no, next: next, label: e.nodes[next].label}
		t.scope = e.openScope(wasm.OpIf, next)
		e.tasks = append(e.tasks, t, task{do: nestTree, block: yes, next: next})
	}
	yesHere, noHere := e.isNestedAtBranch(b, yes), e.isNestedAtBranch(b, no)
	switch {
	case yesHere && noHere:
		if e.nodes[yes].weight > e.nodes[no].weight {
			swap()
		}
		openIf(closeThen)
	case (yesHere && no == next || noHere && yes == next) && !e.scopes[e.nodes[next].label].kept:
		if noHere {
			swap()
		}
		openIf(closeIf)
	default:
		if yesHere || yes == next && !noHere {
			swap()
		}
		e.emit(wasm.OpBrIf, e.labelOf(yes))
		e.goTo(b, no, next)
	}
}

func (e *encoder) endIf(t task) {
	e.emit(wasm.OpEnd, t.scope)
	e.nodes[t.next].label, e.fallsThrough = t.label, true
}

// negate reverses the condition on top of the stack.
func (e *encoder) negate() {
	switch last := &e.out[len(e.out)-1]; {
	case last.op == wasm.OpI32Eqz:
		scratch.Pop(&e.out)
	case negations[last.op] != 0:
		last.op = negations[last.op]
	default:
		e.emit(wasm.OpI32Eqz, 0)
	}
}
