package rvsdg

import (
	"math/bits"
	"slices"

	"github.com/sinter/sinter/core/internal/alias"
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
)

const (
	// maxCongruent is the most variables of one theta that are compared in pairs.
	maxCongruent = 24
	// congruenceDepth is how far their next values are compared.
	congruenceDepth = 4
)

type merger struct {
	table []id // by hash; a newer node evicts an older
}

// states holds, for each alias class, the last node that may have written it, or 0.
type states [alias.NumClasses]id

func (s *states) write(written classes, n id) {
	for ; written != 0; written &= written - 1 {
		s[bits.TrailingZeros16(uint16(written))] = n
	}
}

// merge removes common nodes, redirects the users of invariant ports, and
// threads the state edges. Two readers are common only if those agree too.
func (o *optimizer) merge() {
	o.merger.table = scratch.Zeroed(o.merger.table, 4<<bits.Len(uint(o.regions[top].size)))
	o.mergeRegion(top, states{})
}

func (o *optimizer) mergeRegion(r regionID, state states) {
	o.regions[r].closed = false
	o.work -= len(o.regions[r].nodes)
	for _, n := range o.regions[r].nodes {
		x := &o.nodes[n]
		if x.kind == simple {
			if x.reads != 0 {
				x.state = state[bits.TrailingZeros16(uint16(x.reads))]
			}
			state.write(x.writes, n)
			oneStateEdge := bits.OnesCount16(uint16(x.reads)) <= 1
			if oneStateEdge && !x.Op.Has(ssa.Writes|ssa.Pinned|ssa.Terminates) {
				o.mergeSimple(n)
			}
			continue
		}
		s := o.structure(n)
		if x.kind == theta {
			state.write(o.regions[s.first].writes, n)
			if s.entries == nil {
				o.mergeVariables(n)
			}
		}
		var written classes
		for arm := s.first; arm < s.end; arm++ {
			o.mergeRegion(arm, state)
			written |= o.regions[arm].writes
		}
		state.write(written, n)
		o.mergeOutputs(n)
	}
	o.regions[r].closed = true
}

func (o *optimizer) mergeSimple(n id) {
	x, args := &o.nodes[n], o.args(n)
	hash := x.Op.Hash() + uint64(x.Aux)<<8 + uint64(x.Imm)<<16 + uint64(x.state)<<40
	for _, arg := range args {
		hash = (hash ^ uint64(arg)) * 0x9e3779b97f4a7c15
	}
	entry := &o.merger.table[hash*0x9e3779b97f4a7c15>>32&uint64(len(o.merger.table)-1)]
	if y := &o.nodes[*entry]; y.Inst == x.Inst && y.state == x.state && !o.regions[y.region].closed && slices.Equal(o.args(*entry), args) {
		// Making a free instruction again is better than keeping its result, unless it is close by.
		if y.region == x.region || cost(&x.Inst) != free {
			o.replace(n, *entry)
			return
		}
	}
	*entry = n
}

func (o *optimizer) mergeOutputs(owner id) {
	outputs := o.structure(owner).outputs
	for i, p := range outputs {
		values := o.args(p)
		if v := o.common(owner, values); v != 0 {
			o.replace(p, v)
			continue
		}
		for _, q := range outputs[:min(i, maxCongruent)] {
			if o.nodes[q].forward == 0 && slices.Equal(o.args(q), values) {
				o.replace(p, q)
				break
			}
		}
	}
}

// mergeVariables replaces a variable that never changes by its first value, and merges those that are equal.
func (o *optimizer) mergeVariables(t id) {
	variables := o.structure(t).variables
	o.findSpine(t)
	for _, v := range variables {
		if next := o.next(t, v); next == v || next == o.arg(v, 0) {
			o.replace(v, o.arg(v, 0))
		}
	}
	o.mergeCongruent(t, variables[:min(len(variables), maxCongruent)])
}

// mergeCongruent supposes that variables which start out equal stay so, drops
// the suppositions that fail until none does, and merges the rest.
func (o *optimizer) mergeCongruent(t id, variables []id) {
	for i, v := range variables {
		o.nodes[v].image = v
		for _, w := range variables[:i] {
			if o.nodes[v].forward == 0 && o.nodes[w].forward == 0 && o.arg(v, 0) == o.arg(w, 0) && o.congruentLater(t, v, w) {
				o.nodes[v].image = o.nodes[w].image
				break
			}
		}
	}
	for settled := false; !settled; {
		settled = true
		for _, v := range variables {
			if w := o.nodes[v].image; w != v && !o.congruent(t, o.next(t, v), o.next(t, w), congruenceDepth) {
				o.nodes[v].image, settled = v, false
			}
		}
	}
	for _, v := range variables {
		w := o.nodes[v].image
		o.nodes[v].image = 0
		if w != v {
			o.replace(v, w)
			o.gain(t, "merged two loop variables that start and change alike")
		}
	}
}

// congruentLater reports whether the next values of two variables look alike at first sight.
func (o *optimizer) congruentLater(t, v, w id) bool {
	x, y := o.next(t, v), o.next(t, w)
	_, i := o.split(x)
	_, j := o.split(y)
	return o.nodes[x].Inst == o.nodes[y].Inst && i == j
}

// congruent reports whether x and y are equal if each variable of t equals its image.
func (o *optimizer) congruent(t, x, y id, depth int) bool {
	a, b := &o.nodes[x], &o.nodes[y]
	o.work--
	switch {
	case x == y:
		return true
	case a.kind == variable && b.kind == variable:
		return a.owner == t && b.owner == t && a.image != 0 && a.image == b.image
	case depth == 0 || a.kind != simple || b.kind != simple || a.Inst != b.Inst || !a.IsPure():
		return false
	}
	for i := range int(a.args.len) {
		if !o.congruent(t, o.arg(x, i), o.arg(y, i), depth-1) {
			return false
		}
	}
	return true
}

// removeDead marks what effects, results and loops that may not end depend on, and sweeps the rest.
func (o *optimizer) removeDead() {
	o.summarize(top)
	o.markLive()
	o.sweep()
	o.summarize(top)
}

func (o *optimizer) markLive() {
	for i := range o.nodes {
		o.nodes[i].live = false
	}
	o.markRoots(top)
	o.mark(o.results.selector)
	for _, e := range o.results.exits {
		for _, arg := range e.args {
			o.mark(arg)
		}
	}
	for _, x := range o.exports {
		o.mark(x.value)
	}
	for len(o.stack) > 0 {
		n := scratch.Pop(&o.stack)
		for _, arg := range o.args(n) {
			o.mark(arg)
		}
		x := &o.nodes[n]
		o.mark(x.owner)
		o.mark(o.regions[x.region].owner)
		if x.kind == theta && o.structure(n).entries != nil {
			o.mark(o.structure(n).variables[0])
		}
	}
}

func (o *optimizer) sweep() {
	o.work -= len(o.nodes)
	for i := range o.nodes {
		if x := &o.nodes[i]; !x.live && x.region != nowhere {
			x.region = nowhere
			if x.kind == theta {
				o.gain(id(i), "removed a loop of %d nodes: it ends, has no effect and yields nothing", o.regions[o.arm(id(i), 0)].size)
			}
		}
	}
}

func (o *optimizer) mark(n id) {
	n = o.resolve(n)
	if !o.nodes[n].live {
		o.nodes[n].live = true
		o.stack = append(o.stack, n)
	}
}

func (o *optimizer) markRoots(r regionID) {
	for _, n := range o.regions[r].nodes {
		x := &o.nodes[n]
		if x.kind == simple {
			if x.HasEffect() || x.Op == ssa.Result {
				o.mark(n)
			}
			continue
		}
		s := o.structure(n)
		if x.kind == theta && (o.regions[s.first].effects || s.entries != nil || o.work < 0 || !o.analyze(n).ends()) {
			o.mark(n)
		}
		for arm := s.first; arm < s.end; arm++ {
			o.markRoots(arm)
		}
	}
}
