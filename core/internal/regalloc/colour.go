package regalloc

// Colouring replays the spiller's walk with real registers. A piece gets its
// register where it is born, from those free there, so the result is right
// whatever the scores say. A piece keeps that register unless an instruction
// clobbers it; then it moves, and the edges into later joins make up the difference.

import (
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
)

type colouring struct {
	occupant [64]piece
	occupied mach.RegSet
	touched  mach.RegSet // registers used so far: saving one of these costs nothing more
	saved    []seat
	current  mach.Range // of saved: the state last saved or restored
	pending  []eviction
	moveBase int32 // where the moves for the next instruction start
	scores   [64]int64
}

// seat is a piece in a register.
type seat struct {
	piece piece
	reg   mach.Reg
}

func (a *Allocator) colour() {
	f := a.f
	a.occupied, a.touched, a.saved, a.pending = 0, 0, scratch.Emptied(a.saved, len(a.resident)), a.evictions
	a.mover.reset(a)
	for v := range a.values {
		a.values[v].piece = 0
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
		a.blocks[b].exitRegs = a.saveSeats()
	}
	for b := range int32(len(f.Blocks)) {
		if f.Last(b).Op == mach.Jump && f.Blocks[f.Succs(b)[0]].IsJoin() {
			f.Deadline.Step()
			a.resolveEdge(b, f.Succs(b)[0])
		}
	}
}

// seatAt puts p in the free register r.
func (a *Allocator) seatAt(p piece, r mach.Reg) {
	a.occupant[r], a.regs[p].loc = p, r.Loc()
	a.occupied |= 1 << r
	a.touched |= 1 << r
	a.values[a.owners[p]].piece = p
}

func (a *Allocator) isSeated(p piece) bool { return p != 0 && a.values[a.owners[p]].piece == p }

func (a *Allocator) unseat(p piece) {
	if a.isSeated(p) {
		a.occupied &^= 1 << a.regs[p].loc.Reg()
		a.values[a.owners[p]].piece = 0
	}
}

// locate returns where v is now.
func (a *Allocator) locate(v mach.VReg) mach.Loc {
	if x := &a.values[v]; x.piece == 0 {
		return x.home
	}
	return a.regs[a.values[v].piece].loc
}

func (a *Allocator) saveSeats() mach.Range {
	start := int32(len(a.saved))
	for r := range a.occupied.All {
		a.saved = append(a.saved, seat{a.occupant[r], r})
	}
	a.current = mach.Range{Start: start, End: int32(len(a.saved))}
	return a.current
}

// restoreSeats returns to a saved state, from one that has just been saved or restored.
func (a *Allocator) restoreSeats(saved mach.Range) {
	if saved == a.current {
		return
	}
	for r := range a.occupied.All {
		a.values[a.owners[a.occupant[r]]].piece = 0
	}
	a.occupied, a.current = 0, saved
	for _, s := range a.saved[saved.Start:saved.End] {
		a.seatAt(s.piece, s.reg)
	}
}

func (a *Allocator) startBlock(b int32) {
	if b == 0 {
		return
	}
	block := &a.blocks[b]
	a.restoreSeats(a.blocks[block.primary].exitRegs)
	entry := a.piecesIn(block.entry)
	var kept mach.RegSet
	for _, p := range entry {
		if a.isSeated(p) {
			kept |= 1 << a.regs[p].loc.Reg()
		}
	}
	for r := range (a.occupied &^ kept).All {
		a.unseat(a.occupant[r])
	}
	if !a.f.Blocks[b].IsJoin() {
		return
	}
	for _, p := range entry {
		if r := &a.regs[p]; r.loc.Kind() == mach.Unknown && r.atJoin && !r.lazy {
			a.seatAt(p, a.choose(p, 0))
		}
	}
	block.entryRegs = a.saveSeats()
	for _, p := range entry {
		if r := &a.regs[p]; !r.lazy && a.values[a.owners[p]].defBlock == b {
			a.storeIfAtDef(a.owners[p])
		}
	}
}

func (a *Allocator) move(to, from mach.Loc, v mach.VReg) {
	a.f.Moves = append(a.f.Moves, mach.Move{To: to, From: from, Type: a.f.VRegs[v].Type})
}

func (a *Allocator) storeIfAtDef(v mach.VReg) {
	if x := &a.values[v]; x.storedAtDef && x.home.Kind() == mach.InLocal {
		a.move(x.home, a.locate(v), v)
	}
}

func (a *Allocator) closeMoves(in *mach.Inst) {
	in.Moves = mach.Range{Start: a.moveBase, End: int32(len(a.f.Moves))}
	a.moveBase = in.Moves.End
}

// carryOutEvictions stores what instruction i evicts, and frees the registers that it does not read.
func (a *Allocator) carryOutEvictions(i int32, uses []use) {
	for ; len(a.pending) > 0 && a.pending[0].inst == i; a.pending = a.pending[1:] {
		p := a.pending[0].piece
		if r := &a.regs[p]; a.isSeated(p) && !a.isClean(p) {
			a.move(a.values[a.owners[p]].home, r.loc, a.owners[p])
		}
		isRead := false
		for j := range uses {
			isRead = isRead || uses[j].piece == p
		}
		if !isRead {
			a.unseat(p)
		}
	}
}

func (a *Allocator) releaseAll(uses []use, when release) {
	for j := range uses {
		if uses[j].release == when {
			a.unseat(uses[j].piece)
		}
	}
}

func (a *Allocator) colourPlain(i int32, in *mach.Inst) {
	operands, uses := a.operandsOf(in)
	a.carryOutEvictions(i, uses)
	for j, o := range operands {
		p := uses[j].piece
		if p == 0 || o.Role == mach.Def || a.isSeated(p) || o.Role.AllowsMemory() && a.regs[p].lazy {
			continue
		}
		a.seatAt(p, a.choose(p, 0))
		if o.Role != mach.Temp {
			a.move(a.regs[p].loc, a.values[o.VReg].home, o.VReg)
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
		if o, p := &operands[j], uses[j].piece; o.Role == mach.Def && p != 0 {
			a.seatAt(p, a.choose(p, 0))
			o.Loc = a.regs[p].loc
			a.storeIfAtDef(o.VReg)
		}
	}
	a.releaseAll(uses, afterResults)
}

// colourConstrained fills the fixed inputs and clears the clobbered registers with one parallel move.
func (a *Allocator) colourConstrained(i int32, in *mach.Inst) {
	operands, uses := a.operandsOf(in)
	a.carryOutEvictions(i, uses)
	for _, o := range operands {
		if o.Role == mach.UseFixed && o.VReg != 0 {
			a.mover.add(o.Loc, a.locate(o.VReg), o.VReg)
		}
	}
	a.releaseAll(uses, beforeResults)
	for r := range (a.occupied & in.Clobbers).All {
		p := a.occupant[r]
		a.unseat(p)
		a.seatAt(p, a.choose(p, in.Clobbers))
		a.mover.add(a.regs[p].loc, r.Loc(), a.owners[p])
	}
	for j := range operands {
		o, p := &operands[j], uses[j].piece
		if o.VReg == 0 || floatingRoles>>o.Role&1 == 0 {
			continue
		}
		if p != 0 && !a.isSeated(p) {
			a.seatAt(p, a.choose(p, in.Clobbers))
			a.mover.add(a.regs[p].loc, a.values[o.VReg].home, o.VReg)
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
			a.seatAt(uses[j].piece, o.Loc.Reg())
			a.storeIfAtDef(o.VReg)
		case o.Loc.Kind() == mach.InOutgoing:
			a.move(a.values[o.VReg].home, o.Loc, o.VReg)
		}
	}
	a.releaseAll(uses, afterResults)
}

// choose returns the best free register for p outside the excluded ones. It
// scores each as OCaml does: up for the wishes of p's group and the registers
// of its partners, and down for those that its uncoloured neighbours want.
func (a *Allocator) choose(p piece, excluded mach.RegSet) mach.Reg {
	r, regs := &a.regs[p], a.f.Registers
	free := regs.Allocatable & r.class.Regs() &^ (a.occupied | excluded)
	g := &a.groups[r.group]
	var scored mach.RegSet
	add := func(set mach.RegSet, weight int64) {
		for set &= free; set != 0; set &= set - 1 {
			reg := set.First()
			if !scored.Has(reg) {
				a.scores[reg], scored = 0, scored|1<<reg
			}
			a.scores[reg] += weight
		}
	}
	for i := a.regs[r.group].wishes; i != 0; i = a.wishList[i].next {
		add(a.wishList[i].regs, a.wishList[i].weight)
	}
	copies := int64(0)
	for i := r.prefer; i != 0; i = a.preferences[i].next {
		w := &a.preferences[i]
		copies = max(copies, w.weight)
		if loc := a.regs[w.partner].loc; loc.IsReg() {
			add(1<<loc.Reg(), w.weight)
		}
	}
	if g.colouredWith != 0 {
		add(1<<g.want.Reg(), min(g.colouredWith, max(copies, a.weight)))
	}
	if r.loc.Kind() == mach.Unknown { // which bounds the work for a piece that is placed many times
		for _, q := range a.neighboursOf(p) {
			if other := &a.regs[q]; other.loc.Kind() == mach.Unknown {
				if h := &a.groups[other.group]; h.want.IsReg() {
					add(1<<h.want.Reg(), -h.wantWeight/2-1)
				}
			}
		}
	}
	best := a.bestScored(free, scored)
	if a.weight > g.colouredWith && excluded == 0 {
		g.want, g.wantWeight, g.colouredWith = best.Loc(), max(g.wantWeight, copies), a.weight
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
			if score--; !a.touched.Has(r) {
				score -= min(a.weight, mach.EntryFrequency)
			}
		}
		if score > bestScore {
			best, bestScore = r, score
		}
	}
	return best
}

// resolveEdge moves values from where a block leaves them to where a join expects them.
func (a *Allocator) resolveEdge(from, join int32) {
	f := a.f
	a.restoreSeats(a.blocks[from].exitRegs)
	entry := a.saved[a.blocks[join].entryRegs.Start:a.blocks[join].entryRegs.End]
	seatOf := func(v mach.VReg) (seat, bool) {
		for _, s := range entry {
			if a.owners[s.piece] == v {
				return s, true
			}
		}
		return seat{}, false
	}
	var taken, settled mach.RegSet
	for _, s := range entry {
		taken |= 1 << s.reg
		switch v := a.owners[s.piece]; {
		case a.isParam(v, join):
		case a.occupied.Has(s.reg) && a.occupant[s.reg] == s.piece:
			settled |= 1 << s.reg
		default:
			a.mover.add(s.reg.Loc(), a.locate(v), v)
		}
	}
	for r := range (a.occupied &^ settled).All {
		if p := a.occupant[r]; !a.isClean(p) {
			v := a.owners[p]
			if s, ok := seatOf(v); (!ok || a.regs[s.piece].clean) && a.isLiveInto(join, v) {
				a.mover.add(a.values[v].home, r.Loc(), v)
			}
		}
	}
	params := f.Params(join)
	for i, arg := range f.OperandsOf(f.Last(from)) {
		param, source := &params[i], &a.values[arg.VReg]
		if s, ok := seatOf(param.VReg); ok {
			param.Loc = s.reg.Loc()
		} else if param.Loc = a.values[param.VReg].home; param.Loc.Kind() == mach.Unknown {
			continue // nothing reads it
		}
		if param.Loc != source.home || source.piece != 0 && !a.isClean(source.piece) {
			a.mover.add(param.Loc, a.locate(arg.VReg), param.VReg)
		}
	}
	start := int32(len(f.Moves))
	a.mover.flush(taken)
	f.Blocks[from].Exit = mach.Range{Start: start, End: int32(len(f.Moves))}
}
