package simplify

import (
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
)

// A loop that can be entered in the middle has no dominators inside: nothing
// learnt in one block holds in the next, and every live value is a parameter
// everywhere. Go's loops are all like that, because a function starts with a
// switch that can resume it at any block. Node splitting gives the side entries a
// copy of the loop to run in until they reach its header.
//
// The copy takes in every block that a copied block dominates. No copied value
// is then used outside it, so SSA needs no repair.

// maxSplitInsts is how many instructions may be copied for one loop. Of a larger nest, the inner loops are tried.
const maxSplitInsts = 400

type splitter struct {
	owners  []int32     // by block: the loop for which it is copied, or 0
	clones  []ssa.Block // by block: its copy
	region  []ssa.Block
	entries []ssa.Edge // predecessor edges
}

// splitIrreducible makes loops reducible. If it changed any, it brings the dominators up to date.
func (s *Simplifier) splitIrreducible() {
	f := s.f
	if !slices.ContainsFunc(s.dom.Order, s.closesIrreducibleLoop) {
		return
	}
	s.loops.Compute(f, &s.dom)
	blocks := f.NumBlocks()
	s.owners = scratch.Zeroed(s.owners, blocks)
	s.clones = scratch.Sized(s.clones, blocks)
	s.mapping = scratch.Zeroed(s.mapping, f.NumValues())
	for i, loop := range s.loops.List {
		if !loop.Irreducible || s.owners[loop.Header] != 0 || int(loop.End-loop.Start) > maxSplitInsts {
			continue
		}
		if size := s.findRegion(int32(i)); size > 0 {
			s.copyRegion(int32(i))
			if s.env.Remarking() {
				pos := f.Pos(f.First(loop.Header))
				s.env.Applied(pos, "gave a loop in %s one entry: side entries %d, instructions copied %d", f.Name(), len(s.entries), size)
			}
		}
	}
	if f.NumBlocks() > blocks {
		s.changed = true
		s.dom.Compute(f)
	}
}

// closesIrreducibleLoop reports whether an edge leads back to b from a block that b does not dominate.
func (s *Simplifier) closesIrreducibleLoop(b ssa.Block) bool {
	return slices.ContainsFunc(s.f.Preds(b), func(e ssa.Edge) bool {
		return s.dom.Rank(e.Block) > s.dom.Rank(b) && !s.dom.Dominates(b, e.Block)
	})
}

// findRegion claims the blocks to copy for a loop and returns their size, or 0 if they cannot be copied.
func (s *Simplifier) findRegion(index int32) int {
	f, loop := s.f, &s.loops.List[index]
	isOld := func(b ssa.Block) bool { return int(b) < len(s.owners) }
	inLoop := func(b ssa.Block) bool { return isOld(b) && s.loops.Contains(index, b) }
	size, free := 0, true
	f.Deadline.Steps(int(loop.End - loop.Start))
	claim := func(b ssa.Block) {
		if s.owners[b] == 0 {
			s.owners[b] = index
			s.region = append(s.region, b)
		}
		free = free && s.owners[b] == index
	}
	s.region, s.entries = s.region[:0], s.entries[:0]
	for _, b := range s.loops.Order[loop.Start+1 : loop.End] {
		for _, e := range f.Preds(b) {
			if !inLoop(e.Block) {
				s.entries = append(s.entries, e)
				claim(b)
			}
		}
	}
	for i := 0; i < len(s.region) && free; i++ {
		for v := f.First(s.region[i]); v != ssa.None && free; v = f.Next(v) {
			size++
			free = size <= maxSplitInsts
		}
		for _, e := range f.Succs(s.region[i]) {
			if b := e.Block; b != loop.Header && (inLoop(b) || isOld(b) && s.owners[s.dom.Idom(b)] == index) {
				claim(b)
			}
		}
	}
	if !free || slices.ContainsFunc(s.entries, func(e ssa.Edge) bool { return isOld(e.Block) && s.owners[e.Block] == index }) {
		for _, b := range s.region {
			s.owners[b] = 0
		}
		return 0
	}
	return size
}

func (s *Simplifier) copyRegion(index int32) {
	f := s.f
	slices.SortFunc(s.region, func(a, b ssa.Block) int { return s.dom.Rank(a) - s.dom.Rank(b) })
	translate := func(args []ssa.Value) []ssa.Value {
		for i, arg := range args {
			if s.mapping[arg] != ssa.None {
				args[i] = s.mapping[arg]
			}
		}
		s.values = args
		return args
	}
	for _, b := range s.region {
		s.clones[b] = f.NewBlock()
		for _, p := range f.Params(b) {
			s.mapping[p] = f.AddParam(s.clones[b], f.Type(p))
		}
	}
	for _, b := range s.region {
		c := f.AtEnd(s.clones[b])
		for v := range f.Insts(b) {
			c.At = f.Pos(v)
			s.mapping[v] = c.Emit(*f.Inst(v), translate(append(s.values[:0], f.Args(v)...))...)
		}
		if last := f.Last(b); f.Op(last) == ssa.Switch {
			f.SetCases(s.mapping[last], f.Cases(last))
		}
		for _, e := range f.Succs(b) {
			to := e.Block
			if int(to) < len(s.owners) && s.owners[to] == index {
				to = s.clones[to]
			}
			f.AddEdge(c.Block, to, translate(f.EdgeArgs(s.values[:0], e))...)
		}
	}
	for _, in := range s.entries {
		out := f.Succs(in.Block)[in.Index]
		s.values = f.EdgeArgs(s.values[:0], out)
		f.Redirect(in.Block, int(in.Index), s.clones[out.Block], s.values...)
	}
}
