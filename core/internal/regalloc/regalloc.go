// Package regalloc is the register allocator, for every target and level.
//
// It works in six steps, each in a file of its own:
//
//  1. Liveness finds, for each block, the live values and how far off their next uses are.
//  2. Spilling walks the blocks and evicts the value needed last whenever
//     pressure exceeds the registers (Braun and Hack). This cuts each value into
//     pieces, one for each stay in a register. A piece is a [reg].
//  3. Costing leaves in memory the pieces that cost more than they save, and
//     stores each value at its definition or at its evictions, whichever is rarer.
//  4. Grouping builds the interference graph, which is linear in size now that
//     at most K pieces are live at once, and unites pieces that prefer each
//     other and do not interfere.
//  5. Slots are shared among the spilled values whose lives do not overlap.
//  6. Colouring walks the blocks in dominance order and gives each piece the
//     free register with the best score. One is always free. Fixed registers,
//     clobbers and disagreements along an edge are repaired with parallel moves.
//
// [Checker] proves a result without trusting any of this.
package regalloc

import (
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
)

// Allocator holds the scratch space of one worker.
type Allocator struct {
	// Quick leaves out the interference graph, and so the groups, to save time.
	Quick bool

	f      *mach.Func
	values []value // by virtual register
	blocks []block
	regs   []reg       // by piece
	owners []mach.VReg // by piece: its value, apart from regs because it is searched so often
	uses   []use       // by operand

	liveness
	spilling
	costing
	grouping
	slotting
	colouring
	mover mover
}

// value is what holds for a virtual register throughout its life.
type value struct {
	home       mach.Loc // where it is when in no register
	defBlock   int32
	paramIndex int32
	class      mach.Class

	needsHome   bool
	storedAtDef bool // rather than where it is evicted
	// spill means that it lives in memory from one block to the next, and that liveness does not follow it.
	spill bool

	// These change as the blocks are walked.
	piece   piece // its piece, while it has one
	nextUse distance
	seenIn  int32 // the stamp for which nextUse holds
}

// piece names a reg. Zero is none.
type piece int32

// reg is one stay of a value in a register. The record follows OCaml's Reg.
type reg struct {
	class mach.Class
	loc   mach.Loc // its latest register, or Unknown before colouring

	interf    int32 // its neighbours start here in grouping.neighbours
	degree    int32 // and number this many
	prefer    int32 // list of weighted wishes to share a register with another piece
	wishes    int32 // list of weighted wishes for or against particular registers
	spillCost int64 // frequency of its reads, which would each need a load without it

	loadCost  int64 // frequency of the edges that must load it from its home
	storeCost int64 // frequency of the places where it leaves for its home
	clean     bool  // the home holds the value too
	atJoin    bool  // born at the start of a join
	// lazy means that it was not worth loading at its join, and is loaded where it is read.
	lazy      bool
	joinDepth uint8 // loops around that join, modulo 256

	group, nextInGroup piece
	livesWith          mach.Range // of spilling.company: the pieces that were live at its birth
}

// use is the spiller's decision about one operand.
type use struct {
	piece   piece // zero if the operand is in memory
	next    distance
	release release
}

// release says when an operand's register becomes free.
type release uint8

const (
	keep release = iota
	beforeResults
	afterResults
)

type block struct {
	// isEdge marks a block that only jumps from a branch to a join. It shares its
	// predecessor's pieces, and lists only its arguments as live.
	isEdge    bool
	liveIn    mach.Range // of liveness.liveIns
	length    distance
	primary   int32      // the earlier predecessor whose registers it starts from
	entry     mach.Range // of spilling.resident
	exit      mach.Range // of spilling.resident
	entryRegs mach.Range // of colouring.saved, for a join
	exitRegs  mach.Range // of colouring.saved
}

// Allocate gives every operand of f a location, and adds the moves that this takes.
func (a *Allocator) Allocate(f *mach.Func) {
	a.f = f
	a.blocks = scratch.Zeroed(a.blocks, len(f.Blocks))
	a.uses = scratch.Zeroed(a.uses, len(f.Operands))
	a.regs = append(scratch.Emptied(a.regs, 2*len(f.VRegs)), reg{})
	a.owners = append(scratch.Emptied(a.owners, 2*len(f.VRegs)), 0)
	a.values = scratch.Sized(a.values, len(f.VRegs))
	for v, info := range f.VRegs {
		a.values[v] = value{home: info.Home, defBlock: info.Scope, class: mach.ClassOf(info.Type)}
	}
	for b := range int32(len(f.Blocks)) {
		if block := &f.Blocks[b]; block.Insts.Len() == 1 && f.Last(b).Op == mach.Jump && !block.IsJoin() && f.Blocks[f.Succs(b)[0]].IsJoin() {
			a.blocks[b].isEdge, a.blocks[b].primary = true, f.Preds(b)[0]
		}
	}
	a.findLiveness()
	a.spillToFit()
	a.groupPieces()
	a.assignSlots()
	a.colour()
}

func (a *Allocator) frequency(b int32) int64 { return int64(a.f.Blocks[b].Frequency) }

// isClean reports whether the home of p's value is up to date wherever p is live.
func (a *Allocator) isClean(p piece) bool {
	return a.regs[p].clean || a.values[a.owners[p]].storedAtDef
}
