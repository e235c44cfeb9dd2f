package script

import "slices"

// SSA costs up to its variables times its length: each edge may pass them all, and each
// way out releases them all. So a crowded function, where that product is large, keeps its
// variables in the cells of a frame. That is one value, which owns what the cells hold.
//
// A loop that is not crowded itself promotes its variables to SSA while it runs, and puts
// them back on every way out. So all paths that meet agree on where each variable is.
// The slot of a variable that is in its cell has only a flag: yes, no or maybe.
//
// The items of a long list also wait in cells, in any function, until the last is computed.

const (
	// Code is crowded if it has more than fewVariables, and those times its weight pass maxCrowding.
	fewVariables = 32
	maxCrowding  = 1 << 18
	// maxWaiting is the length of the longest list whose items wait as SSA values.
	maxWaiting = 64
)

// frameVariable holds the frame.
const frameVariable = " frame"

// maybe is the flag of a variable whose cell must be asked.
var maybe = new(Value)

func isCrowded(variables int, code *node) bool {
	return variables > fewVariables && variables > maxCrowding/weight(code, 0)
}

// weight counts the nodes of some code that lies in so many loops. A loop counts for
// more the deeper it is, since it carries its variables round all that enclose it.
func weight(n *node, loops int) int {
	total := 1
	if n.kind == forNode || n.kind == whileNode || n.kind == untilNode {
		total += loops * loops
		loops++
	}
	for _, kid := range n.kids {
		total += weight(kid, loops)
	}
	if n.fn != nil {
		total += weight(n.fn.syntax, loops)
	}
	return total
}

// openFrame makes the frame, and gives each variable a cell if the function is crowded.
func (b *builder) openFrame() {
	b.frameSize = b.integer(0)
	b.startAfresh()
	if b.Func.Library {
		return
	}
	names := slices.Clone(b.Func.Params)
	for _, c := range b.Func.captures {
		names = append(names, c.name)
	}
	b.eachAssigned(b.Func.syntax, func(name string, _ bool) { names = append(names, name) })
	slices.Sort(names)
	if names = slices.Compact(names); isCrowded(len(names), b.Func.syntax) {
		for _, name := range names {
			b.cells[name] = b.newCell()
		}
	}
}

// startAfresh makes every variable undefined, in a new frame.
func (b *builder) startAfresh() {
	frame := b.call("__frame", b.frameSize)
	b.frames = append(b.frames, frame.Def)
	b.env = nil
	b.set(frameVariable, slot{frame, b.yes})
}

// closeFrame settles the size of the frame. Most functions turn out to need none.
func (b *builder) closeFrame() {
	b.frameSize.Def.Number = float64(b.NumCells)
	if b.NumCells == 0 {
		for _, in := range b.frames {
			in.Builtin, in.Args = "__nothing", nil
		}
	}
}

func (b *builder) newCell() int {
	b.NumCells++
	return b.NumCells - 1
}

// cellOf returns the cell of a variable, if that is where it is.
func (b *builder) cellOf(name string) (cell int, ok bool) {
	cell, ok = b.cells[name]
	_, isGlobal := b.globals[name]
	return cell, ok && !isGlobal && !b.promoted[name]
}

func (b *builder) readCell(op Op, cell int) *Value {
	return b.emit(&Inst{Op: op, Cell: cell, Args: []*Value{b.slotOf(frameVariable).value}}, 1)[0]
}

func (b *builder) writeCell(cell int, v *Value) {
	b.emit(&Inst{Op: Store, Cell: cell, Args: []*Value{b.slotOf(frameVariable).value, v}}, 0)
}

func (b *builder) emptyCell(cell int) {
	b.emit(&Inst{Op: Empty, Cell: cell, Args: []*Value{b.slotOf(frameVariable).value}}, 0)
}

// load reads the cell of a variable that has the given flag.
func (b *builder) load(cell int, defined *Value) slot {
	if defined == maybe {
		defined = b.readCell(IsFull, cell)
	}
	value := b.choose(defined, func() *Value { return b.readCell(Load, cell) }, func() *Value { return b.nothing })
	return slot{value, defined}
}

// promote builds a loop, with its variables in SSA unless they are too many.
func (b *builder) promote(loop *node, build func(*node)) {
	if len(b.cells) == 0 || b.promoted != nil {
		build(loop)
		return
	}
	var names []string
	mentioned, assigned := map[string]bool{}, map[string]bool{}
	mention := func(name string) {
		if _, ok := b.cellOf(name); ok && !mentioned[name] {
			mentioned[name], names = true, append(names, name)
		}
	}
	b.eachAssigned(loop, func(name string, _ bool) {
		mention(name)
		assigned[name] = true
	})
	loop.walk(true, func(n *node) {
		if n.kind == nameNode {
			mention(n.text)
		}
	})
	if isCrowded(len(names), loop) {
		build(loop)
		return
	}
	for _, name := range names {
		s := b.lookup(name)
		if assigned[name] && s.defined != b.no {
			b.emptyCell(b.cells[name]) // or its matrix would be shared
		}
		b.set(name, s)
	}
	b.promoted = mentioned
	ways := b.intercept(func() { build(loop) })
	for i, w := range ways {
		b.arrive(w.paths)
		for _, name := range names {
			b.demote(name, assigned[name])
		}
		ways[i].paths = nil
		b.leave(&ways[i].paths, nil)
	}
	b.promoted = nil
	b.resumeEach(ways, func() {})
}

// demote leaves a promoted variable to its cell again.
func (b *builder) demote(name string, isAssigned bool) {
	s := b.slotOf(name)
	if isAssigned {
		b.choose(s.defined, func() *Value {
			b.writeCell(b.cells[name], s.value)
			return nil
		}, func() *Value { return nil })
	}
	if s.defined != b.yes && s.defined != b.no {
		s.defined = maybe
	}
	b.set(name, slot{b.nothing, s.defined})
}

// list builds n values in their order, which are all needed at once.
func (b *builder) list(n int, build func(i int) (v *Value, isConstant bool)) []*Value {
	values, cells := make([]*Value, n), map[int]int{}
	for i := range values {
		firstNew := len(b.Values)
		v, isConstant := build(i)
		if values[i] = v; n > maxWaiting && !isConstant && v.ID >= firstNew {
			cells[i] = b.newCell()
			b.writeCell(cells[i], v)
		}
	}
	for i := range values {
		if cell, ok := cells[i]; ok {
			values[i] = b.readCell(Load, cell)
			b.emptyCell(cell)
		}
	}
	return values
}

// isLiteral reports whether an expression is a string, or a number with or without a sign.
func isLiteral(n *node) bool {
	if n.kind == operatorNode && n.text == "uminus" {
		return n.kids[0].kind == numberNode
	}
	return n.kind == numberNode || n.kind == stringNode
}
