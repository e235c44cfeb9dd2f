package lower

import (
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// helper is a function that lowered code calls. Each takes a destination, a source or a
// value, and a count, and returns nothing.
type helper int

const (
	moveBytes  helper = iota // C's memmove
	fillBytes                // C's memset
	copyMemory               // memory.copy within the memory at the context, with its checks
	fillMemory               // memory.fill, likewise
	fillRefs                 // stores one reference many times
	unpackRefs               // turns the packed items of an element list into references
	numHelpers
)

var helperBodies = [numHelpers]struct {
	name   string
	params []ssa.Type
	build  func(e *emitter, to, from, n ssa.Value)
}{
	moveBytes: {"move", []ssa.Type{ssa.I64, ssa.I64, ssa.I64}, (*emitter).move},
	fillBytes: {"fill", []ssa.Type{ssa.I64, ssa.I32, ssa.I64}, (*emitter).fill},
	copyMemory: {"memory_copy", []ssa.Type{ssa.I32, ssa.I32, ssa.I32}, func(e *emitter, to, from, n ssa.Value) {
		e.move(e.memoryRange(0, to, n), e.memoryRange(0, from, n), e.wide(n))
	}},
	fillMemory: {"memory_fill", []ssa.Type{ssa.I32, ssa.I32, ssa.I32}, func(e *emitter, to, value, n ssa.Value) {
		e.fill(e.memoryRange(0, to, n), value, e.wide(n))
	}},
	fillRefs:   {"fill_refs", []ssa.Type{ssa.I64, ssa.I64, ssa.I64}, (*emitter).fillRefs},
	unpackRefs: {"unpack_refs", []ssa.Type{ssa.I64, ssa.I64, ssa.I64}, (*emitter).unpackRefs},
}

func (p *Plan) addHelpers(m *ssa.Module) {
	copies, fills := mayCopyAndFill(m)
	otherSpaces := !p.direct || len(m.Memories) > 1 || m.Kind != ssa.Wasm
	tablesChange := slices.ContainsFunc(m.Tables, func(t ssa.Table) bool { return !t.Frozen })
	needed := [numHelpers]bool{
		moveBytes:  copies && otherSpaces || len(m.Segments) > 0 || tablesChange,
		fillBytes:  fills && otherSpaces,
		copyMemory: copies && p.direct,
		fillMemory: fills && p.direct,
		fillRefs:   tablesChange || slices.ContainsFunc(m.Tables, func(t ssa.Table) bool { return t.Init != nil }),
		unpackRefs: len(m.Elems) > 0 && len(m.Tables) > 0,
	}
	for h, body := range helperBodies {
		if needed[h] {
			p.helpers[h] = p.declare(body.name, p.addSig(ssa.Sig{Params: body.params}))
			p.define(p.helpers[h], func(e *emitter, params []ssa.Value) { body.build(e, params[0], params[1], params[2]) })
		}
	}
}

// IsHelper reports whether a function needs code only if HelpersCalled lists it.
func (p *Plan) IsHelper(function uint32) bool {
	return function != 0 && slices.Contains(p.helpers[:], function)
}

// HelpersCalled appends to list the helpers that a lowered function calls.
func (p *Plan) HelpersCalled(list []uint32, f *ssa.Func) []uint32 {
	for v := range ssa.Value(f.NumValues()) {
		if in := f.Inst(v); in.Op == ssa.Call && p.IsHelper(in.Aux) {
			list = append(list, in.Aux)
		}
	}
	return list
}

// mayCopyAndFill reports whether m may have a MemoryCopy, and a MemoryFill. The bodies
// of WebAssembly are not worth reading for this.
func mayCopyAndFill(m *ssa.Module) (copies, fills bool) {
	if m.Kind == ssa.Wasm {
		return len(m.Memories) > 0, len(m.Memories) > 0
	}
	for i := range m.Funcs {
		if f := m.Funcs[i].Body; f != nil {
			for v := range ssa.Value(f.NumValues()) {
				copies, fills = copies || f.Op(v) == ssa.MemoryCopy, fills || f.Op(v) == ssa.MemoryFill
			}
		}
	}
	return copies, fills
}

// The loops of move and fill take a line at a time, and store it at an aligned address.
const (
	lineBytes    = ssa.LineSize
	lineVectors  = lineBytes / vectorBytes
	alignBytes   = lineBytes / 2
	alignVectors = alignBytes / vectorBytes
)

var vector = widths[len(widths)-1]

// bySize sorts a count of bytes into classes. For each class up to two lines it emits a case, in
// which k accesses of one width from each end of the range cover it. It goes on if n is larger.
func (e *emitter) bySize(n ssa.Value, ends func(w width, k int64)) {
	class := func(op ssa.Op, limit int64, w width, k int64) {
		e.when(e.BinaryInt(op, n, limit), func() {
			ends(w, k)
			e.Return()
		})
	}
	e.when(e.BinaryInt(ssa.LeU, n, 2*vectorBytes), func() {
		for _, w := range slices.Backward(widths[:]) {
			class(ssa.GeU, w.bytes, w, 1)
		}
		e.Return()
	})
	class(ssa.LeU, lineBytes, vector, lineVectors/2)
	class(ssa.LeU, 2*lineBytes, vector, lineVectors)
}

// loadRun loads k consecutive values of one width.
func (e *emitter) loadRun(from place, w width, k int64) []ssa.Value {
	values := make([]ssa.Value, k)
	for i := range k {
		values[i] = e.access(w.load, w.typ, from.plus(i*w.bytes))
	}
	return values
}

func (e *emitter) storeRun(to place, w width, values []ssa.Value) {
	for i, v := range values {
		e.access(w.store, ssa.Void, to.plus(int64(i)*w.bytes), v)
	}
}

// move copies n bytes between ranges that may overlap. It loads the ends of the range before it
// stores anything, and stores them last, which leaves a loop with aligned stores and no remainder.
func (e *emitter) move(to, from, n ssa.Value) {
	around := func(w width, head, tail int64, middle func()) {
		first := e.loadRun(place{from, 0}, w, head)
		last := e.loadRun(place{e.add(from, n), -tail * w.bytes}, w, tail)
		middle()
		e.storeRun(place{e.add(to, n), -tail * w.bytes}, w, last)
		e.storeRun(place{to, 0}, w, first)
	}
	// lines copies one line after another, until the destination has reached limit.
	lines := func(start, limit ssa.Value, step int64, again ssa.Op) {
		e.repeat([]ssa.Value{start, e.add(from, e.Binary(ssa.Sub, start, to))}, func(at []ssa.Value) (ssa.Value, []ssa.Value) {
			e.Emit(ssa.Inst{Op: ssa.CopyLine}, at...)
			next := []ssa.Value{e.addInt(at[0], step), e.addInt(at[1], step)}
			return e.Binary(again, next[0], limit), next
		})
	}
	e.bySize(n, func(w width, k int64) { around(w, k, k, func() {}) })
	e.when(e.Binary(ssa.GeU, e.Binary(ssa.Sub, to, from), n), func() { // the destination does not start inside the source
		around(vector, alignVectors, lineVectors, func() {
			lines(e.alignDown(e.addInt(to, alignBytes)), e.addInt(e.add(to, n), -lineBytes), lineBytes, ssa.LtU)
		})
		e.Return()
	})
	around(vector, lineVectors, alignVectors, func() {
		lines(e.alignDown(e.addInt(e.add(to, n), -1-lineBytes)), to, -lineBytes, ssa.GtS)
	})
	e.Return()
}

func (e *emitter) alignDown(address ssa.Value) ssa.Value {
	return e.BinaryInt(ssa.And, address, -alignBytes)
}

// fill sets n bytes to the low byte of value.
func (e *emitter) fill(to, value, n ssa.Value) {
	end := e.add(to, n)
	e.bySize(n, func(w width, k int64) {
		run := slices.Repeat([]ssa.Value{e.repeated(value, w)}, int(k))
		e.storeRun(place{to, 0}, w, run)
		e.storeRun(place{end, -k * w.bytes}, w, run)
	})
	line := slices.Repeat([]ssa.Value{e.repeated(value, vector)}, lineVectors)
	lastLine := e.addInt(end, -lineBytes)
	e.storeRun(place{to, 0}, vector, line[:alignVectors])
	e.repeat([]ssa.Value{e.alignDown(e.addInt(to, alignBytes))}, func(at []ssa.Value) (ssa.Value, []ssa.Value) {
		e.Emit(ssa.Inst{Op: ssa.FillLine}, at[0], line[0])
		next := e.addInt(at[0], lineBytes)
		return e.Binary(ssa.LtU, next, lastLine), []ssa.Value{next}
	})
	e.storeRun(place{lastLine, 0}, vector, line)
	e.Return()
}

// storeRefs is the body of a helper that stores n references, each given by its index.
func (e *emitter) storeRefs(to, n ssa.Value, ref func(i ssa.Value) ssa.Value) {
	e.when(e.BinaryInt(ssa.Eq, n, 0), func() { e.Return() })
	e.times(n, func(i ssa.Value) {
		value := ref(i)
		e.store(place{e.element(to, i, refBytes), 0}, value)
	})
	e.Return()
}

func (e *emitter) fillRefs(to, ref, n ssa.Value) {
	e.storeRefs(to, n, func(ssa.Value) ssa.Value { return ref })
}

func (e *emitter) unpackRefs(to, items, n ssa.Value) {
	e.storeRefs(to, n, func(i ssa.Value) ssa.Value {
		item := e.access(ssa.Load32S, ssa.I64, place{e.element(items, i, itemBytes), 0})
		address := e.add(e.contextValue(), item)
		done := e.NewBlock()
		ref := e.AddParam(done, ssa.I64)
		e.when(e.BinaryInt(ssa.Ne, e.BinaryInt(ssa.And, item, itemIsGlobal), 0), func() {
			e.Jump(done, e.load(ssa.I64, place{address, -itemIsGlobal}))
		})
		e.Jump(done, e.Select(e.BinaryInt(ssa.Eq, item, 0), item, address))
		e.Block = done
		return ref
	})
}
