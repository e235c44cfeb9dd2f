package script

// slot is what the builder knows of a variable: its value, and a flag that says whether it has one.
type slot struct{ value, defined *Value }

// env maps the places of variables to their slots. It is a trie that is never changed, so
// a path keeps one for nothing, and comparing two costs only as much as they differ.
// Nil is the env in which every slot is zero.
type env struct {
	slot slot // of place 0
	kids [fanOut]*env
}

const fanOut = 4

func (e *env) node() env {
	if e == nil {
		return env{}
	}
	return *e
}

func (e *env) at(place int) slot {
	for ; e != nil && place > 0; place = (place - 1) / fanOut {
		e = e.kids[(place-1)%fanOut]
	}
	return e.node().slot
}

// with returns an env that differs from e at one place.
func (e *env) with(place int, s slot) *env {
	changed := e.node()
	if place == 0 {
		changed.slot = s
	} else {
		kid := &changed.kids[(place-1)%fanOut]
		*kid = (*kid).with((place-1)/fanOut, s)
	}
	return &changed
}

// appendDifferences appends the places at which two envs differ. Their place i counts as first + i*stride.
func appendDifferences(places []int, a, b *env, first, stride int) []int {
	if a == b {
		return places
	}
	x, y := a.node(), b.node()
	if x.slot != y.slot {
		places = append(places, first)
	}
	for i := range fanOut {
		places = appendDifferences(places, x.kids[i], y.kids[i], first+(i+1)*stride, fanOut*stride)
	}
	return places
}
