package simplify

import (
	"math"
	"slices"

	"github.com/sinter/sinter/core/internal/pass"
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
)

// Library holds what inlining needs to know of a whole module: the simplified
// bodies of its small functions, and the contents of its frozen tables.
//
// It is filled in steps, each of which may be spread over workers:
//  1. for each of Waves in turn, [Simplifier.Keep] on each function;
//  2. [Simplifier.Survey] on each of Surveyed;
//  3. Specialise.
//
// A function sees only the bodies of earlier waves, so the order within a step does not matter.
type Library struct {
	module  *ssa.Module
	costs   Costs
	entries []entry    // by function
	tables  [][]uint32 // by table and index: 1 + the function there, or 0 if unknown or null
	clones  map[trialKey]uint32
}

type entry struct {
	wave     int32 // from 1; everyWave for a function that is in none
	body     *body
	requests []trialKey // the specialised callees that the function could use
}

const everyWave = math.MaxInt32

// body is a function that may be inlined. Its blocks are numbered in a preorder of the dominator tree.
type body struct {
	ssa.Func
	order   []ssa.Block
	blocks  []blockShape
	outcome // of a call with unknown arguments
	result  approx
	// catching is what takes the place of a call that catches, if the module may have one.
	catching *body

	decisive  paramSet // knowing one of these may remove more than arithmetic
	invariant paramSet // if the function calls itself, those that it passes on unchanged
}

type blockShape struct {
	idom       ssa.Block
	end, loops int32
}

// paramSet is a set of the first 64 parameters of a function.
type paramSet uint64

func (p paramSet) has(i int) bool { return p>>i&1 != 0 }

// Limits on what a body brings into its caller, besides code.
const (
	maxBodySites     = 64
	maxBodySlotBytes = 512
)

// NewLibrary returns an empty library for m.
func NewLibrary(m *ssa.Module, costs Costs) *Library {
	l := &Library{module: m, costs: costs, entries: make([]entry, len(m.Funcs)), tables: frozenTables(m)}
	for i := range l.entries {
		l.entries[i].wave = everyWave
	}
	return l
}

// Has reports whether calls of a function may be inlined.
func (l *Library) Has(index uint32) bool {
	return int(index) < len(l.entries) && l.entries[index].body != nil
}

// defines reports whether a function is one of the input's own, and neither an import nor added later.
func (l *Library) defines(index uint32) bool {
	return int(index) < len(l.entries) && !l.module.Funcs[index].Imported
}

// candidates returns, by function, whether its body is worth simplifying ahead of time.
func (l *Library) candidates() []bool {
	funcs := l.module.Funcs
	wanted := make([]bool, len(funcs))
	for i := range funcs {
		for _, callee := range funcs[i].Callees {
			wanted[callee] = true
		}
	}
	for i := range funcs {
		// Few indirect calls become direct, so only the tiniest of their targets are prepared.
		decl := &funcs[i]
		small := wanted[i] && decl.Size <= l.costs.Budget || decl.Escapes && decl.Size <= l.costs.Call
		wanted[i] = small && !decl.Imported && !l.module.FuncSig(uint32(i)).Variadic
	}
	return wanted
}

// Waves groups the functions to keep, bottom-up. Each comes in a later wave than
// its callees, except for the calls that close a cycle.
func (l *Library) Waves() [][]uint32 {
	type frame struct {
		index     uint32
		next      int
		afterWave int32
	}
	var waves [][]uint32
	var stack []frame
	unvisited := l.candidates()
	push := func(index uint32) {
		unvisited[index] = false
		stack = append(stack, frame{index: index})
	}
	for root := range unvisited {
		if unvisited[root] {
			push(uint32(root))
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			callees := l.module.Funcs[top.index].Callees
			if top.next == len(callees) {
				if int(top.afterWave) == len(waves) {
					waves = append(waves, nil)
				}
				waves[top.afterWave] = append(waves[top.afterWave], top.index)
				l.entries[top.index].wave = top.afterWave + 1
				scratch.Pop(&stack)
				continue
			}
			callee := callees[top.next]
			if unvisited[callee] {
				push(callee)
				continue
			}
			if wave := l.entries[callee].wave; wave != everyWave {
				top.afterWave = max(top.afterWave, wave)
			}
			top.next++
		}
	}
	return waves
}

// Keep simplifies f, and puts it in the library if it comes out small enough.
func (s *Simplifier) Keep(f *ssa.Func) {
	e := &s.Library.entries[f.Index]
	s.setHorizon(e.wave)
	s.run(f, new(pass.Env), 0)
	measured, slotBytes := s.measure(), 0
	for _, slot := range f.Slots {
		slotBytes += int(slot.Size)
	}
	if measured.size > s.Library.costs.Budget+len(f.Params(ssa.Entry)) || len(f.Sites) > maxBodySites || slotBytes > maxBodySlotBytes {
		return
	}
	if slices.ContainsFunc(f.Slots, ssa.Slot.IsVariable) { // its address must stay in an entry block
		return
	}
	b := s.compact(f, measured)
	b.decisive, b.invariant = s.decisiveParams(b), invariantParams(b)
	if f.Module.Uses&ssa.Exceptions != 0 {
		var g ssa.Func
		g.CopyFrom(&b.Func)
		returnExceptions(&g)
		b.catching = s.compact(&g, measured)
	}
	e.body = b
}

// compact returns a copy of f as a body. It copies twice: block by block, which leaves
// behind what the simplifier removed, and then whole, which trims the slices.
func (s *Simplifier) compact(f *ssa.Func, measured outcome) *body {
	s.dom.Compute(f)
	s.loops.Compute(f, &s.dom)
	s.order = s.dom.TreeOrder(s.order)
	compact, c := &s.trialSpace().f, &s.copier
	compact.Reset(f.Module, f.Index)
	c.from, c.to, c.site = f, compact, 0
	c.begin(compact.Params(ssa.Entry))
	c.copyBlocks(s.order, ssa.Entry, ssa.NoBlock)
	b := &body{outcome: measured, result: s.result.approx, order: make([]ssa.Block, len(s.order)), blocks: make([]blockShape, len(s.order))}
	b.CopyFrom(compact)
	for i, old := range slices.Backward(s.order) {
		shape := &b.blocks[i]
		b.order[i] = ssa.Block(i)
		shape.loops = int32(s.loops.Depth(old))
		shape.end = max(shape.end, int32(i+1))
		if i > 0 {
			shape.idom = c.blocks[s.dom.Idom(old)]
			b.blocks[shape.idom].end = max(b.blocks[shape.idom].end, shape.end)
		}
	}
	return b
}

// invariantParams returns the parameters that b passes on unchanged to itself, or none if it does not call itself.
func invariantParams(b *body) paramSet {
	recursive, invariant := false, ^paramSet(0)
	for v := range ssa.Value(b.NumValues()) {
		if b.Op(v) != ssa.Call || b.Inst(v).Aux != b.Index {
			continue
		}
		recursive = true
		for i, p := range b.Params(ssa.Entry) {
			if b.Arg(v, i) != p {
				invariant &^= 1 << i
			}
		}
	}
	if !recursive {
		return 0
	}
	return invariant
}

// decisiveOperands appends to work the values that b branches on, divides by, calls or returns.
func (s *Simplifier) decisiveOperands(work []ssa.Value, b *body) []ssa.Value {
	for v := range ssa.Value(b.NumValues()) {
		switch op, args := b.Op(v), b.Args(v); {
		case op == ssa.Call && b.Inst(v).Aux != b.Index && s.bodyOf(b.Inst(v).Aux) != nil:
			for i, arg := range args {
				if s.bodyOf(b.Inst(v).Aux).decisive.has(i) {
					work = append(work, arg)
				}
			}
		case op == ssa.Return:
			work = append(work, args...)
		case op == ssa.Branch, op == ssa.Switch, op == ssa.Select, op == ssa.TrapIf, op == ssa.CallIndirect, op == ssa.CallPtr, op == ssa.CallRef:
			work = append(work, args[0])
		case op.Is(ssa.IntDivide), op == ssa.MemoryCopy, op == ssa.MemoryFill:
			work = append(work, args[len(args)-1])
		}
	}
	return work
}

// decisiveParams returns the parameters from which b computes a decisive operand.
func (s *Simplifier) decisiveParams(b *body) (decisive paramSet) {
	work := s.decisiveOperands(s.values[:0], b)
	s.live = scratch.Zeroed(s.live, b.NumValues())
	for len(work) > 0 {
		if v := scratch.Pop(&work); !s.live[v] {
			s.live[v] = true
			if b.Op(v).CanEval() || b.Op(v) == ssa.Param {
				work = append(work, b.Args(v)...)
			}
		}
	}
	for i, p := range b.Params(ssa.Entry) {
		if s.live[p] {
			decisive |= 1 << i
		}
	}
	s.values = work
	return decisive
}

// maxUnlistedEntries bounds, for all tables together, the gaps that element lists may leave in what is worked out.
const maxUnlistedEntries = 1 << 20

// frozenTables returns the contents of the tables that never change, where they are known.
// Lists after one for an imported table do not count: its functions can be called
// even if setting up the instance then fails, and the later lists are never applied.
func frozenTables(m *ssa.Module) [][]uint32 {
	tables, unknowable := make([][]uint32, len(m.Tables)), make([]bool, len(m.Tables))
	exposed, unlisted := false, uint64(0)
	for _, elem := range m.Elems {
		if !elem.Active {
			continue
		}
		table := &m.Tables[elem.Table]
		exposed = exposed || table.Imported
		hasFixedStart := len(elem.Offset) == 1 && elem.Offset[0].Op == ssa.Const
		if unknowable[elem.Table] || exposed || !table.Frozen || !hasFixedStart {
			tables[elem.Table], unknowable[elem.Table] = nil, true
			continue
		}
		start := elem.Offset[0].Bits[0]
		gap := start - min(start, uint64(len(tables[elem.Table])))
		if gap > maxUnlistedEntries-unlisted || start+uint64(len(elem.Items)) > table.Min {
			tables[elem.Table], unknowable[elem.Table] = nil, true
			continue
		}
		unlisted += gap
		entries := tables[elem.Table]
		entries = append(entries, make([]uint32, max(0, int(start)+len(elem.Items)-len(entries)))...)
		for i, item := range elem.Items {
			entries[int(start)+i] = 0
			if len(item) == 1 && item[0].Op == ssa.RefFunc {
				entries[int(start)+i] = item[0].Index + 1
			}
		}
		tables[elem.Table] = entries
	}
	return tables
}
