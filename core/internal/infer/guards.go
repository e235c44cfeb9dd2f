package infer

import (
	"slices"

	"github.com/sinter/sinter/core/internal/script"
	"github.com/sinter/sinter/internal/ssa"
)

// emitGuards goes on only if the fast copy of the current loop may run the iterations that are left.
func (e *emitter) emitGuards() {
	l := e.loop
	l.hoisted, l.integers = map[*script.Value]val{}, map[*script.Value]ssa.Value{}
	trips := e.vals[l.trips.ID]
	if trips.hi > maxCount {
		e.unless(e.BinaryInt(ssa.LeS, trips.x, maxCount))
	}
	// The last iteration comes first, since that is where a loop that grows a matrix fails.
	for _, k := range []ssa.Value{e.offset(trips.x, -1), e.vals[l.counter.ID].x} {
		at := iteration{e, k, map[*script.Value]ssa.Value{}}
		for _, a := range l.accesses {
			matrix, first := e.value(a.origin), firstSubscript(a.inst, &e.state[a.inst.ID].plan)
			if matrix.kind == boxed {
				matrix = e.guess(matrix, e.state[a.inst.ID].plan.query.args[0])
			}
			extents := []ssa.Value{matrix.rows, matrix.cols}
			if len(a.inst.Args) == first+1 {
				extents[0] = matrix.count
			}
			if a.proven[0] > first {
				e.unless(e.BinaryInt(ssa.Ne, matrix.rows, 0)) // or a store by one subscript could drop columns
			}
			for _, i := range a.proven {
				e.unless(e.Binary(ssa.LtU, e.offset(at.integer(a.inst.Args[i]), -1), extents[i-first]))
			}
		}
	}
	var unshared []*script.Value
	for _, a := range l.accesses {
		switch result := a.inst.Results[0]; {
		case e.isUnshared(a) && !slices.Contains(unshared, a.origin):
			unshared = append(unshared, a.origin)
			e.unless(e.BinaryInt(ssa.Eq, e.field(e.vals[a.origin.ID].x, countField), oneReference))
		case l.factOf(result).degree == fixed && len(a.proven) == len(a.inst.Args)-2:
			e.hoist(result)
		}
	}
}

// hoist computes among the guards a value that is the same in every iteration.
func (e *emitter) hoist(v *script.Value) val {
	l := e.loop
	x, ok := l.hoisted[v]
	switch {
	case ok:
		return x
	case !l.contains(v.Block) || v.Def.Op == script.String:
		return e.value(v)
	case v.Def.Op == script.Number:
		return e.typed(val{x: e.real(v.Def.Number)}, e.types[v.ID])
	}
	p := &e.state[v.Def.ID].plan
	args := make([]val, len(p.args))
	for i, arg := range p.args {
		if args[i].typ = stringType; p.overload.letter(i) != 'l' {
			args[i] = e.hoist(arg)
		}
	}
	l.hoisted[v] = e.cast(e.attempt(p, args), e.types[v.ID])
	return l.hoisted[v]
}

// iteration computes subscripts for one value of the counter, in integers whatever their types.
// Among the guards it requires that arithmetic on doubles would be exact too.
type iteration struct {
	*emitter
	count ssa.Value
	known map[*script.Value]ssa.Value
}

func (at iteration) integer(v *script.Value) ssa.Value {
	l := at.loop
	if v == l.counter {
		return at.count
	} else if l.factOf(v).degree == fixed {
		return at.fixedInteger(v)
	} else if x, ok := at.known[v]; ok {
		return x
	}
	operand := func(i int) ssa.Value {
		x, t := at.integer(v.Def.Args[i]), at.types[v.Def.Args[i].ID]
		if isSmall := t.isIntegral() && -maxCount <= t.lo && t.hi <= maxCount; !l.isGuarded && !isSmall && !(t.isIntegral() && at.types[v.ID].isIntegral()) {
			at.unless(at.BinaryInt(ssa.LeU, at.offset(x, maxCount), 2*maxCount))
		}
		return x
	}
	op, x, y := linearOps[v.Def.Builtin], operand(0), operand(1)
	if v.Def.Builtin == "__step" {
		op, y = ssa.Add, at.product(at.count, y)
	}
	if _, isConst := at.IntValue(x); isConst && op != ssa.Sub {
		x, y = y, x
	}
	at.known[v] = at.Binary(op, x, y)
	return at.known[v]
}

func (e *emitter) product(x, y ssa.Value) ssa.Value {
	if n, ok := e.IntValue(y); ok && n == 1 {
		return x
	}
	return e.Binary(ssa.Mul, x, y)
}

func (e *emitter) fixedInteger(v *script.Value) ssa.Value {
	if x, ok := e.loop.integers[v]; ok {
		return x
	}
	x := e.hoist(v)
	if x.kind == boxed {
		x = e.guess(x, realType)
	}
	if x.isIntegral() {
		x.x = e.asInteger(x)
	} else {
		x.x = e.exactInteger(x.x)
	}
	e.loop.integers[v] = x.x
	return x.x
}

// applyGuards marks the arguments of the current instruction with what the guards have shown.
func (e *emitter) applyGuards(args []val) {
	l := e.loop
	i := slices.IndexFunc(l.accesses, func(a access) bool { return a.inst == e.inst })
	if i < 0 {
		return
	}
	at := iteration{e, e.vals[l.counter.ID].x, map[*script.Value]ssa.Value{}}
	args[0].isProven = e.isUnshared(l.accesses[i])
	for _, j := range l.accesses[i].proven {
		args[j] = val{typ: intType, x: at.integer(e.inst.Args[j]), isProven: true}
	}
}
