package ssa

// Resolving takes one variable at a time. Its sites are the blocks that assign
// it, and their iterated dominance frontier, where it may need a parameter. The
// value at any point comes from the nearest dominating site, found by a binary
// search in the dominator tree's preorder. A parameter is made only when a read
// depends on it, so the form is pruned, and the work for a variable depends on
// its sites and not on how far it is live.

import (
	"math"
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
)

type resolver struct {
	dom       *Dominators
	frontiers []frontierEntry
	blocks    []varBlock
	forward   []Value // by value: what a placeholder stands for
	// joins is empty unless the frontiers outgrew their budget. It then lists
	// every join, and stands for any frontier at the price of some needless parameters.
	joins  []Block
	budget int // the work that is left; see demote.go

	// For the current variable.
	stamp     int32
	typ       Type
	work      int
	sites     []Block
	ordered   []uint64 // the sites, each after its place in the preorder
	stretches []stretch
	open      []Block
	unfilled  []Value // parameters whose arguments are not yet set
}

type frontierEntry struct {
	join Block
	next int32
}

type varBlock struct {
	frontier int32 // list in resolver.frontiers
	stamp    int32 // the rest holds if it is the current one: the block is then a site
	in, out  Value
	mayJoin  bool
}

// stretch says that from a place in the preorder on, site is the nearest dominating one.
type stretch struct {
	start int32
	site  Block
}

// frontierBudget is the size that dominance frontiers may reach for each block.
const frontierBudget = 32

// Resolve replaces every placeholder, and empties unreachable blocks. All
// blocks must be finished, and d must be their dominators.
func (s *Vars) Resolve(d *Dominators) {
	f := s.f
	d.RemoveUnreachable(f)
	s.dom, s.stamp, s.budget = d, 0, s.newBudget()
	s.blocks = scratch.Zeroed(s.blocks, f.NumBlocks())
	s.forward = scratch.Zeroed(s.forward, f.NumValues())
	s.frontiers, s.joins = s.frontiers[:0], s.joins[:0]
	for _, v := range s.vars {
		s.resolve(v)
	}
	for _, e := range s.events {
		if s.forward[e.read] != None {
			f.Replace(e.read, s.final(e.read))
		}
	}
}

// final follows a placeholder, whose variable may be a copy of another, to a real value.
func (s *Vars) final(v Value) Value {
	pending := func(v Value) bool { return int(v) < len(s.forward) && s.forward[v] != None }
	end := v
	for pending(end) {
		end = s.forward[end]
	}
	for pending(v) {
		v, s.forward[v] = s.forward[v], end
	}
	return end
}

// findFrontiers walks up from each predecessor of a join to the join's dominator (Cooper, Harvey and Kennedy).
func (s *Vars) findFrontiers() {
	d := s.dom
	s.frontiers = append(s.frontiers, frontierEntry{join: NoBlock})
	for _, join := range d.Order {
		for _, e := range s.f.Preds(join) {
			for b := e.Block; b != d.Idom(join) && s.frontiers[s.blocks[b].frontier].join != join; b = d.Idom(b) {
				s.frontiers = append(s.frontiers, frontierEntry{join, s.blocks[b].frontier})
				s.blocks[b].frontier = int32(len(s.frontiers) - 1)
			}
		}
		if len(s.frontiers) > frontierBudget*(len(d.Order)+frontierBudget) {
			s.joins = slices.DeleteFunc(append(s.joins, d.Order...), func(b Block) bool { return len(s.f.Preds(b)) < 2 })
			return
		}
	}
}

func (s *Vars) addSite(b Block) *varBlock {
	x := &s.blocks[b]
	if x.stamp != s.stamp {
		*x = varBlock{frontier: x.frontier, stamp: s.stamp}
		s.sites = append(s.sites, b)
	}
	return x
}

func (s *Vars) resolve(v variable) {
	s.stamp++
	s.typ, s.sites, s.work = v.typ, s.sites[:0], 0
	isRead, events := false, 0
	for i := v.last; i != 0; i = s.events[i].previous {
		e := &s.events[i]
		if e.assigned != None && s.dom.Reachable(e.block) {
			s.addSite(e.block).out = e.assigned
		}
		isRead = isRead || e.read != None
		events++
	}
	if !isRead {
		return
	}
	share, limit := workPerEvent*events, math.MaxInt
	if s.budget < 0 {
		limit = share
	}
	if !s.isSingleAssignment(v) && !s.addJoins(limit) {
		s.demote(v)
		return
	}
	s.orderSites()
	for i := v.last; i != 0; i = s.events[i].previous {
		if e := &s.events[i]; e.read != None {
			s.forward[e.read] = s.valueIn(e.block)
		}
	}
	for len(s.unfilled) > 0 {
		p := scratch.Pop(&s.unfilled)
		s.work += argumentWork * len(s.f.Args(p))
		for i, e := range s.f.Preds(s.f.BlockOf(p)) {
			s.f.SetArg(p, i, s.valueOut(e.Block))
		}
	}
	s.budget -= max(0, s.work-share)
}

// isSingleAssignment reports whether one block assigns v, and strictly dominates all its reads.
func (s *Vars) isSingleAssignment(v variable) bool {
	if len(s.sites) != 1 {
		return len(s.sites) == 0
	}
	for i := v.last; i != 0; i = s.events[i].previous {
		if e := &s.events[i]; e.read != None && (e.block == s.sites[0] || !s.dom.Dominates(s.sites[0], e.block)) {
			return false
		}
	}
	return true
}

// addJoins makes sites of the blocks where the variable may need a parameter.
// It gives up if the search and those parameters could be more work than limit.
func (s *Vars) addJoins(limit int) bool {
	if len(s.frontiers) == 0 {
		s.findFrontiers()
	}
	steps, arguments := 0, 0
	add := func(join Block) bool {
		if x := s.addSite(join); !x.mayJoin {
			x.mayJoin = true
			arguments += len(s.f.Preds(join))
		}
		steps++
		return steps+argumentWork*arguments <= limit
	}
	for _, b := range s.joins {
		if !add(b) {
			return false
		}
	}
	for n := 0; n < len(s.sites) && len(s.joins) == 0; n++ {
		for i := s.blocks[s.sites[n]].frontier; i != 0; i = s.frontiers[i].next {
			if !add(s.frontiers[i].join) {
				return false
			}
		}
	}
	s.work += steps
	s.f.Deadline.Steps(steps)
	return true
}

// orderSites cuts the preorder into stretches that have the same nearest dominating site.
func (s *Vars) orderSites() {
	nodes := s.dom.nodes
	s.ordered = s.ordered[:0]
	for _, b := range s.sites {
		s.ordered = append(s.ordered, uint64(nodes[b].start)<<32|uint64(b))
	}
	slices.Sort(s.ordered)
	s.stretches = append(s.stretches[:0], stretch{0, NoBlock})
	s.open = append(s.open[:0], NoBlock)
	closeUpTo := func(place int32) {
		for n := len(s.open) - 1; n > 0 && nodes[s.open[n]].start+nodes[s.open[n]].size <= place; n-- {
			closed := nodes[scratch.Pop(&s.open)]
			s.stretches = append(s.stretches, stretch{closed.start + closed.size, s.open[n-1]})
		}
	}
	for _, key := range s.ordered {
		next := stretch{int32(key >> 32), Block(key)}
		closeUpTo(next.start)
		s.stretches = append(s.stretches, next)
		s.open = append(s.open, next.site)
	}
	closeUpTo(int32(len(nodes)))
}

// valueIn returns the current variable's value at the start of b.
func (s *Vars) valueIn(b Block) Value {
	x := &s.blocks[b]
	switch {
	case b == Entry || !s.dom.Reachable(b):
		return s.f.Zero(s.typ)
	case x.stamp != s.stamp || !x.mayJoin:
		return s.valueOut(s.dom.Idom(b))
	case x.in == None:
		x.in = s.f.AddParam(b, s.typ)
		s.unfilled = append(s.unfilled, x.in)
	}
	return x.in
}

// valueOut returns its value at the end of b.
func (s *Vars) valueOut(b Block) Value {
	if s.blocks[b].stamp != s.stamp {
		place, rest := s.dom.nodes[b].start, s.stretches
		for len(rest) > 1 {
			if half := len(rest) / 2; rest[half].start <= place {
				rest = rest[half:]
			} else {
				rest = rest[:half]
			}
		}
		b = rest[0].site
		if b == NoBlock {
			return s.f.Zero(s.typ)
		}
	}
	if out := s.blocks[b].out; out != None {
		return out
	}
	return s.valueIn(b) // which is a parameter, since the site assigns nothing
}
