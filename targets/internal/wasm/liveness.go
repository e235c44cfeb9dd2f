package wasm

import (
	"math"
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// The live range of a value that needs a local is a sorted list of spans of positions.
// Each token has a position, and so has the start of each block, where its
// parameters arrive. A span ends at the position of a use, so what is defined
// there may take over the local. The spans come from walking back from the uses.

type liveness struct {
	inLocals []ssa.Value // the values that need a local, in order of definition
	ranges   []liveRange // by value
	uses     []use
	spans    []span
	visits   []visit // by block
	visited  []ssa.Block
	budget   int
}

type liveRange struct {
	defined int32
	lastUse int32 // index in uses, or 0
	spans   []span
	leader  ssa.Value // of the coalesced class that shares its local, which holds the spans of all
	local   int32
}

type use struct {
	block        ssa.Block
	at, previous int32
}

type visit struct {
	by    ssa.Value
	until int32
}

// workPerPosition bounds the work on liveness, and then that on coalescing.
// Past it, values stay live to the end of the function, or keep their copies.
var workPerPosition = 256

func (e *encoder) newBudget() int {
	return workPerPosition * (len(e.tokens) + len(e.moves) + len(e.loops.Order))
}

// extent returns the positions of a block.
func (e *encoder) extent(b ssa.Block) span {
	return span{e.code[b].from + e.loops.Rank(b), e.code[b].to + e.loops.Rank(b) + 1}
}

func (e *encoder) tokensOf(b ssa.Block) []token { return e.tokens[e.code[b].from:e.code[b].to] }
func (e *encoder) movesIn(b ssa.Block) []move   { return e.moves[e.movesOf[b].from:e.movesOf[b].to] }

// isCopy reports whether a move reads a local.
func (e *encoder) isCopy(m move) bool { return m.arg != ssa.None && !e.f.IsConst(m.arg) }

// findDefsAndUses gives each value that needs a local its position and its list of uses.
func (e *encoder) findDefsAndUses() {
	f := e.f
	e.ranges = scratch.Zeroed(e.ranges, f.NumValues())
	e.inLocals = e.inLocals[:0]
	e.uses = append(e.uses[:0], use{})
	for _, b := range e.loops.Order {
		define := func(v ssa.Value, at int32) {
			e.inLocals = append(e.inLocals, v)
			e.ranges[v].defined, e.ranges[v].leader = at, v
		}
		read := func(v ssa.Value, at int32) {
			e.ranges[v].lastUse = int32(add(&e.uses, use{b, at, e.ranges[v].lastUse}))
		}
		extent := e.extent(b)
		for _, param := range f.Params(b) {
			if b == ssa.Entry || e.values[param].live {
				define(param, extent.from)
			}
		}
		for i, t := range e.tokensOf(b) {
			switch at := extent.from + 1 + int32(i); t.op {
			case wasm.OpLocalGet:
				read(ssa.Value(t.x), at)
			case wasm.OpLocalSet, wasm.OpLocalTee:
				if f.BlockOf(ssa.Value(t.x)) != ssa.NoBlock {
					define(ssa.Value(t.x), at)
				}
			}
		}
		for _, m := range e.movesIn(b) {
			if e.isCopy(m) {
				read(m.arg, extent.to)
			}
		}
	}
}

func (e *encoder) findLiveRanges() {
	e.findDefsAndUses()
	e.visits = scratch.Zeroed(e.visits, e.f.NumBlocks())
	e.spans = e.spans[:0]
	e.budget = e.newBudget()
	for _, v := range e.inLocals {
		first := len(e.spans)
		e.findSpans(v)
		e.ranges[v].spans = slices.Clip(e.spans[first:])
	}
	always := []span{{0, math.MaxInt32}}
	for _, v := range e.variables {
		e.inLocals = append(e.inLocals, v)
		e.ranges[v] = liveRange{leader: v, spans: always}
	}
}

func (e *encoder) findSpans(v ssa.Value) {
	x, defBlock := &e.ranges[v], e.f.BlockOf(v)
	e.visited = e.visited[:0]
	reach := func(b ssa.Block, until int32) {
		if seen := &e.visits[b]; seen.by == v {
			seen.until = max(seen.until, until)
		} else {
			*seen = visit{v, until}
			e.visited = append(e.visited, b)
		}
	}
	reach(defBlock, x.defined+1)
	for i := x.lastUse; i != 0; i = e.uses[i].previous {
		reach(e.uses[i].block, e.uses[i].at)
	}
	for i := 1; i < len(e.visited); i++ {
		preds := e.f.Preds(e.visited[i])
		e.f.Deadline.Step()
		e.budget -= len(preds)
		if e.budget < 0 {
			e.spans = append(e.spans, span{x.defined, math.MaxInt32}) // all that it dominates comes later
			return
		}
		for _, pred := range preds {
			reach(pred.Block, e.extent(pred.Block).to)
		}
	}
	others := e.visited[1:]
	slices.SortFunc(others, func(a, b ssa.Block) int { return int(e.loops.Rank(a) - e.loops.Rank(b)) })
	e.spans = append(e.spans, span{x.defined, e.visits[defBlock].until})
	for _, b := range others {
		if last, from := &e.spans[len(e.spans)-1], e.extent(b).from; last.to == from {
			last.to = e.visits[b].until
		} else {
			e.spans = append(e.spans, span{from, e.visits[b].until})
		}
	}
}
