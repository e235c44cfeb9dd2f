package ssa

import (
	"slices"

	"github.com/sinter/sinter/internal/scratch"
)

// Var names a mutable variable.
type Var int32

// Vars turns mutable variables into SSA values, for any control flow.
//
// Set and Get record assignments and reads. The calls for one block come in
// program order; blocks may come in any order, but all calls for one variable
// in one block must come before any for that variable in another. A read that
// its own block cannot answer gets a placeholder. Resolve then takes one
// variable at a time: it walks back from the reads to find where the variable
// is live, gives it a parameter in those blocks of the iterated dominance
// frontier (Sreedhar and Gao), and replaces the placeholders. The work for a
// variable is proportional to its live range. One never assigned is zero.
type Vars struct {
	f      *Func
	vars   []variable
	events []varEvent

	// Scratch space for Resolve.
	dom     *Dominators
	stamp   int32
	blocks  []varBlock
	forward []Value // by value: what a placeholder stands for
	live    []Block
	roots   []Block // a max-heap by depth in the dominator tree
	work    []Block
	params  []Value
}

type variable struct {
	typ  Type
	last int32 // latest event, or 0
}

// varEvent is what one block does with one variable.
type varEvent struct {
	block    Block
	read     Value // placeholder for the value on entry, or None
	assigned Value // the value on exit, or None
	previous int32
}

// varBlock is what is known of the current variable in one block.
type varBlock struct {
	stamp                   int32
	in, out                 Value
	child, sibling          Block // the dominator tree, cut down to live blocks
	isLive, walked, hasRoot bool
}

// Reset starts on the function f, with no variables.
func (s *Vars) Reset(f *Func) {
	s.f, s.vars = f, s.vars[:0]
	s.events = append(s.events[:0], varEvent{block: NoBlock})
}

// New declares a variable. Variables are numbered from 0.
func (s *Vars) New(t Type) Var {
	s.vars = append(s.vars, variable{typ: t})
	return Var(len(s.vars) - 1)
}

// Type returns x's type.
func (s *Vars) Type(x Var) Type { return s.vars[x].typ }

func (s *Vars) event(b Block, x Var) *varEvent {
	v := &s.vars[x]
	if s.events[v.last].block != b {
		s.events = append(s.events, varEvent{block: b, previous: v.last})
		v.last = int32(len(s.events) - 1)
	}
	return &s.events[v.last]
}

// Set assigns v to x in block b.
func (s *Vars) Set(b Block, x Var, v Value) { s.event(b, x).assigned = v }

// Get returns the value of x at the point that block b has reached.
func (s *Vars) Get(b Block, x Var) Value {
	e := s.event(b, x)
	if e.assigned != None {
		return e.assigned
	}
	if e.read == None {
		e.read = s.f.NewInst(Inst{Op: Param, Type: s.vars[x].typ}, Pos{})
	}
	return e.read
}

// Assigned returns what block b has assigned to x so far, or None.
func (s *Vars) Assigned(b Block, x Var) Value {
	if e := &s.events[s.vars[x].last]; e.block == b {
		return e.assigned
	}
	return None
}

// Resolve replaces every placeholder, and empties unreachable blocks. All
// blocks must be finished, and d must be their dominators.
func (s *Vars) Resolve(d *Dominators) {
	f := s.f
	d.RemoveUnreachable(f)
	s.dom, s.stamp = d, 0
	s.blocks = scratch.Zeroed(s.blocks, f.NumBlocks())
	s.forward = scratch.Zeroed(s.forward, f.NumValues())
	for _, v := range s.vars {
		s.resolve(v)
	}
	for _, e := range s.events {
		if e.read != None {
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

func (s *Vars) at(b Block) *varBlock {
	x := &s.blocks[b]
	if x.stamp != s.stamp {
		*x = varBlock{stamp: s.stamp, child: NoBlock}
	}
	return x
}

func (s *Vars) resolve(v variable) {
	s.stamp++
	s.live, s.roots, s.params = s.live[:0], s.roots[:0], s.params[:0]
	for i := v.last; i != 0; i = s.events[i].previous {
		e := &s.events[i]
		if !s.dom.Reachable(e.block) {
			if e.read != None {
				s.forward[e.read] = s.f.Zero(v.typ)
			}
			continue
		}
		if e.assigned != None {
			s.at(e.block).out = e.assigned
			s.roots = append(s.roots, e.block)
		}
		if e.read != None {
			s.markLive(e.block)
		}
	}
	if len(s.live) == 0 {
		return
	}
	if !s.hasOneDominatingAssignment() {
		s.findLiveBlocks()
		s.placeParams(v.typ)
	}
	for _, p := range s.params {
		for i, e := range s.f.Preds(s.f.BlockOf(p)) {
			arg := s.at(e.Block).out
			if arg == None {
				arg = s.valueIn(e.Block, v.typ)
			}
			s.f.SetArg(p, i, arg)
		}
	}
	for i := v.last; i != 0; i = s.events[i].previous {
		if e := &s.events[i]; e.read != None && s.dom.Reachable(e.block) {
			s.forward[e.read] = s.valueIn(e.block, v.typ)
		}
	}
}

// hasOneDominatingAssignment answers the reads of a variable that is SSA already, without a walk.
func (s *Vars) hasOneDominatingAssignment() bool {
	if len(s.roots) != 1 {
		return false
	}
	def := s.roots[0]
	for _, b := range s.live {
		if b == def || !s.dom.Dominates(def, b) {
			return false
		}
	}
	for _, b := range s.live {
		s.at(b).in = s.at(def).out
	}
	return true
}

func (s *Vars) markLive(b Block) {
	x := s.at(b)
	if x.isLive {
		return
	}
	x.isLive = true
	s.live = append(s.live, b)
	if b != Entry {
		parent := s.at(s.dom.Idom(b))
		x.sibling, parent.child = parent.child, b
	}
}

func (s *Vars) findLiveBlocks() {
	for i := 0; i < len(s.live); i++ {
		for _, e := range s.f.Preds(s.live[i]) {
			if s.at(e.Block).out == None {
				s.markLive(e.Block)
			}
		}
	}
}

// placeParams walks the subtree of each assignment, deepest first. An edge from
// there to a block no deeper than the assignment crosses its dominance frontier.
func (s *Vars) placeParams(t Type) {
	d := s.dom
	for _, b := range s.roots {
		s.at(b).hasRoot = true
	}
	slices.SortFunc(s.roots, func(a, b Block) int { return d.Depth(b) - d.Depth(a) })
	for len(s.roots) > 0 {
		root := s.popRoot()
		for s.work = append(s.work, root); len(s.work) > 0; {
			b := scratch.Pop(&s.work)
			x := s.at(b)
			if x.walked {
				continue
			}
			x.walked = true
			for c := x.child; c != NoBlock; c = s.blocks[c].sibling {
				s.work = append(s.work, c)
			}
			for _, e := range s.f.Succs(b) {
				join := &s.blocks[e.Block]
				if join.stamp != s.stamp || !join.isLive || join.in != None || d.Depth(e.Block) > d.Depth(root) {
					continue
				}
				join.in = s.f.AddParam(e.Block, t)
				s.params = append(s.params, join.in)
				if !join.hasRoot {
					s.pushRoot(e.Block)
				}
			}
		}
	}
}

func (s *Vars) pushRoot(b Block) {
	s.roots = append(s.roots, b)
	h := s.roots
	for i := len(h) - 1; i > 0 && s.dom.Depth(h[i]) > s.dom.Depth(h[(i-1)/2]); i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
}

func (s *Vars) popRoot() Block {
	top := s.roots[0]
	s.roots[0] = s.roots[len(s.roots)-1]
	scratch.Pop(&s.roots)
	h := s.roots
	for i, c := 0, 1; c < len(h); i, c = c, 2*c+1 {
		if c+1 < len(h) && s.dom.Depth(h[c+1]) > s.dom.Depth(h[c]) {
			c++
		}
		if s.dom.Depth(h[c]) <= s.dom.Depth(h[i]) {
			break
		}
		h[i], h[c] = h[c], h[i]
	}
	return top
}

// valueIn returns the current variable's value on entry to b, where it is live.
func (s *Vars) valueIn(b Block, t Type) Value {
	v := s.at(b).in
	for v == None {
		s.work = append(s.work, b)
		if b = s.dom.Idom(b); b == NoBlock {
			v = s.f.Zero(t)
		} else if v = s.at(b).out; v == None {
			v = s.at(b).in
		}
	}
	for len(s.work) > 0 {
		s.blocks[scratch.Pop(&s.work)].in = v
	}
	return v
}
