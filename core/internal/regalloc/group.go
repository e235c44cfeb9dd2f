package regalloc

// Grouping decides which pieces should share a register. Two pieces interfere
// if one was live when the other was born. Preferences are taken heaviest first,
// and each unites two groups unless some of their members interfere. A group
// pools its members' wishes. Colouring treats all this as advice, so a missed
// edge costs a move and nothing worse.

import (
	"math/bits"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
)

type grouping struct {
	preferences []preference // each is followed by its mirror image
	wishList    []wish
	neighbours  []piece
	groups      []group // by leading piece
	byWeight    []int32
}

// preference is one piece's wish to have the register of another.
type preference struct {
	partner        piece
	next           int32
	weight         int64
	onEdge         bool // the value is copied along an edge into a join
	partnerIsLater bool // the value flows to the partner
}

// wish is a weight for being in a set of registers, which is negative for those to avoid.
type wish struct {
	regs   mach.RegSet
	weight int64
	next   int32
}

type group struct {
	last   piece
	degree int32 // of all members together
	// The register that the members should take, and how much that is worth to
	// each. It is the one wished for most until a member is coloured.
	want         mach.Loc
	wantWeight   int64
	colouredWith int64 // frequency of the hottest place where a member was coloured
}

func (a *Allocator) resetPreferences() {
	a.preferences = append(scratch.Emptied(a.preferences, 2*len(a.values)), preference{}, preference{})
	a.wishList = append(a.wishList[:0], wish{})
}

// prefer records that a value flows from one piece to another, at the cost of a move if their registers differ.
func (a *Allocator) prefer(from, to piece, weight int64, onEdge bool) {
	if from == 0 || to == 0 || a.regs[from].class != a.regs[to].class {
		return
	}
	n := int32(len(a.preferences))
	a.preferences = append(a.preferences,
		preference{to, a.regs[from].prefer, weight, onEdge, true},
		preference{from, a.regs[to].prefer, weight, onEdge, false})
	a.regs[from].prefer, a.regs[to].prefer = n, n+1
}

func (a *Allocator) wish(p piece, regs mach.RegSet, weight int64) {
	const searched = 8 // keeps this constant-time; a repeated entry does no harm
	head := &a.regs[p].wishes
	for i, n := *head, 0; i != 0 && n < searched; i, n = a.wishList[i].next, n+1 {
		if w := &a.wishList[i]; w.regs == regs {
			w.weight += weight
			return
		}
	}
	a.wishList = append(a.wishList, wish{regs, weight, *head})
	*head = int32(len(a.wishList) - 1)
}

func (a *Allocator) groupPieces() {
	if !a.Quick {
		a.findNeighbours()
	}
	a.groups = scratch.Sized(a.groups, len(a.regs))
	for p := range a.regs {
		a.groups[p] = group{last: piece(p), degree: a.regs[p].degree}
	}
	if !a.Quick {
		a.unitePartners()
	}
	for p := range a.regs {
		g := &a.groups[p]
		for i := a.regs[p].wishes; i != 0 && a.regs[p].group == piece(p); i = a.wishList[i].next {
			if w := a.wishList[i]; w.weight > g.wantWeight {
				g.want, g.wantWeight = w.regs.First().Loc(), w.weight
			}
		}
	}
}

func (a *Allocator) unitePartners() {
	for _, i := range a.heaviestFirst() {
		a.f.Deadline.Step()
		x, y := a.regs[a.preferences[i].partner].group, a.regs[a.preferences[i+1].partner].group
		if a.groups[x].degree > a.groups[y].degree {
			x, y = y, x
		}
		if x != y && !a.interfere(x, y) {
			a.unite(x, y)
		}
	}
}

// isChoosy reports whether p cares which register it gets.
func (r *reg) isChoosy() bool { return r.prefer|r.wishes != 0 && !r.lazy }

// findNeighbours lists for each piece the choosy pieces that interfere with it.
// One that is not choosy itself needs only those born, and so coloured, after it.
func (a *Allocator) findNeighbours() {
	regs := a.regs
	for p := range regs {
		a.f.Deadline.Step()
		if r := &regs[p]; r.isChoosy() {
			for _, q := range a.company[r.livesWith.Start:r.livesWith.End] {
				if regs[q].degree++; regs[q].isChoosy() {
					r.degree++
				}
			}
		}
	}
	total := int32(0)
	for p := range regs {
		r := &regs[p]
		r.interf, r.degree, total = total, 0, total+r.degree
	}
	a.neighbours = scratch.Sized(a.neighbours, int(total))
	for p := range regs {
		if r := &regs[p]; r.isChoosy() {
			for _, q := range a.company[r.livesWith.Start:r.livesWith.End] {
				other := &regs[q]
				a.neighbours[other.interf+other.degree] = piece(p)
				if other.degree++; other.isChoosy() {
					a.neighbours[r.interf+r.degree] = q
					r.degree++
				}
			}
		}
	}
}

func (a *Allocator) neighboursOf(p piece) []piece {
	r := &a.regs[p]
	return a.neighbours[r.interf : r.interf+r.degree]
}

// heaviestFirst orders the preferences by the magnitude of their weights.
func (a *Allocator) heaviestFirst() []int32 {
	var starts [66]int32
	rank := func(i int) int { return bits.LeadingZeros64(uint64(a.preferences[i].weight)) }
	for i := 2; i < len(a.preferences); i += 2 {
		starts[rank(i)+1]++
	}
	for r := 1; r < len(starts); r++ {
		starts[r] += starts[r-1]
	}
	a.byWeight = scratch.Sized(a.byWeight, len(a.preferences)/2-1)
	for i := 2; i < len(a.preferences); i += 2 {
		a.byWeight[starts[rank(i)]] = int32(i)
		starts[rank(i)]++
	}
	return a.byWeight
}

// maxGroupDegree bounds the work of one interference test.
const maxGroupDegree = 4096

// interfere reports whether a member of group x, the smaller, has a neighbour in group y.
func (a *Allocator) interfere(x, y piece) bool {
	if a.regs[x].lazy || a.regs[y].lazy || a.groups[x].degree > maxGroupDegree {
		return true
	}
	for p := x; p != 0; p = a.regs[p].nextInGroup {
		for _, q := range a.neighboursOf(p) {
			if a.regs[q].group == y {
				return true
			}
		}
	}
	return false
}

// unite moves the members and wishes of group x to group y.
func (a *Allocator) unite(x, y piece) {
	for p := x; p != 0; p = a.regs[p].nextInGroup {
		a.regs[p].group = y
	}
	from, to := &a.groups[x], &a.groups[y]
	a.regs[to.last].nextInGroup, to.last = x, from.last
	to.degree += from.degree + 1
	for i := a.regs[x].wishes; i != 0; i = a.wishList[i].next {
		a.wish(y, a.wishList[i].regs, a.wishList[i].weight)
	}
}
