package regalloc

// Coalescing decides which live ranges should share a register. Two ranges interfere
// if one is live where the other starts. Affinities are taken heaviest first, and
// each merges two bundles unless some of their members interfere. A bundle pools
// its members' hints. Colouring takes all this only as a bias, so a missed
// interference costs a move and nothing worse.

import (
	"math/bits"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
)

type coalescing struct {
	affinities []affinity // each is followed by its mirror image
	hints      []hint
	neighbours []rangeID
	bundles    []bundle // by the rangeID of the leader
	byWeight   []int32
}

// affinity is what a range saves by having the register of a copy-related range, its partner.
type affinity struct {
	partner        rangeID
	next           int32
	weight         int64
	onEdge         bool // the value is copied along an edge into a join
	partnerIsLater bool // the value flows to the partner
}

// hint is a weight for being in a set of registers, which is negative for those to avoid.
type hint struct {
	regs   mach.RegSet
	weight int64
	next   int32
}

// bundle is a set of coalesced ranges, linked by nextInBundle.
type bundle struct {
	last   rangeID
	degree int32 // of all members together
	// The register that the members should take, and how much that is worth to
	// each. It is that of the strongest hint until a member is coloured.
	preferred       mach.Loc
	preferredWeight int64
	colouredWeight  int64 // frequency of the hottest place where a member was coloured
}

func (a *Allocator) resetAffinities() {
	a.affinities = append(scratch.Emptied(a.affinities, 2*len(a.values)), affinity{}, affinity{})
	a.hints = append(a.hints[:0], hint{})
}

// addAffinity records that a value flows from one range to another, at the cost of a move if their registers differ.
func (a *Allocator) addAffinity(from, to rangeID, weight int64, onEdge bool) {
	if from == 0 || to == 0 || a.ranges[from].class != a.ranges[to].class {
		return
	}
	n := int32(len(a.affinities))
	a.affinities = append(a.affinities,
		affinity{to, a.ranges[from].affinities, weight, onEdge, true},
		affinity{from, a.ranges[to].affinities, weight, onEdge, false})
	a.ranges[from].affinities, a.ranges[to].affinities = n, n+1
}

func (a *Allocator) addHint(p rangeID, regs mach.RegSet, weight int64) {
	const searched = 8 // keeps this constant-time; a repeated entry does no harm
	head := &a.ranges[p].hints
	for i, n := *head, 0; i != 0 && n < searched; i, n = a.hints[i].next, n+1 {
		if w := &a.hints[i]; w.regs == regs {
			w.weight += weight
			return
		}
	}
	a.hints = append(a.hints, hint{regs, weight, *head})
	*head = int32(len(a.hints) - 1)
}

func (a *Allocator) coalesce() {
	if !a.Quick {
		a.buildInterference()
	}
	a.bundles = scratch.Sized(a.bundles, len(a.ranges))
	for p := range a.ranges {
		a.bundles[p] = bundle{last: rangeID(p), degree: a.ranges[p].degree}
	}
	if !a.Quick {
		a.mergeAffine()
	}
	for p := range rangeID(len(a.ranges)) {
		if a.ranges[p].bundle == p {
			a.preferStrongestHint(p)
		}
	}
}

func (a *Allocator) preferStrongestHint(leader rangeID) {
	b := &a.bundles[leader]
	for i := a.ranges[leader].hints; i != 0; i = a.hints[i].next {
		if h := a.hints[i]; h.weight > b.preferredWeight {
			b.preferred, b.preferredWeight = h.regs.First().Loc(), h.weight
		}
	}
}

func (a *Allocator) mergeAffine() {
	for _, i := range a.heaviestFirst() {
		a.f.Deadline.Step()
		x, y := a.ranges[a.affinities[i].partner].bundle, a.ranges[a.affinities[i+1].partner].bundle
		if a.bundles[x].degree > a.bundles[y].degree {
			x, y = y, x
		}
		if x != y && !a.interfere(x, y) {
			a.mergeBundles(x, y)
		}
	}
}

// hasPreference reports whether it matters which register r gets.
func (r *liveRange) hasPreference() bool { return r.affinities|r.hints != 0 && !r.deferred }

// buildInterference lists for each range the interfering ranges that have a preference.
// One that has none itself needs only those that start, and so are coloured, after it.
func (a *Allocator) buildInterference() {
	ranges := a.ranges
	a.neighbours = scratch.Sized(a.neighbours, a.reserveNeighbours())
	link := func(r *liveRange, neighbour rangeID) {
		a.neighbours[r.firstNeighbour+r.degree] = neighbour
		r.degree++
	}
	for p := range ranges {
		if r := &ranges[p]; r.hasPreference() {
			for _, q := range a.liveSets[r.liveAtStart.Start:r.liveAtStart.End] {
				link(&ranges[q], rangeID(p))
				if ranges[q].hasPreference() {
					link(r, q)
				}
			}
		}
	}
}

// reserveNeighbours gives each range an empty list with room for its neighbours, and returns the total room.
func (a *Allocator) reserveNeighbours() int {
	ranges := a.ranges
	for p := range ranges {
		a.f.Deadline.Step()
		if r := &ranges[p]; r.hasPreference() {
			for _, q := range a.liveSets[r.liveAtStart.Start:r.liveAtStart.End] {
				ranges[q].degree++
				if ranges[q].hasPreference() {
					r.degree++
				}
			}
		}
	}
	total := int32(0)
	for p := range ranges {
		ranges[p].firstNeighbour = total
		total += ranges[p].degree
		ranges[p].degree = 0
	}
	return int(total)
}

func (a *Allocator) neighboursOf(p rangeID) []rangeID {
	r := &a.ranges[p]
	return a.neighbours[r.firstNeighbour : r.firstNeighbour+r.degree]
}

// heaviestFirst orders the affinities by the magnitude of their weights, with a counting sort.
func (a *Allocator) heaviestFirst() []int32 {
	var starts [66]int32
	rank := func(i int) int { return bits.LeadingZeros64(uint64(a.affinities[i].weight)) }
	for i := 2; i < len(a.affinities); i += 2 {
		starts[rank(i)+1]++
	}
	for r := 1; r < len(starts); r++ {
		starts[r] += starts[r-1]
	}
	a.byWeight = scratch.Sized(a.byWeight, len(a.affinities)/2-1)
	for i := 2; i < len(a.affinities); i += 2 {
		a.byWeight[starts[rank(i)]] = int32(i)
		starts[rank(i)]++
	}
	return a.byWeight
}

// maxBundleDegree bounds the work of one interference test.
const maxBundleDegree = 4096

// interfere reports whether a member of bundle x, the smaller, has a neighbour in bundle y.
func (a *Allocator) interfere(x, y rangeID) bool {
	if a.ranges[x].deferred || a.ranges[y].deferred || a.bundles[x].degree > maxBundleDegree {
		return true
	}
	for p := x; p != 0; p = a.ranges[p].nextInBundle {
		for _, q := range a.neighboursOf(p) {
			if a.ranges[q].bundle == y {
				return true
			}
		}
	}
	return false
}

// mergeBundles moves the members and hints of bundle x to bundle y.
func (a *Allocator) mergeBundles(x, y rangeID) {
	for p := x; p != 0; p = a.ranges[p].nextInBundle {
		a.ranges[p].bundle = y
	}
	from, to := &a.bundles[x], &a.bundles[y]
	a.ranges[to.last].nextInBundle = x
	to.last = from.last
	to.degree += from.degree + 1
	for i := a.ranges[x].hints; i != 0; i = a.hints[i].next {
		a.addHint(y, a.hints[i].regs, a.hints[i].weight)
	}
}
