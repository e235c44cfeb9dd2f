package ssa

import "github.com/sinter/sinter/internal/base/scratch"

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
type searchNode struct {
	idom, ancestor, semi, label, lastDescendant int32
	nextSucc                                    int32
	skip, skipped                               int32 // a dominator, and how many levels up it is
}

// Compute analyses f, reusing d's memory.
func (d *Dominators) Compute(f *Func) {
	d.searchDepthFirst(f)
	s := d.search
	f.Deadline.Steps(len(s))
	for w := int32(len(s)) - 1; w > 0; w-- {
		semi := s[w].idom
		for _, e := range f.Preds(d.preorder[w]) {
			if v := d.nodes[e.Block].number; v > w {
				semi = min(semi, d.leastSemi(v, w))
			} else if v >= 0 {
				semi = min(semi, v)
			}
		}
		s[w].semi, s[w].label = semi, semi
	}
	d.findIdoms()
	d.numberTree()
}

// findIdoms climbs the tree so far from each node's parent, to the first node not numbered above its
// semidominator. Each node also points further up, as in a skew-binary list, so a climb is logarithmic.
func (d *Dominators) findIdoms() {
	s := d.search
	for w := 1; w < len(s); w++ {
		idom := s[w].idom
		for idom > s[w].semi {
			if skip := s[idom].skip; skip > s[w].semi {
				idom = skip
			} else {
				idom = s[idom].idom
			}
		}
		s[w].idom, s[w].skip, s[w].skipped = idom, idom, 1
		if above := &s[s[idom].skip]; s[idom].skipped == above.skipped {
			s[w].skip, s[w].skipped = above.skip, 1+2*above.skipped
		}
		d.nodes[d.preorder[w]].idom = d.preorder[idom]
	}
}

// searchDepthFirst needs no stack: each node knows its parent, and which successor it has come to.
func (d *Dominators) searchDepthFirst(f *Func) {
	free := f.NumBlocks()
	nodes := scratch.Filled(d.nodes, free, domNode{number: -1, idom: NoBlock, size: 1})
	preorder, search, order := scratch.Sized(d.preorder, free), scratch.Sized(d.search, free), scratch.Sized(d.Order, free)
	nodes[Entry].number, preorder[0], search[0] = 0, Entry, searchNode{}
	last := int32(0)
	for n := int32(0); ; {
		x := &search[n]
		succs := f.Succs(preorder[n])
		for int(x.nextSucc) < len(succs) && nodes[succs[x.nextSucc].Block].number >= 0 {
			x.nextSucc++
		}
		if int(x.nextSucc) < len(succs) {
			next := succs[x.nextSucc].Block
			x.nextSucc++
			last++
			nodes[next].number, preorder[last] = last, next
			search[last] = searchNode{idom: n, ancestor: n, label: last}
			n = last
			continue
		}
		x.lastDescendant = last
		free--
		order[free] = preorder[n]
		if n == 0 {
			break
		}
		n = x.idom
	}
	d.nodes, d.preorder, d.search = nodes, preorder[:last+1], search[:last+1]
	d.Order = order[:copy(order, order[free:])]
}

// leastSemi returns the least semidominator on the path from v, which is numbered above w, up through such nodes.
func (d *Dominators) leastSemi(v, w int32) int32 {
	s := d.search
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
