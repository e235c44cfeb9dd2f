package simplify

import (
	"fmt"
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// inliner is the part of a Simplifier that deals with calls.
type inliner struct {
	inlining  bool
	addedFlow bool    // a body with branches was inlined
	horizon   int32   // only the bodies of earlier waves are visible
	depths    []int32 // by Pos.Site: the inlinings that this caller has done to get there
	work      int     // left to spend on trials and on splitting blocks
	loops     ssa.Loops
	callees   []uint32
	copier    copier

	arguments []approx // in a trial, what is known of the parameters
	trials    map[trialKey]outcome
	trial     *trial
}

// A caller may spend this much work for each of its values, and this much anyway.
const (
	workPerValue = 32
	workPerFunc  = 4000
)

func (s *Simplifier) beginFunction(depth int) {
	s.work = workPerFunc + workPerValue*s.f.NumValues()
	s.inlining = s.Library != nil && depth < s.Library.costs.Depth
	if !s.inlining {
		return
	}
	costs := &s.Library.costs
	s.result.threshold = costs.Budget + s.f.NumValues()*costs.GrowthPercent/100
	s.depths = s.depths[:0]
	for range len(s.f.Sites) + 1 {
		s.depths = append(s.depths, int32(depth))
	}
}

// beginInlining finds the loops, if there may be a call to weigh.
func (s *Simplifier) beginInlining() {
	if !s.inlining || !slices.ContainsFunc(s.f.Module.Funcs[s.f.Index].Callees, func(g uint32) bool { return s.bodyOf(g) != nil }) {
		return
	}
	s.loops.Compute(s.f, &s.dom)
	for _, b := range s.dom.Order {
		s.blocks[b].loops = int32(s.loops.Depth(b))
	}
}

// Callees returns the functions that the last function may still call directly, some perhaps twice.
func (s *Simplifier) Callees() []uint32 { return s.callees }

// unlikelihood returns how many even branches it is worth to come in by the predecessor edge e.
func (s *Simplifier) unlikelihood(e ssa.Edge) int32 {
	f := s.f
	succs, hint := f.Succs(e.Block), f.Inst(f.Last(e.Block)).Flags
	switch {
	case hint&ssa.LikelyFirst != 0 && e.Index == 0, hint&ssa.LikelyLast != 0 && int(e.Index) == len(succs)-1:
		return 0
	case hint != 0:
		return maxCountedBranches
	case len(succs) > 2:
		return 2
	}
	// A check that stops the program or leaves the loop seldom fails.
	if other := succs[1-e.Index].Block; f.Op(f.Last(other)) == ssa.Trap || s.blocks[other].loops < s.blocks[e.Block].loops {
		return 0
	}
	return 1
}

// bodyOf returns the simplified body of a function, or nil if there is none to see.
func (s *Simplifier) bodyOf(index uint32) *body {
	if l := s.Library; l != nil && int(index) < len(l.entries) && l.entries[index].wave < s.horizon {
		return l.entries[index].body
	}
	return nil
}

func (s *Simplifier) callResult(call *ssa.Inst) approx {
	if callee := s.bodyOf(call.Aux); callee != nil && !callee.result.isBottom() && call.Flags&ssa.Catches == 0 {
		return callee.result
	}
	return unknown(call.Type)
}

// visitCall simplifies a call, and returns the instruction at which the walk goes on.
func (s *Simplifier) visitCall(v ssa.Value) ssa.Value {
	f := s.f
	if f.Op(v) != ssa.Call || f.Inst(v).Aux != f.Index { // a parameter passed on must stay recognisable
		s.propagateConstants(v)
	}
	if f.Op(v) != ssa.Call {
		s.makeDirect(v)
	}
	if callee := s.bodyOf(f.Inst(v).Aux); callee != nil && f.Op(v) == ssa.Call {
		if s.inlining && !s.specialise(v, callee) && s.shouldInline(v, callee) {
			return s.splice(v, callee)
		}
		s.result.directCalls++
	} else if s.inlining && s.CallRemarks.Remarking() && f.Op(v) == ssa.Call && s.Library.defines(f.Inst(v).Aux) {
		s.decline(v, "it is too large for the budget of %d", s.Library.costs.Budget)
	}
	s.calls++
	if f.Op(v) == ssa.Call {
		s.callees = append(s.callees, f.Inst(v).Aux)
	}
	s.known[v] = s.transfer(v)
	return f.Next(v)
}

// makeDirect makes an indirect call direct if its callee is known and has the right signature.
func (s *Simplifier) makeDirect(v ssa.Value) {
	f := s.f
	in := f.Inst(v)
	var callee uint32
	known := false
	switch in.Op {
	case ssa.CallIndirect:
		callee, known = s.tableEntry(uint32(in.Imm), f.Arg(v, 0))
	case ssa.CallPtr, ssa.CallRef:
		callee, known = s.approxOf(f.Arg(v, 0)).function()
	}
	if !known || !f.Module.FuncSig(callee).Equal(f.Module.CalleeSig(in)) {
		return
	}
	*in = ssa.Inst{Op: ssa.Call, Type: in.Type, Flags: in.Flags, Aux: callee}
	s.values = append(s.values[:0], f.Args(v)[1:]...)
	f.SetArgs(v, s.values...)
	s.changed = true
	s.result.benefit.indirections++
	if s.CallRemarks.Remarking() {
		s.CallRemarks.Applied(f.Pos(v), "made a call of %s in %s direct", f.Module.FuncName(callee), f.Name())
	}
}

// tableEntry returns the function that a table always holds at an index.
func (s *Simplifier) tableEntry(table uint32, index ssa.Value) (callee uint32, known bool) {
	n, ok := s.f.IntValue(index)
	if !ok || s.Library == nil {
		return 0, false
	}
	if entries := s.Library.tables[table]; uint64(n) < uint64(len(entries)) && entries[n] != 0 {
		return entries[n] - 1, true
	}
	return 0, false
}

func (s *Simplifier) decline(call ssa.Value, why string, args ...any) {
	f := s.f
	callee := f.Module.FuncName(f.Inst(call).Aux)
	s.CallRemarks.Declined(f.Pos(call), "did not inline %s into %s: %s", callee, f.Name(), fmt.Sprintf(why, args...))
}

// isInside reports whether pos is in the code of the given function, inlined or not.
func (s *Simplifier) isInside(pos ssa.Pos, index uint32) bool {
	for ; pos.Site != 0; pos = s.f.Sites[pos.Site-1].Call {
		if s.f.Sites[pos.Site-1].Callee == index {
			return true
		}
	}
	return s.f.Index == index
}

// refusal returns why the call v is not even tried, or "".
func (s *Simplifier) refusal(v ssa.Value, callee *body) string {
	switch pos := s.f.Pos(v); {
	case s.isInside(pos, callee.Index):
		return "the call is recursive"
	case int(s.depths[pos.Site]) >= s.Library.costs.Depth:
		return "the call is too deep in inlined code"
	case s.work <= 0:
		return "the caller has used up its trials"
	}
	return ""
}

// gain returns the worth of inlining the call v, whose trial had the outcome o.
func (s *Simplifier) gain(v ssa.Value, callee *body, o outcome) (gain int) {
	f, costs, b := s.f, &s.Library.costs, s.f.BlockOf(v)
	if aboutToTrap := f.Op(f.Last(b)) == ssa.Trap; !aboutToTrap {
		gain = costs.gain(o, s.scope().branches, s.blocks[b].loops)
	}
	if f.Inst(v).Flags&ssa.Catches != 0 && callee.Has(ssa.Throw) {
		gain += callsPerThrow * costs.Call
	}
	return gain
}

// shouldInline judges a call, and charges the caller for it if the answer is yes.
func (s *Simplifier) shouldInline(v ssa.Value, callee *body) bool {
	f, costs := s.f, &s.Library.costs
	depth := int(s.depths[f.Pos(v).Site])
	if refusal := s.refusal(v, callee); refusal != "" {
		if s.CallRemarks.Remarking() {
			s.decline(v, "%s", refusal)
		}
		return false
	}
	pays := func(o outcome) bool { return o.size-s.gain(v, callee, o) <= directCallSize }
	o := callee.outcome
	key, informed := s.trialKeyOf(v, callee)
	if informed {
		o = s.try(key, callee, costs.Depth)
	}
	worthIt := pays(o)
	if !worthIt && o.directCalls > 0 && depth+1 < costs.Depth {
		o = s.try(key, callee, depth+1)
		worthIt = pays(o)
	}
	growth := o.size - directCallSize
	accepted := worthIt && growth <= s.result.threshold
	switch {
	case !s.CallRemarks.Remarking():
	case accepted:
		s.CallRemarks.Applied(f.Pos(v), "inlined %s into %s: size %d, benefit %d", callee.Name(), f.Name(), o.size, s.gain(v, callee, o))
	case worthIt:
		s.decline(v, "size %d, and the caller may only grow by %d", o.size, s.result.threshold)
	default:
		s.decline(v, "size %d, benefit %d", o.size, s.gain(v, callee, o))
	}
	if accepted {
		// The walk earns the trial's benefit again, as it goes through the body.
		s.result.threshold -= max(growth, 0)
		s.result.benefit.calls++
		s.work -= callee.size
	}
	return accepted
}

// splice replaces a call with the callee's body, and returns the instruction at which the walk goes on.
func (s *Simplifier) splice(call ssa.Value, callee *body) ssa.Value {
	f := s.f
	depth := s.depths[f.Pos(call).Site] + 1
	f.Sites = append(f.Sites, ssa.Site{Callee: callee.Index, Call: f.Pos(call)})
	in := *f.Inst(call)
	if in.Flags&ssa.Catches != 0 {
		callee = callee.catching
	}
	c := &s.copier
	c.from, c.to, c.site = &callee.Func, f, uint32(len(f.Sites))
	c.dropped = ssa.Tail &^ in.Flags
	defer func() { c.dropped = 0 }()
	c.begin(f.Args(call))
	for len(s.depths) <= len(f.Sites) {
		s.depths = append(s.depths, depth)
	}
	s.changed = true
	defer s.growTables()
	if callee.Op(callee.Last(ssa.Entry)) == ssa.Return {
		return s.spliceStraightLine(call, callee)
	}
	return s.spliceBlocks(call, callee)
}

func (s *Simplifier) spliceStraightLine(call ssa.Value, callee *body) ssa.Value {
	f, c := s.f, &s.copier
	before, at := f.Prev(call), f.AheadOf(call)
	c.copyInsts(&at, ssa.Entry)
	replaceCall(f, call, c.operands(callee.Last(ssa.Entry)))
	if before == ssa.None {
		return f.First(at.Block)
	}
	return f.Next(before)
}

func (s *Simplifier) spliceBlocks(call ssa.Value, callee *body) ssa.Value {
	f, b := s.f, s.f.BlockOf(call)
	pos, tail := f.Pos(call), f.SplitBlock(call)
	for range f.Insts(tail) {
		s.work--
	}
	for _, t := range f.Module.CallSig(f.Inst(call)).Results {
		f.AddParam(tail, t)
	}
	replaceCall(f, call, f.Params(tail))
	entry := f.NewBlock()
	s.copier.copyBlocks(callee.order, entry, tail)
	at := ssa.Cursor{Func: f, Block: b, At: pos}
	at.Jump(entry)
	s.scheduleInlined(callee, b, entry, tail)
	s.addedFlow = true
	return f.Last(b)
}

// scheduleInlined makes the walk go from b through the callee's blocks, which start at entry, and then to tail, the rest of b.
func (s *Simplifier) scheduleInlined(callee *body, b, entry, tail ssa.Block) {
	here := s.blocks[b]
	s.blocks = append(s.blocks, blockState{idom: b, origin: here.origin, start: here.start, end: here.end, loops: here.loops})
	for i, shape := range callee.blocks {
		s.blocks = append(s.blocks, blockState{
			idom: entry + shape.idom, origin: entry + ssa.Block(i),
			start: s.preorder + int32(i), end: s.preorder + shape.end, loops: here.loops + shape.loops,
		})
	}
	s.blocks[entry].idom = b
	s.preorder += int32(len(callee.blocks))
	s.pending = append(s.pending, tail)
	for i := range slices.Backward(callee.blocks) {
		s.pending = append(s.pending, entry+ssa.Block(i))
	}
}

func replaceCall(f *ssa.Func, call ssa.Value, results []ssa.Value) {
	if len(results) == 1 {
		f.ReplaceAllUses(call, results[0])
	}
	for v := f.Next(call); f.Op(v) == ssa.Result; v = f.Next(call) {
		f.Replace(v, results[f.Inst(v).Aux])
	}
	f.Remove(call)
}
