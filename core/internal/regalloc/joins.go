package regalloc

// A block with one predecessor starts with that block's pieces. A join starts
// with the values that most of the flow into it has in registers. A loop's
// header starts with the values needed soonest, loading them ahead of the loop,
// and gives each a new piece so that the loop can choose its own registers.
//
// The choice is a guess, since the loop has not been walked yet. When all
// blocks have been, a piece born at a join that costs more than it saves
// becomes lazy: its value stays at home, so that a value which the loop evicts
// before using causes no traffic inside it. Last, each value is stored either
// once at its definition or at each eviction, whichever runs less often.

import (
	"slices"

	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/scratch"
)

// candidate is a value that might start a join in a register.
type candidate struct {
	vreg mach.VReg
	next distance
}

// nearDistance is how soon a use must come for a join to load its value on some edges.
const nearDistance distance = 24

func (a *Allocator) piecesIn(r mach.Range) []piece { return a.resident[r.Start:r.End] }

// saveHeld records the current set of pieces.
func (a *Allocator) saveHeld() mach.Range {
	start := int32(len(a.resident))
	for _, held := range a.held {
		a.resident = append(a.resident, held...)
	}
	return mach.Range{Start: start, End: int32(len(a.resident))}
}

// setHeld makes the current set the given pieces.
func (a *Allocator) setHeld(pieces []piece) {
	for c, held := range a.held {
		for _, p := range held {
			a.values[a.regs[p].vreg].piece = 0
		}
		a.held[c] = held[:0]
	}
	for _, p := range pieces {
		a.inherit(p)
	}
}

func (a *Allocator) inherit(p piece) {
	r := &a.regs[p]
	a.held[r.class], a.values[r.vreg].piece = append(a.held[r.class], p), p
}

func (a *Allocator) enterBlock(b int32) {
	f := a.f
	if b == 0 {
		a.presence = scratch.Zeroed(a.presence, len(a.values))
		return
	}
	primary := int32(-1)
	for _, p := range f.Preds(b) {
		if p < b && (primary < 0 || a.frequency(p) > a.frequency(primary)) {
			primary = p
		}
	}
	a.blocks[b].primary = primary
	inherited := a.piecesIn(a.blocks[primary].exit)
	a.setHeld(nil)
	if !f.Blocks[b].IsJoin() {
		for _, p := range inherited {
			if a.isLiveAtEntry(a.regs[p].vreg) {
				a.inherit(p)
			}
		}
		a.blocks[b].entry = a.saveHeld()
		return
	}
	a.chooseCandidates(b)
	a.seatCandidates(b, inherited)
	a.blocks[b].entry = a.saveHeld()
	for _, p := range f.Preds(b) {
		if p < b {
			a.setHeld(a.piecesIn(a.blocks[p].exit))
			a.connect(p, b)
		}
	}
	a.setHeld(a.piecesIn(a.blocks[b].entry))
}

// isLiveAtEntry reports whether the current block, or a later one, reads v.
func (a *Allocator) isLiveAtEntry(v mach.VReg) bool { return a.nextUseOf(v) != dead }

// chooseCandidates lists the values that deserve a register at the start of the join b, most urgent first.
func (a *Allocator) chooseCandidates(b int32) {
	f := a.f
	params, total := f.Params(b), int64(0)
	for _, p := range f.Preds(b) {
		if p >= b {
			continue
		}
		total += a.frequency(p)
		exit := a.piecesIn(a.blocks[p].exit)
		for _, q := range exit {
			a.presence[a.regs[q].vreg] += a.frequency(p)
		}
		a.setHeld(exit)
		for i, arg := range f.OperandsOf(f.Last(p)) {
			if v := &a.values[arg.VReg]; v.piece != 0 || v.home.Kind() == mach.InConstant {
				a.presence[params[i].VReg] += a.frequency(p)
			}
		}
	}
	a.setHeld(nil)
	a.candidates = a.candidates[:0]
	consider := func(v mach.VReg, isParam bool) {
		next, present := a.nextUseOf(v), a.presence[v]
		if a.values[v].spill || next == dead {
			return
		}
		if 5*present > 3*total || next < nearDistance && (isParam || 4*present > total) ||
			isParam && 4*present > total || f.Blocks[b].IsHeader && next < loopExitDistance/2 {
			a.candidates = append(a.candidates, candidate{v, next})
		}
	}
	for _, p := range params {
		consider(p.VReg, true)
		a.presence[p.VReg] = 0
	}
	for _, l := range a.liveInto(b) {
		consider(l.vreg, false)
	}
	for _, p := range f.Preds(b) {
		for _, q := range a.piecesIn(a.blocks[p].exit) {
			a.presence[a.regs[q].vreg] = 0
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

// seatCandidates gives pieces to as many candidates as fit.
func (a *Allocator) seatCandidates(b int32, inherited []piece) {
	var count [mach.NumClasses]int
	seated := a.candidates[:0]
	for _, c := range a.candidates {
		if class := a.values[c.vreg].class; count[class] < a.limit[class] {
			count[class]++
			seated = append(seated, c)
		}
	}
	pieceOf := func(v mach.VReg) piece {
		for _, p := range inherited {
			if a.regs[p].vreg == v {
				return p
			}
		}
		return 0
	}
	if !a.f.Blocks[b].IsHeader {
		for _, c := range seated {
			if p := pieceOf(c.vreg); p != 0 {
				a.inherit(p)
			}
		}
	}
	for _, c := range seated {
		if v := &a.values[c.vreg]; v.piece == 0 {
			old := pieceOf(c.vreg)
			isParam := v.defBlock == b
			a.regs[a.hold(c.vreg, !isParam && (old == 0 || a.regs[old].clean))].atJoin = true
		}
	}
	for _, p := range a.f.Params(b) {
		if v := &a.values[p.VReg]; v.piece == 0 && a.isLiveAtEntry(p.VReg) {
			v.needsHome = true
		}
	}
}

func (a *Allocator) leaveBlock(b int32) {
	a.blocks[b].exit = a.saveHeld()
	if succs := a.f.Succs(b); len(succs) == 1 && succs[0] <= b {
		a.connect(b, succs[0])
	}
}

// connect accounts for the edge from a block, whose pieces are the current ones, to a join.
func (a *Allocator) connect(from, join int32) {
	f, weight := a.f, a.frequency(from)
	entry := a.piecesIn(a.blocks[join].entry)
	args, params := f.OperandsOf(f.Last(from)), f.Params(join)
	for _, to := range entry {
		v := a.regs[to].vreg
		if a.values[v].defBlock == join {
			v = args[slices.IndexFunc(params, func(p mach.Operand) bool { return p.VReg == v })].VReg
		}
		switch source := a.values[v].piece; source {
		case 0:
			if a.values[v].home.Kind() != mach.InConstant || v == a.regs[to].vreg {
				a.regs[to].loadCost += weight
			}
		case to:
		default:
			a.prefer(source, to, weight, true)
		}
	}
	for _, held := range a.held {
		for _, p := range held {
			v := a.regs[p].vreg
			if !a.isLiveInto(join, v) {
				continue
			}
			i := slices.IndexFunc(entry, func(q piece) bool { return a.regs[q].vreg == v })
			if i < 0 || a.regs[entry[i]].clean && !a.regs[p].clean {
				a.regs[p].storeCost += weight
				a.values[v].needsHome = true
			}
		}
	}
}

func (a *Allocator) isLiveInto(b int32, v mach.VReg) bool {
	liveIns := a.liveInto(b) // sorted by value
	low, high := 0, len(liveIns)
	for low < high {
		if mid := (low + high) / 2; liveIns[mid].vreg < v {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low < len(liveIns) && liveIns[low].vreg == v
}

// settleCosts makes pieces lazy, and decides where each value is stored.
func (a *Allocator) settleCosts() {
	a.storeTotals = scratch.Zeroed(a.storeTotals, len(a.values))
	for p := piece(len(a.regs)) - 1; p > 0; p-- {
		r := &a.regs[p]
		if !r.atJoin {
			continue
		}
		cost, saving := r.loadCost, r.spillCost
		if !r.clean {
			cost += r.storeCost
		}
		for i := r.prefer; i != 0; i = a.preferences[i].next {
			w := &a.preferences[i]
			other := &a.regs[w.partner]
			// A copy in would become a store, and a copy out a load.
			if w.onEdge && !other.lazy && (w.partnerIsLater || !other.clean || other.vreg != r.vreg) {
				saving += w.weight
			}
		}
		if cost > saving {
			r.lazy, r.clean, a.values[r.vreg].needsHome = true, true, true
		}
	}
	for p := range a.regs {
		r := &a.regs[p]
		if r.clean {
			continue
		}
		a.storeTotals[r.vreg] += r.storeCost
		for i := r.prefer; i != 0; i = a.preferences[i].next {
			if w := &a.preferences[i]; w.partnerIsLater && a.regs[w.partner].lazy && a.regs[w.partner].vreg == r.vreg {
				a.storeTotals[r.vreg] += w.weight
			}
		}
	}
	for v, total := range a.storeTotals {
		if x := &a.values[v]; x.needsHome && total >= a.frequency(x.defBlock) {
			x.storedAtDef = true
		}
	}
}
