package ssa

import "github.com/sinter/sinter/internal/scratch"

// Dominators is the dominator tree of a function's reachable blocks, found
// with Semi-NCA: semidominators by path compression, then each immediate
// dominator as a nearest common ancestor.
type Dominators struct {
	// Order lists the reachable blocks in reverse postorder. An edge that does
	// not lead to a later block closes a loop.
	Order []Block

	nodes    []domNode // by block
	preorder []Block   // of the depth-first search
	search   []searchNode
	frames   []Edge
	path     []int32
}

type domNode struct {
	number      int32 // in depth-first preorder, or -1 if unreachable
	rank        int32 // in Order
	idom        Block
	depth       int32
	start, size int32 // the subtree, as a range of the tree's preorder
}

// searchNode is indexed by, and holds, depth-first preorder numbers.
type searchNode struct{ idom, ancestor, semi, label, lastDescendant int32 }

// Compute analyses f, reusing d's memory.
func (d *Dominators) Compute(f *Func) {
	d.searchDepthFirst(f)
	s := d.search
	for w := int32(len(s)) - 1; w > 0; w-- {
		semi := s[w].idom
		f.Deadline.Step()
		for _, e := range f.Preds(d.preorder[w]) {
			if v := d.nodes[e.Block].number; v >= 0 {
				semi = min(semi, d.leastSemi(v, w))
			}
		}
		s[w].semi, s[w].label = semi, semi
	}
	for w := 1; w < len(s); w++ {
		for s[w].idom > s[w].semi {
			s[w].idom = s[s[w].idom].idom
			f.Deadline.Step()
		}
		d.nodes[d.preorder[w]].idom = d.preorder[s[w].idom]
	}
	d.numberTree()
}

func (d *Dominators) searchDepthFirst(f *Func) {
	d.nodes = scratch.Filled(d.nodes, f.NumBlocks(), domNode{number: -1, idom: NoBlock, size: 1})
	d.preorder, d.search = d.preorder[:0], d.search[:0]
	order := scratch.Sized(d.Order, f.NumBlocks())
	free := len(order)
	enter := func(b Block, parent int32) {
		n := int32(len(d.preorder))
		d.nodes[b].number = n
		d.preorder = append(d.preorder, b)
		d.search = append(d.search, searchNode{idom: parent, ancestor: parent, label: n})
		d.frames = append(d.frames, Edge{Block: b})
	}
	for enter(Entry, 0); len(d.frames) > 0; {
		top := &d.frames[len(d.frames)-1]
		b, n := top.Block, d.nodes[top.Block].number
		if succs := f.Succs(b); int(top.Index) < len(succs) {
			next := succs[top.Index].Block
			if top.Index++; d.nodes[next].number < 0 {
				enter(next, n)
			}
			continue
		}
		scratch.Pop(&d.frames)
		d.search[n].lastDescendant = int32(len(d.preorder) - 1)
		free--
		order[free] = b
	}
	d.Order = order[:copy(order, order[free:])]
}

// leastSemi returns the least semidominator on the path from v up through nodes numbered above w.
func (d *Dominators) leastSemi(v, w int32) int32 {
	s := d.search
	if v <= w {
		return v
	}
	for u := v; s[u].ancestor > w; u = s[u].ancestor {
		d.path = append(d.path, u)
	}
	for len(d.path) > 0 {
		u := &s[scratch.Pop(&d.path)]
		u.label, u.ancestor = min(u.label, s[u.ancestor].label), s[u.ancestor].ancestor
	}
	return s[v].label
}

// numberTree lays the tree out in preorder, with siblings in reverse postorder.
func (d *Dominators) numberTree() {
	for i := len(d.Order) - 1; i > 0; i-- {
		n := &d.nodes[d.Order[i]]
		parent := &d.nodes[n.idom]
		n.start = parent.size // for now, where its later siblings start, counted from the parent's end
		parent.size += n.size
	}
	for i := 1; i < len(d.Order); i++ {
		n := &d.nodes[d.Order[i]]
		parent := &d.nodes[n.idom]
		n.start = parent.start + parent.size - n.start - n.size + 1
		n.depth, n.rank = parent.depth+1, int32(i)
	}
}

// Reachable reports whether control can reach b. The other methods need blocks that it can.
func (d *Dominators) Reachable(b Block) bool { return d.nodes[b].number >= 0 }

// Rank returns b's place in Order.
func (d *Dominators) Rank(b Block) int { return int(d.nodes[b].rank) }

// Idom returns b's immediate dominator, or NoBlock for the entry.
func (d *Dominators) Idom(b Block) Block { return d.nodes[b].idom }

// Depth returns the number of blocks that strictly dominate b.
func (d *Dominators) Depth(b Block) int { return int(d.nodes[b].depth) }

// Dominates reports whether every path to b passes a. A block dominates itself.
func (d *Dominators) Dominates(a, b Block) bool {
	return uint32(d.nodes[b].start-d.nodes[a].start) < uint32(d.nodes[a].size)
}

// TreeOrder returns, in buf's memory, the blocks in a preorder of the tree in
// which siblings follow Order. If the graph is reducible, each block then comes
// after all its predecessors except those that it dominates.
func (d *Dominators) TreeOrder(buf []Block) []Block {
	buf = scratch.Sized(buf, len(d.Order))
	for _, b := range d.Order {
		buf[d.nodes[b].start] = b
	}
	return buf
}

// RemoveUnreachable empties the blocks of f that control cannot reach. d stays valid.
func (d *Dominators) RemoveUnreachable(f *Func) {
	for b := range Block(f.NumBlocks()) {
		if !d.Reachable(b) && f.First(b) != None {
			f.RemoveBlock(b)
		}
	}
}
