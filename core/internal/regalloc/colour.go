package regalloc

// Colouring replays the spiller's walk with real registers. A live range gets its
// register where it starts, from those free there, so the result is right whatever
// the scores say. It keeps that register unless an instruction clobbers it; then
// it moves, and edge resolution repairs the mismatch on the way into later joins.

import (
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
)

type colouring struct {
	occupant  [64]rangeID
	occupied  mach.RegSet
	touched   mach.RegSet // registers used so far: saving one of these costs nothing more
	saved     []assignment
	lastSaved mach.Range // of saved: the state last saved or restored
	pending   []eviction
	moveBase  int32 // where the moves for the next instruction start
	scores    [64]int64
}

// assignment is a live range in a register.
type assignment struct {
	id  rangeID
	reg mach.Reg
}

func (a *Allocator) colour() {
	f := a.f
	a.occupied, a.touched = 0, 0
	a.saved = scratch.Emptied(a.saved, len(a.boundarySets))
	a.pending = a.evictions
	a.mover.reset(a)
	for v := range a.values {
		a.values[v].current = 0
	}
	for b := range int32(len(f.Blocks)) {
		if block := &a.blocks[b]; block.isEdge {
			block.exitRegs = a.blocks[block.primary].exitRegs
			continue
		}
		a.weight = a.frequency(b)
		a.moveBase = int32(len(f.Moves))
		a.startBlock(b)
		for i := f.Blocks[b].Insts.Start; i < f.Blocks[b].Insts.End; i++ {
			f.Deadline.Step()
			switch in := &f.Insts[i]; {
			case in.Traits&mach.Constrained != 0:
				a.colourConstrained(i, in)
			case in.Op == mach.Jump:
				a.closeMoves(in)
			default:
				a.colourPlain(i, in)
			}
		}
		a.blocks[b].exitRegs = a.saveAssignments()
	}
	for b := range int32(len(f.Blocks)) {
		if f.Last(b).Op == mach.Jump && f.Blocks[f.Succs(b)[0]].IsJoin() {
			f.Deadline.Step()
			a.resolveEdge(b, f.Succs(b)[0])
		}
	}
}

// assign puts p in the free register r.
func (a *Allocator) assign(p rangeID, r mach.Reg) {
	a.occupant[r] = p
	a.ranges[p].loc = r.Loc()
	a.occupied |= 1 << r
	a.touched |= 1 << r
	a.valueOf(p).current = p
}

func (a *Allocator) isAssigned(p rangeID) bool { return p != 0 && a.valueOf(p).current == p }

func (a *Allocator) unassign(p rangeID) {
	if a.isAssigned(p) {
		a.occupied &^= 1 << a.ranges[p].loc.Reg()
		a.valueOf(p).current = 0
	}
}

// locate returns where v is now.
func (a *Allocator) locate(v mach.VReg) mach.Loc {
	if x := &a.values[v]; x.current == 0 {
		return x.spillLoc
	}
	return a.ranges[a.values[v].current].loc
}

func (a *Allocator) saveAssignments() mach.Range {
	start := int32(len(a.saved))
	for r := range a.occupied.All {
		a.saved = append(a.saved, assignment{a.occupant[r], r})
	}
	a.lastSaved = mach.Range{Start: start, End: int32(len(a.saved))}
	return a.lastSaved
}

// restoreAssignments returns to a saved state, from one that has just been saved or restored.
func (a *Allocator) restoreAssignments(saved mach.Range) {
	if saved == a.lastSaved {
		return
	}
	for r := range a.occupied.All {
		a.valueOf(a.occupant[r]).current = 0
	}
	a.occupied, a.lastSaved = 0, saved
	for _, s := range a.saved[saved.Start:saved.End] {
		a.assign(s.id, s.reg)
	}
}

func (a *Allocator) startBlock(b int32) {
	if b == 0 {
		return
	}
	block := &a.blocks[b]
	a.restoreAssignments(a.blocks[block.primary].exitRegs)
	entry := a.rangesIn(block.entry)
	var kept mach.RegSet
	for _, p := range entry {
		if a.isAssigned(p) {
			kept |= 1 << a.ranges[p].loc.Reg()
		}
	}
	for r := range (a.occupied &^ kept).All {
		a.unassign(a.occupant[r])
	}
	if !a.f.Blocks[b].IsJoin() {
		return
	}
	for _, p := range entry {
		if r := &a.ranges[p]; r.loc.Kind() == mach.Unknown && r.atJoin && !r.deferred {
			a.assign(p, a.chooseRegister(p, 0))
		}
	}
	block.entryRegs = a.saveAssignments()
	for _, p := range entry {
		if r := &a.ranges[p]; !r.deferred && a.valueOf(p).defBlock == b {
			a.spillIfAtDef(a.owners[p])
		}
	}
}

func (a *Allocator) move(to, from mach.Loc, v mach.VReg) {
	a.f.Moves = append(a.f.Moves, mach.Move{To: to, From: from, Type: a.f.VRegs[v].Type})
}

func (a *Allocator) spillIfAtDef(v mach.VReg) {
	if x := &a.values[v]; x.spillAtDef && x.spillLoc.Kind() == mach.InLocal {
		a.move(x.spillLoc, a.locate(v), v)
	}
}

func (a *Allocator) closeMoves(in *mach.Inst) {
	in.Moves = mach.Range{Start: a.moveBase, End: int32(len(a.f.Moves))}
	a.moveBase = in.Moves.End
}

// emitEvictions stores what instruction i evicts, and frees the registers that it does not read.
func (a *Allocator) emitEvictions(i int32, uses []use) {
	for ; len(a.pending) > 0 && a.pending[0].inst == i; a.pending = a.pending[1:] {
		p := a.pending[0].id
		if r := &a.ranges[p]; a.isAssigned(p) && !a.isClean(p) {
			a.move(a.valueOf(p).spillLoc, r.loc, a.owners[p])
		}
		if !slices.ContainsFunc(uses, func(u use) bool { return u.id == p }) {
			a.unassign(p)
		}
	}
}

func (a *Allocator) releaseAll(uses []use, when release) {
	for j := range uses {
		if uses[j].release == when {
			a.unassign(uses[j].id)
		}
	}
}

func (a *Allocator) colourPlain(i int32, in *mach.Inst) {
	operands, uses := a.operandsOf(in)
	a.emitEvictions(i, uses)
	for j, o := range operands {
		p := uses[j].id
		if p == 0 || o.Role == mach.Def || a.isAssigned(p) || o.Role.AllowsMemory() && a.ranges[p].deferred {
			continue
		}
		a.assign(p, a.chooseRegister(p, 0))
		if o.Role != mach.Temp {
			a.move(a.ranges[p].loc, a.values[o.VReg].spillLoc, o.VReg)
		}
	}
	for j := range operands {
		if o := &operands[j]; o.VReg != 0 && o.Role != mach.Def {
			o.Loc = a.locate(o.VReg)
		}
	}
	a.closeMoves(in)
	a.releaseAll(uses, beforeResults)
	for j := range operands {
		if o, p := &operands[j], uses[j].id; o.Role == mach.Def && p != 0 {
			a.assign(p, a.chooseRegister(p, 0))
			o.Loc = a.ranges[p].loc
			a.spillIfAtDef(o.VReg)
		}
	}
	a.releaseAll(uses, afterResults)
}

// colourConstrained fills the fixed inputs and clears the clobbered registers with one parallel move.
func (a *Allocator) colourConstrained(i int32, in *mach.Inst) {
	operands, uses := a.operandsOf(in)
	a.emitEvictions(i, uses)
	for _, o := range operands {
		if o.Role == mach.UseFixed && o.VReg != 0 {
			a.mover.add(o.Loc, a.locate(o.VReg), o.VReg)
		}
	}
	a.releaseAll(uses, beforeResults)
	for r := range (a.occupied & in.Clobbers).All {
		p := a.occupant[r]
		a.unassign(p)
		a.assign(p, a.chooseRegister(p, in.Clobbers))
		a.mover.add(a.ranges[p].loc, r.Loc(), a.owners[p])
	}
	for j := range operands {
		o, p := &operands[j], uses[j].id
		if o.VReg == 0 || unfixedRoles>>o.Role&1 == 0 {
			continue
		}
		if p != 0 && !a.isAssigned(p) {
			a.assign(p, a.chooseRegister(p, in.Clobbers))
			a.mover.add(a.ranges[p].loc, a.values[o.VReg].spillLoc, o.VReg)
		}
		o.Loc = a.locate(o.VReg)
	}
	a.mover.flush(a.occupied)
	a.closeMoves(in)
	a.releaseAll(uses, afterResults)
	for j, o := range operands {
		switch {
		case o.Role != mach.DefFixed || o.VReg == 0:
		case o.Loc.IsReg():
			a.assign(uses[j].id, o.Loc.Reg())
			a.spillIfAtDef(o.VReg)
		case o.Loc.Kind() == mach.InOutgoing:
			a.move(a.values[o.VReg].spillLoc, o.Loc, o.VReg)
		}
	}
	a.releaseAll(uses, afterResults)
}

// chooseRegister returns the best free register for p outside the excluded ones. It
// scores each as OCaml does: up for the hints of p's bundle and the registers
// of its partners, and down for those that its uncoloured neighbours prefer.
func (a *Allocator) chooseRegister(p rangeID, excluded mach.RegSet) mach.Reg {
	r, regs := &a.ranges[p], a.f.Registers
	free := regs.Allocatable & r.class.Regs() &^ (a.occupied | excluded)
	bundle := &a.bundles[r.bundle]
	var scored mach.RegSet
	add := func(set mach.RegSet, weight int64) {
		for set &= free; set != 0; set &= set - 1 {
			reg := set.First()
			if !scored.Has(reg) {
				a.scores[reg] = 0
				scored |= 1 << reg
			}
			a.scores[reg] += weight
		}
	}
	for i := a.ranges[r.bundle].hints; i != 0; i = a.hints[i].next {
		add(a.hints[i].regs, a.hints[i].weight)
	}
	copies := int64(0)
	for i := r.affinities; i != 0; i = a.affinities[i].next {
		w := &a.affinities[i]
		copies = max(copies, w.weight)
		if loc := a.ranges[w.partner].loc; loc.IsReg() {
			add(1<<loc.Reg(), w.weight)
		}
	}
	if bundle.colouredWeight != 0 {
		add(1<<bundle.preferred.Reg(), min(bundle.colouredWeight, max(copies, a.weight)))
	}
	if r.loc.Kind() == mach.Unknown { // which bounds the work for a range that is moved many times
		for _, q := range a.neighboursOf(p) {
			if other := &a.ranges[q]; other.loc.Kind() == mach.Unknown {
				if h := &a.bundles[other.bundle]; h.preferred.IsReg() {
					add(1<<h.preferred.Reg(), -h.preferredWeight/2-1)
				}
			}
		}
	}
	best := a.bestScored(free, scored)
	if a.weight > bundle.colouredWeight && excluded == 0 {
		bundle.preferred = best.Loc()
		bundle.preferredWeight = max(bundle.preferredWeight, copies)
		bundle.colouredWeight = a.weight
	}
	return best
}

// bestScored picks among the free registers, of which only the scored ones have
// an entry in a.scores. A callee-saved register costs something the first time,
// and loses ties, so that it stays free for a value that crosses a call.
func (a *Allocator) bestScored(free, scored mach.RegSet) mach.Reg {
	calleeSaved := a.f.Registers.CalleeSaved
	if plain := free &^ scored &^ calleeSaved; plain != 0 {
		free = scored | 1<<plain.First()
	}
	best, bestScore := mach.Reg(0), int64(-1<<63)
	for ; free != 0; free &= free - 1 {
		r, score := free.First(), int64(0)
		if scored.Has(r) {
			score = 2 * a.scores[r]
		}
		if calleeSaved.Has(r) {
			score--
			if !a.touched.Has(r) {
				score -= min(a.weight, mach.EntryFrequency)
			}
		}
		if score > bestScore {
			best, bestScore = r, score
		}
	}
	return best
}
