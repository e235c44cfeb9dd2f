package regalloc

// What is active at a join is chosen before the blocks after it have been seen.
// Once all have been, a range that starts at a join and costs more than it saves
// is deferred: its value stays in memory until something reads it. So a value that
// a loop evicts before using it causes no spill or reload at the loop's edges.
//
// Ranges that pass a variable from join to join, as in an interpreter's main loop,
// each seem to save a spill and a reload, which are free if all of them stay in
// memory. So such a phi web is judged as a whole, and then its ranges one by one.
//
// Last, each value is spilled either once at its definition or at each eviction,
// whichever runs less often.

import "github.com/sinter/sinter/internal/base/scratch"

type costing struct {
	webs        []web   // by rangeID
	storeTotals []int64 // by value
}

// web is a node of a union-find forest. A set holds ranges, starting at joins of one
// loop depth, that edges copy into one another.
type web struct {
	parent rangeID
	profit int64 // of keeping it in registers
}

func (a *Allocator) settleCosts() {
	if !a.Quick {
		a.deferUnprofitableWebs()
	}
	for p := rangeID(len(a.ranges)) - 1; p > 0; p-- {
		if r := &a.ranges[p]; r.atJoin && !r.deferred && a.profitOf(p, false) < 0 {
			a.deferReload(p)
		}
	}
	a.placeSpills()
}

func (a *Allocator) deferReload(p rangeID) {
	a.ranges[p].deferred = true
	a.ranges[p].clean = true
	a.valueOf(p).spilled = true
}

// profitOf returns how many loads and stores p saves by being in a register at its join.
func (a *Allocator) profitOf(p rangeID, withWeb bool) int64 {
	r := &a.ranges[p]
	profit := r.useWeight - r.reloadCost
	if !r.clean {
		profit -= r.storeCost
	}
	for i := r.affinities; i != 0; i = a.affinities[i].next {
		w := &a.affinities[i]
		other := &a.ranges[w.partner]
		if !w.onEdge || other.deferred || withWeb && a.inOneWeb(p, w.partner) {
			continue
		}
		// A copy out would become a load, and a copy in a store, unless the spill slot is up to date.
		if w.partnerIsLater || !other.clean || a.owners[w.partner] != a.owners[p] && !withWeb {
			profit += w.weight
		}
	}
	return profit
}

func (a *Allocator) inOneWeb(p, q rangeID) bool {
	return a.ranges[p].atJoin && a.ranges[q].atJoin && a.ranges[p].joinDepth == a.ranges[q].joinDepth
}

func (a *Allocator) rootWeb(p rangeID) rangeID {
	for a.webs[p].parent != 0 {
		if next := a.webs[a.webs[p].parent].parent; next != 0 {
			a.webs[p].parent = next
		}
		p = a.webs[p].parent
	}
	return p
}

func (a *Allocator) deferUnprofitableWebs() {
	a.webs = scratch.Zeroed(a.webs, len(a.ranges))
	for i := 2; i < len(a.affinities); i += 2 {
		p, q := a.affinities[i].partner, a.affinities[i+1].partner
		if !a.affinities[i].onEdge || !a.inOneWeb(p, q) {
			continue
		}
		if from, to := a.rootWeb(p), a.rootWeb(q); from != to {
			a.webs[from].parent = to
		}
	}
	for p := range rangeID(len(a.ranges)) {
		if a.ranges[p].atJoin {
			a.webs[a.rootWeb(p)].profit += a.profitOf(p, true)
		}
	}
	for p := range rangeID(len(a.ranges)) {
		if a.ranges[p].atJoin && a.webs[a.rootWeb(p)].profit < 0 {
			a.deferReload(p)
		}
	}
}

func (a *Allocator) placeSpills() {
	a.storeTotals = scratch.Zeroed(a.storeTotals, len(a.values))
	for p, v := range a.owners {
		r := &a.ranges[p]
		if r.clean || !a.values[v].spilled {
			continue
		}
		a.storeTotals[v] += r.storeCost
		for i := r.affinities; i != 0; i = a.affinities[i].next {
			if w := &a.affinities[i]; w.partnerIsLater && a.ranges[w.partner].deferred && a.owners[w.partner] == v {
				a.storeTotals[v] += w.weight
			}
		}
	}
	for v, total := range a.storeTotals {
		if x := &a.values[v]; x.spilled && total >= a.frequency(x.defBlock) {
			x.spillAtDef = true
		}
	}
}
