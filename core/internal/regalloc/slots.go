package regalloc

// Each value that is ever out of a register gets a stack slot for its whole
// life. A block parameter shares one with its arguments wherever their lives do
// not overlap, which removes the copies between them. Slots are then reused
// from one such family to the next in a linear scan.

import (
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
)

type slotting struct {
	families []family
	familyOf []int32 // by value; zero if it needs no slot
	order    []int32
	ends     []int32
	merged   []mach.Range
	free     [2][]mach.Loc // slots of 8 and of 16 bytes
}

// family is a set of values that share a slot. Instruction i reads at position 2i and writes at 2i+1.
// Edge blocks are left out: what is live in one is live at the end of its predecessor.
type family struct {
	parent int32
	size   int
	life   []mach.Range // latest first, and disjoint
	open   int32        // while a block is scanned: the end of the current range, or 0
	slot   mach.Loc
}

func (a *Allocator) assignSlots() {
	a.familyOf = scratch.Zeroed(a.familyOf, len(a.values))
	a.families = scratch.Sized(a.families, 1)
	for v := range a.values {
		if x := &a.values[v]; x.needsHome && x.home.Kind() == mach.Unknown {
			n := len(a.families)
			a.families = slices.Grow(a.families, 1)[:n+1]
			life := a.families[n].life[:0]
			if x.spill || a.f.Resumes {
				life = append(life, mach.Range{End: 2 * int32(len(a.f.Insts))})
			}
			a.families[n] = family{parent: int32(n), size: mach.SlotSize(a.f.VRegs[v].Type), life: life}
			a.familyOf[v] = int32(n)
		}
	}
	if len(a.families) == 1 {
		return
	}
	for b := int32(len(a.blocks)) - 1; b >= 0 && !a.f.Resumes; b-- {
		if !a.blocks[b].isEdge {
			a.traceLives(b)
		}
	}
	a.joinFamilies()
	a.shareSlots()
	for v, n := range a.familyOf {
		if n != 0 {
			a.values[v].home = a.families[a.rootFamily(n)].slot
		}
	}
}

func (a *Allocator) traceLives(b int32) {
	f := a.f
	insts := f.Blocks[b].Insts
	f.Deadline.Steps(insts.Len() + len(a.liveInto(b)))
	tracked := func(v mach.VReg) *family {
		if n := a.familyOf[v]; n != 0 && !a.values[v].spill {
			return &a.families[n]
		}
		return nil
	}
	read := func(v mach.VReg, end int32) {
		if x := tracked(v); x != nil && x.open == 0 {
			x.open = end
		}
	}
	begin := func(v mach.VReg, start int32) {
		x := tracked(v)
		if x == nil {
			return
		}
		end := max(x.open, start+1)
		if last := len(x.life) - 1; last >= 0 && x.life[last].Start == end {
			x.life[last].Start = start
		} else {
			x.life = append(x.life, mach.Range{Start: start, End: end})
		}
		x.open = 0
	}
	for _, s := range f.Succs(b) {
		for _, l := range a.liveInto(s) {
			read(l.vreg, 2*insts.End)
		}
		if a.blocks[s].isEdge {
			for _, l := range a.liveInto(f.Succs(s)[0]) {
				read(l.vreg, 2*insts.End)
			}
		}
	}
	for i := insts.End - 1; i >= insts.Start; i-- {
		for _, o := range f.OperandsOf(&f.Insts[i]) {
			if o.Role.Reads() {
				read(o.VReg, 2*i+1)
			} else {
				begin(o.VReg, 2*i+1)
			}
		}
	}
	for _, p := range f.Params(b) {
		begin(p.VReg, 2*insts.Start)
	}
	for _, l := range a.liveInto(b) {
		begin(l.vreg, 2*insts.Start)
	}
}

func (a *Allocator) rootFamily(n int32) int32 {
	for a.families[n].parent != n {
		x := &a.families[n]
		x.parent = a.families[x.parent].parent
		n = x.parent
	}
	return n
}

// rangesPerInst bounds the work of comparing lives.
const rangesPerInst = 64

func (a *Allocator) joinFamilies() {
	f := a.f
	budget := rangesPerInst * len(f.Insts)
	for b := range int32(len(f.Blocks)) {
		if f.Last(b).Op != mach.Jump {
			continue
		}
		params := f.Params(f.Succs(b)[0])
		for i, arg := range f.OperandsOf(f.Last(b)) {
			m, n := a.familyOf[arg.VReg], a.familyOf[params[i].VReg]
			if m == 0 || n == 0 || budget < 0 {
				continue
			}
			m, n = a.rootFamily(m), a.rootFamily(n)
			if x, y := &a.families[m], &a.families[n]; m != n && x.size == y.size {
				budget -= len(x.life) + len(y.life)
				if a.mergeLives(x.life, y.life) {
					x.parent, y.life = n, append(y.life[:0], a.merged...)
				}
			}
		}
	}
}

// mergeLives puts the union of two lives in a.merged, unless they overlap.
func (a *Allocator) mergeLives(x, y []mach.Range) bool {
	a.merged = a.merged[:0]
	for len(x)+len(y) > 0 {
		if len(x) == 0 || len(y) > 0 && y[0].End > x[0].End {
			x, y = y, x
		}
		switch last := len(a.merged) - 1; {
		case last < 0 || x[0].End < a.merged[last].Start:
			a.merged = append(a.merged, x[0])
		case x[0].End == a.merged[last].Start:
			a.merged[last].Start = x[0].Start
		default:
			return false
		}
		x = x[1:]
	}
	return true
}

func (a *Allocator) shareSlots() {
	a.order = a.order[:0]
	for n := int32(1); int(n) < len(a.families); n++ {
		if a.families[n].parent == n {
			a.order = append(a.order, n)
		}
	}
	start := func(n int32) int32 { life := a.families[n].life; return life[len(life)-1].Start }
	end := func(n int32) int32 { return a.families[n].life[0].End }
	a.ends = append(a.ends[:0], a.order...)
	slices.SortStableFunc(a.order, func(m, n int32) int { return int(start(m) - start(n)) })
	slices.SortStableFunc(a.ends, func(m, n int32) int { return int(end(m) - end(n)) })
	a.free[0], a.free[1] = a.free[0][:0], a.free[1][:0]
	ends := a.ends
	for _, n := range a.order {
		for ; end(ends[0]) <= start(n); ends = ends[1:] {
			x := &a.families[ends[0]]
			a.free[x.size/16] = append(a.free[x.size/16], x.slot)
		}
		x := &a.families[n]
		if free := &a.free[x.size/16]; len(*free) > 0 {
			x.slot = scratch.Pop(free)
		} else {
			x.slot = a.newSlot(x.size)
		}
	}
}

func (a *Allocator) newSlot(size int) mach.Loc {
	offset := mach.AlignUp(a.f.LocalSize, size)
	a.f.LocalSize = offset + size
	return mach.At(mach.InLocal, offset)
}
