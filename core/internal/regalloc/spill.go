package regalloc

// Spilling walks each block with the set of pieces that hold a register. An
// operand that is not among them starts a new piece, and to make room the piece
// whose next use is farthest off is evicted. Afterwards no point of the function
// has more pieces live than registers, nor more live across a call than the call
// preserves. What a block starts with is decided in joins.go.

import (
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
)

type spilling struct {
	held      [mach.NumClasses][]piece
	limit     [mach.NumClasses]int
	evictions []eviction
	company   []piece // see reg.livesWith
	resident  []piece // the sets at the ends of blocks

	weight       int64 // frequency of the current block
	callsAreRare bool
	candidates   []candidate
	presence     []int64 // by value
}

// eviction sends a piece's value home just before an instruction.
type eviction struct {
	inst  int32
	piece piece
}

const (
	// A value in memory that is needed again this soon is loaded rather than read in place.
	reloadDistance distance = 48
	// Evicting a value that needs no store is as good as evicting one this much farther off.
	cleanBonus distance = 8
)

func (a *Allocator) spillToFit() {
	f := a.f
	a.evictions, a.company, a.resident = a.evictions[:0], scratch.Emptied(a.company, 12*len(f.VRegs)), scratch.Emptied(a.resident, 16*len(f.Blocks))
	a.resetPreferences()
	for c := range mach.NumClasses {
		a.held[c] = a.held[c][:0]
		a.limit[c] = (f.Registers.Allocatable & c.Regs()).Len()
	}
	a.callsAreRare = a.callFrequency() < mach.EntryFrequency/8
	for b := range int32(len(f.Blocks)) {
		if block := &a.blocks[b]; block.isEdge {
			block.exit = a.blocks[block.primary].exit
			a.closeLoop(b)
			continue
		}
		a.weight = a.frequency(b)
		a.findNextUses(b)
		a.enterBlock(b)
		for i := f.Blocks[b].Insts.Start; i < f.Blocks[b].Insts.End; i++ {
			f.Deadline.Step()
			switch in := &f.Insts[i]; {
			case in.Traits&mach.Constrained != 0:
				a.fitConstrained(i, in)
			case in.Op != mach.Jump:
				a.fitPlain(i, in)
			}
		}
		a.blocks[b].exit = a.saveHeld()
		a.closeLoop(b)
	}
	a.settleCosts()
}

func (a *Allocator) callFrequency() int64 {
	total := int64(0)
	for b := range int32(len(a.blocks)) {
		calls := (a.blocks[b].length - distance(a.f.Blocks[b].Insts.Len())) / (callDistance - 1)
		total += int64(calls) * a.frequency(b)
	}
	return total
}

// findNextUses gives each operand of b the place of its value's next use, and
// leaves in nextUse the place of the first.
func (a *Allocator) findNextUses(b int32) {
	f := a.f
	a.loadLiveOut(b)
	at := a.blocks[b].length
	for i := f.Blocks[b].Insts.End - 1; i >= f.Blocks[b].Insts.Start; i-- {
		in := &f.Insts[i]
		at -= lengthOf(in)
		operands, uses := a.operandsOf(in)
		for j, o := range operands {
			uses[j].next = a.nextUseOf(o.VReg)
		}
		for _, o := range operands {
			if o.Role.Reads() {
				v := &a.values[o.VReg]
				v.nextUse, v.seenIn = at, a.stamp
			}
		}
	}
}

func (a *Allocator) operandsOf(in *mach.Inst) ([]mach.Operand, []use) {
	return a.f.OperandsOf(in), a.uses[in.Operands.Start:in.Operands.End]
}

// hold starts a piece for v. There must be room.
func (a *Allocator) hold(v mach.VReg, clean bool) piece {
	x := &a.values[v]
	held := &a.held[x.class]
	p := piece(len(a.regs))
	start := int32(len(a.company))
	if !a.Quick {
		a.company = append(a.company, *held...)
	}
	a.owners = append(a.owners, v)
	a.regs = append(a.regs, reg{class: x.class, clean: clean, group: p, livesWith: mach.Range{Start: start, End: int32(len(a.company))}})
	*held, x.piece = append(*held, p), p
	return p
}

// drop ends the piece of v, if it has one.
func (a *Allocator) drop(v mach.VReg) {
	x := &a.values[v]
	held := a.held[x.class]
	for i, p := range held {
		if p == x.piece {
			held[i] = held[len(held)-1]
			a.held[x.class], x.piece = held[:len(held)-1], 0
			return
		}
	}
}

// shrink evicts pieces of class c ahead of instruction i until at most n are
// left. It spares those that the instruction reads in one of the given roles.
func (a *Allocator) shrink(c mach.Class, n int, i int32, spared roleSet) {
	for len(a.held[c]) > n {
		victim, best := piece(0), distance(-1)
		for _, p := range a.held[c] {
			if score := a.evictionScore(p); score > best && !a.reads(i, p, spared) {
				victim, best = p, score
			}
		}
		a.evict(victim, i)
	}
}

func (a *Allocator) evictionScore(p piece) distance {
	r := &a.regs[p]
	v := &a.values[a.owners[p]]
	switch {
	case v.home.Kind() == mach.InConstant:
		return min(v.nextUse, far) + 4*cleanBonus
	case r.clean:
		return min(v.nextUse, far) + cleanBonus
	}
	return min(v.nextUse, far)
}

type roleSet uint16

const (
	lateRoles     roleSet = 1<<mach.UseLate | 1<<mach.UseLateAny
	floatingRoles         = lateRoles | 1<<mach.Use | 1<<mach.UseAny // inputs whose place is the allocator's choice
)

// reads reports whether instruction i reads p in one of the roles.
func (a *Allocator) reads(i int32, p piece, roles roleSet) bool {
	for _, o := range a.f.OperandsOf(&a.f.Insts[i]) {
		if o.VReg == a.owners[p] && roles>>o.Role&1 != 0 {
			return true
		}
	}
	return false
}

func (a *Allocator) evict(p piece, i int32) {
	r := &a.regs[p]
	r.storeCost += a.weight
	a.values[a.owners[p]].needsHome = true
	a.evictions = append(a.evictions, eviction{i, p})
	a.drop(a.owners[p])
	_, uses := a.operandsOf(&a.f.Insts[i])
	for j := range uses {
		if uses[j].piece == p {
			uses[j].release = beforeResults
		}
	}
}

// fitInputs finds a piece for each input that needs or deserves one, and ends
// the pieces that die before the results are written.
func (a *Allocator) fitInputs(i int32, in *mach.Inst, late roleSet) {
	operands, uses := a.operandsOf(in)
	for j, o := range operands {
		v := &a.values[o.VReg]
		switch {
		case o.VReg == 0:
		case o.Role == mach.Temp:
			a.shrink(v.class, a.limit[v.class]-1, i, floatingRoles|1<<mach.Temp)
			uses[j].piece, uses[j].release = a.hold(o.VReg, true), afterResults
		case v.piece != 0 || floatingRoles>>o.Role&1 == 0:
		case !o.Role.AllowsMemory():
			a.shrink(v.class, a.limit[v.class]-1, i, floatingRoles|1<<mach.Temp)
			a.hold(o.VReg, true)
		case uses[j].next-v.nextUse < reloadDistance && len(a.held[v.class]) < a.limit[v.class]-1:
			a.hold(o.VReg, true)
		}
	}
	for j, o := range operands {
		if o.VReg != 0 && o.Role.Reads() {
			v := &a.values[o.VReg]
			uses[j].piece, v.nextUse = v.piece, uses[j].next
			a.regs[v.piece].spillCost += a.weight
		}
	}
	for j, o := range operands {
		if u := &uses[j]; u.piece != 0 && u.next == dead && o.Role.Reads() {
			// If an earlier operand has dropped the piece, the answer is known.
			if u.release = afterResults; a.values[o.VReg].piece == 0 || !a.reads(i, u.piece, late) {
				u.release = beforeResults
				a.drop(o.VReg)
			}
		}
	}
}

func (a *Allocator) dropReleased(in *mach.Inst) {
	operands, uses := a.operandsOf(in)
	for j, o := range operands {
		if uses[j].release == afterResults && a.values[o.VReg].piece == uses[j].piece {
			a.drop(o.VReg)
		}
	}
}

func (a *Allocator) define(v mach.VReg, u *use) {
	u.piece = a.hold(v, false)
	a.values[v].nextUse, a.values[v].seenIn = u.next, a.stamp
	if u.next == dead {
		u.release = afterResults
	}
}

func (a *Allocator) fitPlain(i int32, in *mach.Inst) {
	a.fitInputs(i, in, lateRoles)
	operands, uses := a.operandsOf(in)
	for j, o := range operands {
		if o.Role == mach.Def && o.VReg != 0 {
			c := a.values[o.VReg].class
			a.shrink(c, a.limit[c]-1, i, lateRoles|1<<mach.Temp|1<<mach.Def)
			a.define(o.VReg, &uses[j])
		}
	}
	if in.Traits&mach.Reuses != 0 {
		for j := 1; j == 1 || j == 2 && in.Traits&mach.Commutes != 0; j++ {
			if uses[j].release == beforeResults {
				a.prefer(uses[j].piece, uses[0].piece, a.weight/2+1, false)
			}
		}
	}
	a.dropReleased(in)
}

func (a *Allocator) fitConstrained(i int32, in *mach.Inst) {
	a.fitInputs(i, in, floatingRoles)
	operands, uses := a.operandsOf(in)
	isCall := in.Traits&mach.Calls != 0
	safe := a.f.Registers.Allocatable &^ in.Clobbers
	for c := range mach.NumClasses {
		for j := len(a.held[c]) - 1; j >= 0 && isCall; j-- {
			// Saving a register in the prologue does not pay for a constant, or for calls that are rarely made.
			p := a.held[c][j]
			if (a.callsAreRare || a.values[a.owners[p]].home.Kind() == mach.InConstant) && !a.reads(i, p, floatingRoles) {
				a.evict(p, i)
			}
		}
		a.shrink(c, (safe & c.Regs()).Len(), i, floatingRoles)
		if in.Clobbers&c.Regs() != 0 {
			for _, p := range a.held[c] {
				a.wish(p, in.Clobbers, -2*a.weight)
			}
		}
	}
	a.dropReleased(in)
	for j, o := range operands {
		if o.Role == mach.DefFixed && o.VReg != 0 {
			if v := &a.values[o.VReg]; o.Loc.IsReg() {
				a.define(o.VReg, &uses[j])
			} else if o.Loc.Kind() == mach.InIncoming {
				v.home = o.Loc
			} else {
				v.needsHome = true
			}
		}
		if p := uses[j].piece; p != 0 && o.Loc.IsReg() && uses[j].release != keep || p != 0 && o.Role == mach.DefFixed {
			a.wish(p, mach.SetOf(o.Loc.Reg()), a.weight)
		}
	}
	a.dropReleased(in)
}
