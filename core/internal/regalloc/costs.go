package regalloc

// What a join starts with is chosen before the blocks after it have been seen.
// Once all have been, a piece born at a join that costs more than it saves
// becomes lazy: its value stays at home until something reads it. So a value
// that a loop evicts before using causes no traffic inside that loop.
//
// Pieces that hand a variable on from join to join, as in an interpreter's main
// loop, each seem to save a store and a load, which are free if all of them stay
// at home. So such a web is judged as a whole before its pieces are one by one.
//
// Last, each value is stored either once at its definition or at each eviction,
// whichever runs less often.

import "github.com/sinter/sinter/internal/base/scratch"

type costing struct {
	webs        []web   // by piece
	storeTotals []int64 // by value
}

// web is a set of pieces, born at joins of one loop depth, that edges copy into one another.
type web struct {
	parent piece
	profit int64 // of keeping it in registers
}

func (a *Allocator) settleCosts() {
	if !a.Quick {
		a.judgeWebs()
	}
	for p := piece(len(a.regs)) - 1; p > 0; p-- {
		if r := &a.regs[p]; r.atJoin && !r.lazy && a.profitOf(p, false) < 0 {
			a.makeLazy(p)
		}
	}
	a.placeStores()
}

func (a *Allocator) makeLazy(p piece) {
	a.regs[p].lazy, a.regs[p].clean, a.values[a.owners[p]].needsHome = true, true, true
}

// profitOf returns how many loads and stores p saves by being in a register at its join.
func (a *Allocator) profitOf(p piece, withWeb bool) int64 {
	r := &a.regs[p]
	profit := r.spillCost - r.loadCost
	if !r.clean {
		profit -= r.storeCost
	}
	for i := r.prefer; i != 0; i = a.preferences[i].next {
		w := &a.preferences[i]
		other := &a.regs[w.partner]
		if !w.onEdge || other.lazy || withWeb && a.inOneWeb(p, w.partner) {
			continue
		}
		// A copy out would become a load, and a copy in a store, unless the home is up to date.
		if w.partnerIsLater || !other.clean || a.owners[w.partner] != a.owners[p] && !withWeb {
			profit += w.weight
		}
	}
	return profit
}

func (a *Allocator) inOneWeb(p, q piece) bool {
	return a.regs[p].atJoin && a.regs[q].atJoin && a.regs[p].joinDepth == a.regs[q].joinDepth
}

func (a *Allocator) rootWeb(p piece) piece {
	for a.webs[p].parent != 0 {
		if next := a.webs[a.webs[p].parent].parent; next != 0 {
			a.webs[p].parent = next
		}
		p = a.webs[p].parent
	}
	return p
}

func (a *Allocator) judgeWebs() {
	a.webs = scratch.Zeroed(a.webs, len(a.regs))
	for i := 2; i < len(a.preferences); i += 2 {
		if p, q := a.preferences[i].partner, a.preferences[i+1].partner; a.preferences[i].onEdge && a.inOneWeb(p, q) {
			if p, q = a.rootWeb(p), a.rootWeb(q); p != q {
				a.webs[p].parent = q
			}
		}
	}
	for p := range piece(len(a.regs)) {
		if a.regs[p].atJoin {
			a.webs[a.rootWeb(p)].profit += a.profitOf(p, true)
		}
	}
	for p := range piece(len(a.regs)) {
		if a.regs[p].atJoin && a.webs[a.rootWeb(p)].profit < 0 {
			a.makeLazy(p)
		}
	}
}

func (a *Allocator) placeStores() {
	a.storeTotals = scratch.Zeroed(a.storeTotals, len(a.values))
	for p, v := range a.owners {
		r := &a.regs[p]
		if r.clean || !a.values[v].needsHome {
			continue
		}
		a.storeTotals[v] += r.storeCost
		for i := r.prefer; i != 0; i = a.preferences[i].next {
			if w := &a.preferences[i]; w.partnerIsLater && a.regs[w.partner].lazy && a.owners[w.partner] == v {
				a.storeTotals[v] += w.weight
			}
		}
	}
	for v, total := range a.storeTotals {
		if x := &a.values[v]; x.needsHome && total >= a.frequency(x.defBlock) {
			x.storedAtDef = true
		}
	}
}
