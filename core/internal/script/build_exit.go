package script

// exit is a way to leave a statement other than by its end.
type exit uint8

const (
	byReturn exit = iota
	byBreak
	byContinue
	byFailure
	numExits
)

var jumps = map[string]exit{"return": byReturn, "break": byBreak, "continue": byContinue}

// targets says where each exit leads. A failure that leads nowhere leaves the function.
type targets [numExits]*join

// way is some paths that are held up on their way out of a statement.
type way struct {
	paths join
	to    *join // nil for those that reach its end
}

// intercept builds a statement, and returns the ways out of it. No block is current afterwards.
func (b *builder) intercept(build func()) (ways []way) {
	var end join
	var paths [numExits]join
	outer := b.to
	for exit, to := range outer {
		if to != nil {
			b.to[exit] = &paths[exit]
		}
	}
	build()
	b.to = outer
	if b.leave(&end, nil); end != nil {
		ways = append(ways, way{paths: end})
	}
	for exit, to := range outer {
		if paths[exit] != nil {
			ways = append(ways, way{paths[exit], to})
		}
	}
	return ways
}

// resume sends the current path on along a way, with the value that it carried.
func (b *builder) resume(w way, end *join, carried *Value) {
	if w.to == nil {
		b.leave(end, nil)
	} else if w.paths[0].value == nil {
		b.leave(w.to, nil)
	} else {
		b.leave(w.to, carried)
	}
}

// resumeEach builds a detour for each way, and goes on at the end of the statement.
func (b *builder) resumeEach(ways []way, detour func()) {
	var end join
	for _, w := range ways {
		carried := b.arrive(w.paths)
		detour()
		b.resume(w, &end, carried)
	}
	b.arrive(end)
}

// resumeTogether is resumeEach with one detour for all, after which a number tells them apart.
func (b *builder) resumeTogether(ways []way, detour func()) {
	const wayVariable = " way"
	var together, end join
	for i, w := range ways {
		carried := b.arrive(w.paths)
		if carried == nil {
			carried = b.nothing
		}
		b.set(wayVariable, slot{b.integer(float64(i)), b.yes})
		b.leave(&together, carried)
	}
	carried := b.arrive(together)
	taken := b.slotOf(wayVariable).value
	detour()
	for i, w := range ways {
		var this, others join
		if b.block != nil && i < len(ways)-1 {
			b.branch(b.call("eq", taken, b.integer(float64(i))), &this, &others)
			b.arrive(this)
		}
		b.resume(w, &end, carried)
		b.arrive(others)
	}
	b.arrive(end)
}
