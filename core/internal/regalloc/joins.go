package regalloc

// A block with one predecessor starts with that block's pieces. A join starts
// with the values that most of the flow into it has in registers. A loop's
// header starts with the values needed soonest, loading them ahead of the loop,
// and gives each a new piece so that the loop can choose its own registers.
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

func (a *Allocator) piecesIn(r mach.Range) []piece { return a.resident[r.Start:r.End] }

// saveHeld records the current set of pieces.
func (a *Allocator) saveHeld() mach.Range {
	start := int32(len(a.resident))
	for _, held := range a.held {
		a.resident = append(a.resident, held...)
	}
	return mach.Range{Start: start, End: int32(len(a.resident))}
}

// dropAll empties the current set of pieces.
func (a *Allocator) dropAll() {
	for c, held := range a.held {
		for _, p := range held {
			a.values[a.owners[p]].piece = 0
		}
		a.held[c] = held[:0]
	}
}

func (a *Allocator) inherit(p piece) {
	v := &a.values[a.owners[p]]
	a.held[v.class], v.piece = append(a.held[v.class], p), p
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
	a.dropAll()
	if !f.Blocks[b].IsJoin() {
		for _, p := range inherited {
			if a.isLiveAtEntry(a.owners[p]) {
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
			a.connect(p, b)
		}
	}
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
			a.presence[a.owners[q]] += a.frequency(p)
		}
		for i, arg := range f.OperandsOf(f.Last(p)) {
			if a.values[arg.VReg].home.Kind() == mach.InConstant || a.pieceAmong(exit, arg.VReg) != 0 {
				a.presence[params[i].VReg] += a.frequency(p)
			}
		}
	}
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
			a.presence[a.owners[q]] = 0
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
	if !a.f.Blocks[b].IsHeader {
		for _, c := range seated {
			if p := a.pieceAmong(inherited, c.vreg); p != 0 {
				a.inherit(p)
			}
		}
	}
	for _, c := range seated {
		if v := &a.values[c.vreg]; v.piece == 0 {
			old := a.pieceAmong(inherited, c.vreg)
			p := a.hold(c.vreg, !a.isParam(c.vreg, b) && (old == 0 || a.regs[old].clean))
			a.regs[p].atJoin, a.regs[p].joinDepth = true, uint8(a.f.Blocks[b].LoopDepth)
		}
	}
	for _, p := range a.f.Params(b) {
		if v := &a.values[p.VReg]; v.piece == 0 && a.isLiveAtEntry(p.VReg) {
			v.needsHome = true
		}
	}
}

// closeLoop accounts for the edge out of b, if it leads back to a header.
func (a *Allocator) closeLoop(b int32) {
	if succs := a.f.Succs(b); len(succs) == 1 && succs[0] <= b {
		a.connect(b, succs[0])
	}
}

// pieceAmong returns the piece of v in a set, or zero.
func (a *Allocator) pieceAmong(pieces []piece, v mach.VReg) piece {
	for _, p := range pieces {
		if a.owners[p] == v {
			return p
		}
	}
	return 0
}

// connect accounts for the edge from a block to a join.
func (a *Allocator) connect(from, join int32) {
	f, weight := a.f, a.frequency(from)
	exit, entry := a.piecesIn(a.blocks[from].exit), a.piecesIn(a.blocks[join].entry)
	args := f.OperandsOf(f.Last(from))
	for _, to := range entry {
		if slices.Contains(exit, to) && !a.isParam(a.owners[to], join) {
			continue
		}
		v := a.owners[to]
		if a.isParam(v, join) {
			v = args[a.values[v].paramIndex].VReg
		}
		switch source := a.pieceAmong(exit, v); source {
		case 0:
			if a.values[v].home.Kind() != mach.InConstant || v == a.owners[to] {
				a.regs[to].loadCost += weight
			}
		case to:
		default:
			a.prefer(source, to, weight, true)
		}
	}
	for _, p := range exit {
		if slices.Contains(entry, p) || a.regs[p].clean {
			continue
		}
		v := a.owners[p]
		if q := a.pieceAmong(entry, v); (q == 0 || a.regs[q].clean) && a.isLiveInto(join, v) {
			a.regs[p].storeCost += weight
			a.values[v].needsHome = true
		}
	}
}

// isParam reports whether v, which is live at the start of b, is one of its parameters.
func (a *Allocator) isParam(v mach.VReg, b int32) bool { return a.values[v].defBlock == b }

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
