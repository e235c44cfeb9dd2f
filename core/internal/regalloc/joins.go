package regalloc

// A block with one predecessor continues that block's live ranges. A join starts
// with the values that most of the flow into it has in registers. A loop's header
// starts with the values needed soonest, reloading them in the preheader, and
// splits their ranges there so that the loop can choose its own registers.
// The choice is a guess, which costs.go corrects.

import (
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
)

// candidate is a value that might start a join in a register.
type candidate struct {
	vreg mach.VReg
	next distance
}

// nearDistance is how soon a use must come for a join to load its value on some edges.
const nearDistance distance = 24

func (a *Allocator) rangesIn(r mach.Range) []rangeID { return a.boundarySets[r.Start:r.End] }

// saveActive records the active set.
func (a *Allocator) saveActive() mach.Range {
	start := int32(len(a.boundarySets))
	for _, active := range a.active {
		a.boundarySets = append(a.boundarySets, active...)
	}
	return mach.Range{Start: start, End: int32(len(a.boundarySets))}
}

func (a *Allocator) clearActive() {
	for c, active := range a.active {
		for _, p := range active {
			a.valueOf(p).current = 0
		}
		a.active[c] = active[:0]
	}
}

func (a *Allocator) enterBlock(b int32) {
	f := a.f
	if b == 0 {
		a.inRegisterWeight = scratch.Zeroed(a.inRegisterWeight, len(a.values))
		return
	}
	primary := int32(-1)
	for _, p := range f.Preds(b) {
		if p < b && (primary < 0 || a.frequency(p) > a.frequency(primary)) {
			primary = p
		}
	}
	a.blocks[b].primary = primary
	inherited := a.rangesIn(a.blocks[primary].exit)
	a.clearActive()
	if !f.Blocks[b].IsJoin() {
		for _, p := range inherited {
			if a.isLiveAtEntry(a.owners[p]) {
				a.activate(p)
			}
		}
		a.blocks[b].entry = a.saveActive()
		return
	}
	a.chooseCandidates(b)
	a.activateCandidates(b, inherited)
	a.blocks[b].entry = a.saveActive()
	for _, p := range f.Preds(b) {
		if p < b {
			a.costEdge(p, b)
		}
	}
}

// isLiveAtEntry reports whether the current block, or a later one, reads v.
func (a *Allocator) isLiveAtEntry(v mach.VReg) bool { return a.nextUseOf(v) != dead }

// weighForwardEdges returns the frequency of the forward edges into the join b. It adds to
// inRegisterWeight that of the edges on which each value, or each parameter's argument, needs no load.
func (a *Allocator) weighForwardEdges(b int32) (total int64) {
	f := a.f
	params := f.Params(b)
	for _, p := range f.Preds(b) {
		if p >= b {
			continue
		}
		total += a.frequency(p)
		exit := a.rangesIn(a.blocks[p].exit)
		for _, q := range exit {
			a.inRegisterWeight[a.owners[q]] += a.frequency(p)
		}
		for i, arg := range f.OperandsOf(f.Last(p)) {
			if a.values[arg.VReg].isRematerialisable() || a.rangeAmong(exit, arg.VReg) != 0 {
				a.inRegisterWeight[params[i].VReg] += a.frequency(p)
			}
		}
	}
	return total
}

// chooseCandidates lists the values that deserve a register at the start of the join b, most urgent first.
func (a *Allocator) chooseCandidates(b int32) {
	f := a.f
	total := a.weighForwardEdges(b)
	a.candidates = a.candidates[:0]
	consider := func(v mach.VReg, isParam bool) {
		next := a.nextUseOf(v)
		if a.values[v].memoryOnly || next == dead {
			return
		}
		mostly, often := 5*a.inRegisterWeight[v] > 3*total, 4*a.inRegisterWeight[v] > total
		usedSoon := next < nearDistance
		usedInLoop := f.Blocks[b].IsHeader && next < loopExitDistance/2
		if mostly || usedInLoop || usedSoon && often || isParam && (usedSoon || often) {
			a.candidates = append(a.candidates, candidate{v, next})
		}
	}
	for _, p := range f.Params(b) {
		consider(p.VReg, true)
		a.inRegisterWeight[p.VReg] = 0
	}
	for _, l := range a.liveInto(b) {
		consider(l.vreg, false)
	}
	for _, p := range f.Preds(b) {
		for _, q := range a.rangesIn(a.blocks[p].exit) {
			a.inRegisterWeight[a.owners[q]] = 0
		}
	}
	if len(a.candidates) > min(a.limit[mach.Integer], a.limit[mach.Vector]) || f.Blocks[b].IsHeader {
		slices.SortFunc(a.candidates, func(x, y candidate) int {
			if x.next != y.next {
				return int(x.next - y.next)
			}
			return int(x.vreg - y.vreg)
		})
	}
}

// activateCandidates gives registers to as many candidates as fit, continuing the inherited ranges where it may.
func (a *Allocator) activateCandidates(b int32, inherited []rangeID) {
	var count [mach.NumClasses]int
	chosen := a.candidates[:0]
	for _, c := range a.candidates {
		if class := a.values[c.vreg].class; count[class] < a.limit[class] {
			count[class]++
			chosen = append(chosen, c)
		}
	}
	if !a.f.Blocks[b].IsHeader {
		for _, c := range chosen {
			if p := a.rangeAmong(inherited, c.vreg); p != 0 {
				a.activate(p)
			}
		}
	}
	for _, c := range chosen {
		if v := &a.values[c.vreg]; v.current == 0 {
			old := a.rangeAmong(inherited, c.vreg)
			clean := !a.isParam(c.vreg, b) && (old == 0 || a.ranges[old].clean)
			p := a.startRange(c.vreg, clean)
			a.ranges[p].atJoin = true
			a.ranges[p].joinDepth = uint8(a.f.Blocks[b].LoopDepth)
		}
	}
	for _, p := range a.f.Params(b) {
		if v := &a.values[p.VReg]; v.current == 0 && a.isLiveAtEntry(p.VReg) {
			v.spilled = true
		}
	}
}

// costBackEdge accounts for the edge out of b, if it leads back to a header.
func (a *Allocator) costBackEdge(b int32) {
	if succs := a.f.Succs(b); len(succs) == 1 && succs[0] <= b {
		a.costEdge(b, succs[0])
	}
}

// rangeAmong returns the range of v in a set, or zero.
func (a *Allocator) rangeAmong(ranges []rangeID, v mach.VReg) rangeID {
	for _, p := range ranges {
		if a.owners[p] == v {
			return p
		}
	}
	return 0
}

// costEdge records the reloads, copies and spills that the edge from a block to a join would need.
func (a *Allocator) costEdge(from, join int32) {
	f, weight := a.f, a.frequency(from)
	exit, entry := a.rangesIn(a.blocks[from].exit), a.rangesIn(a.blocks[join].entry)
	args := f.OperandsOf(f.Last(from))
	for _, to := range entry {
		if slices.Contains(exit, to) && !a.isParam(a.owners[to], join) {
			continue
		}
		v := a.owners[to]
		if a.isParam(v, join) {
			v = args[a.values[v].paramIndex].VReg
		}
		switch source := a.rangeAmong(exit, v); source {
		case 0:
			if !a.values[v].isRematerialisable() || v == a.owners[to] {
				a.ranges[to].reloadCost += weight
			}
		case to:
		default:
			a.addAffinity(source, to, weight, true)
		}
	}
	for _, p := range exit {
		if slices.Contains(entry, p) || a.ranges[p].clean {
			continue
		}
		v := a.owners[p]
		if q := a.rangeAmong(entry, v); (q == 0 || a.ranges[q].clean) && a.isLiveInto(join, v) {
			a.ranges[p].storeCost += weight
			a.values[v].spilled = true
		}
	}
}

// isParam reports whether v, which is live at the start of b, is one of its parameters.
func (a *Allocator) isParam(v mach.VReg, b int32) bool { return a.values[v].defBlock == b }
