package infer

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/sinter/sinter/core/internal/script"
)

// Once types are known, each expression on matrices that may run often becomes
// one call of a function that is written for it. If the operands are plain and
// alike in shape, and the slices in range, that makes one pass over the
// elements, with no matrix for any range, slice or partial result. Otherwise it
// does the original operations in their order, and so broadcasts or fails as they would.

const (
	// maxFused is the most operations in one expression.
	maxFused = 24
	// maxKernels is the most expressions that are fused in one program.
	maxKernels = 1000
)

// group is an expression: calls on one line, each of which only a later one uses.
type group struct {
	*version
	members []*script.Inst // in order, so the last is the root
}

// role says what a call can be in a group.
type role uint8

const (
	unfit role = iota
	elementwise
	slice
	span         // a range or a colon, as a subscript
	listed       // a literal vector of scalars, which is reduced at once
	reduction    // only the root
	innerProduct // perhaps of a row and a column; only the root
	move         // an assignment from one list of positions to another; only the root
	update       // an assignment to a slice; only the root
)

// fuse rewrites the versions that the roots need.
func (a *assembler) fuse(roots []*version, isExported bool) {
	type visit struct {
		*version
		isHot bool
	}
	seen, names := map[visit]bool{}, map[string]string{}
	var work []visit
	need := func(v visit) {
		if !seen[v] {
			seen[v], work = true, append(work, v)
		}
	}
	for _, v := range roots {
		need(visit{v, isExported})
	}
	type candidate struct {
		group
		plan plan
	}
	var candidates []candidate
	for i := 0; i < len(work); i++ {
		work[i].eachBlock(func(b *script.Block, inLoop bool) {
			for _, inst := range b.Insts {
				if callee := work[i].state[inst.ID].plan.callee; callee != nil {
					need(visit{callee, work[i].isHot || inLoop || callee == work[i].version})
				}
			}
		})
	}
	for _, v := range work {
		if v.Func.Library || !v.isHot && seen[visit{v.version, true}] {
			continue
		}
		taken := make([]bool, v.NumInsts)
		v.eachBlock(func(b *script.Block, inLoop bool) {
			for i := len(b.Insts) - 1; i >= 0 && (v.isHot || inLoop) && len(candidates) < maxKernels; i-- {
				a.watch.Step()
				root := b.Insts[i]
				if r := v.roleOf(root); taken[root.ID] || r == unfit || r == span || r == listed {
					continue
				}
				g := a.gather(v.version, b.Insts[:i+1])
				if g.members == nil {
					continue
				}
				for _, inst := range g.members {
					taken[inst.ID] = true
				}
				k := writeKernel(g)
				text := k.String()
				if names[text] == "" {
					names[text] = fmt.Sprint("__fused", len(names)+1)
					a.prelude.Add(fmt.Sprintf("\nfunction r = %s(%s)\n%s", names[text], numbered("x", len(k.args)), text))
				}
				callee := a.version(a.prelude.Lookup(names[text]), 1, k.params...)
				candidates = append(candidates, candidate{g, plan{args: k.args, callee: callee, isKernel: true}})
			}
		})
	}
	a.settle()
	for _, c := range candidates {
		root := c.members[len(c.members)-1]
		old, results := c.types[root.Results[0].ID], c.plan.callee.results
		if results != nil && a.join(old, results[0]) == old {
			for _, inst := range c.members {
				c.state[inst.ID].plan = plan{isFused: true}
			}
			c.state[root.ID].plan = c.plan
		}
	}
}

// eachBlock visits the blocks, and says of each whether it lies in a loop.
func (v *version) eachBlock(visit func(b *script.Block, inLoop bool)) {
	end := -1
	for _, b := range v.Blocks {
		for _, edge := range b.Preds {
			if edge.From.ID >= b.ID {
				end = max(end, edge.From.ID)
			}
		}
		visit(b, b.ID <= end)
	}
}

// gather returns the group whose root is the last of the instructions.
func (a *assembler) gather(v *version, insts []*script.Inst) group {
	root := insts[len(insts)-1]
	if v.roleOf(root) == move {
		return a.gatherMove(v, insts)
	}
	grow := func(only func(role) bool) group {
		g := group{v, []*script.Inst{root}}
		for i := len(insts) - 2; i >= max(0, len(insts)-8*maxFused) && len(g.members) < maxFused; i-- {
			inst := insts[i]
			if r := v.roleOf(inst); only(r) && g.takes(inst.Results[0], r) && a.onOneLine(inst.Pos, root.Pos) {
				g.members = append(g.members, inst)
			} else if v.hasEffect(inst) {
				break // an earlier member's error must not come after this one's effects
			}
		}
		slices.Reverse(g.members)
		return g
	}
	g := grow(func(r role) bool { return r != unfit && r < reduction })
	readsTarget := func(inst *script.Inst) bool { return inst != root && slices.Contains(inst.Args, root.Args[0]) }
	if v.roleOf(root) == update && slices.ContainsFunc(g.members, readsTarget) {
		g = grow(func(r role) bool { return r == span })
	}
	return g
}

// gatherMove returns no members unless the read and both lists serve only the assignment, and nothing else has an effect between.
func (a *assembler) gatherMove(v *version, insts []*script.Inst) group {
	root := insts[len(insts)-1]
	read := root.Args[2].Def
	members := []*script.Inst{read.Args[2].Def, read, root.Args[3].Def, root}
	first := members[0]
	if first.Block != root.Block || !a.onOneLine(first.Pos, root.Pos) || read.ID > members[2].ID {
		return group{}
	}
	for inst := first; inst != root; inst = inst.Next {
		if isMember := slices.Contains(members, inst); isMember && len(inst.Results[0].Users) != 1 || !isMember && v.hasEffect(inst) {
			return group{}
		}
	}
	return group{v, members}
}

func (v *version) hasEffect(inst *script.Inst) bool {
	p := &v.state[inst.ID].plan
	return inst.Op == script.Handle || p.callee != nil || p.mayFail()
}

func (a *assembler) onOneLine(x, y int) bool {
	return !bytes.ContainsAny(a.source.Bytes[min(x, y):max(x, y)], "\r\n")
}

// takes reports whether only a member uses v, and uses it in its role.
func (g *group) takes(v *script.Value, r role) bool {
	if root := g.members[0].Builtin; (root == "any" || root == "all") && v.Def.Builtin == "sqrt" {
		return false // they stop early, which could hide its error
	} else if len(v.Users) != 1 || !slices.Contains(g.members, v.Users[0]) {
		return false
	}
	user := v.Users[0]
	if r == listed {
		return g.roleOf(user) == reduction
	}
	switch g.roleOf(user) {
	case listed:
		return false
	case innerProduct:
		return r == slice && !g.isBlock(v.Def)
	case slice:
		return r == span && user.Args[0] != v
	case update:
		return user.Args[0] != v && (r == span) == (user.Args[2] != v)
	}
	return r != span
}

// elementOps are the functions that work on each element, by how many operands they take.
var elementOps = map[string]int{
	"plus": 2, "minus": 2, "times": 2, "rdivide": 2, "mtimes": 2, "mrdivide": 2, "power": 2,
	"lt": 2, "le": 2, "gt": 2, "ge": 2, "eq": 2, "ne": 2,
	"uminus": 1, "abs": 1, "sqrt": 1, "floor": 1, "ceil": 1, "round": 1, "fix": 1,
	"exp": 1, "sin": 1, "cos": 1, "tan": 1, "atan": 1, "sinh": 1, "cosh": 1, "tanh": 1,
}

func (v *version) roleOf(inst *script.Inst) role {
	p := &v.state[inst.ID].plan
	if inst.Op != script.Call || inst.Wanted != 1 || v.types[inst.Results[0].ID].kind == unknown {
		return unfit
	} else if v.isSpan(inst.Results[0]) {
		return span
	} else if v.listOf(inst.Results[0]) != nil {
		return listed
	} else if v.movesList(inst) {
		return move
	} else if p.overload != nil || inst.Builtin == "" {
		return unfit
	}
	matrix, name, types := arrayOf(doubleClass), inst.Builtin, v.typesOf(inst.Args)
	isOperand := func(t typ) bool { return t.isScalar() || t.kind == boxed || t.kind == array && t != stringType }
	isArray := func(t typ) bool { return t.kind == array }
	fits := func(r role, ok bool) role {
		if ok {
			return r
		}
		return unfit
	}
	switch {
	case name == "__index":
		return fits(slice, types[0] == matrix && v.isSlice(inst.Args[2:]))
	case name == "__assign":
		return fits(update, types[0] == matrix && isOperand(types[2]) && inst.Args[0] != inst.Args[2] && v.isSlice(inst.Args[3:]))
	case reductions[name].step != "":
		return fits(reduction, len(types) == 1 && (types[0] == matrix || reductions[name].takesLogicals && types[0] == arrayOf(logicalClass)))
	case name == "mtimes" && len(types) == 2 && types[0] == matrix && types[1] == matrix:
		return fits(innerProduct, slices.ContainsFunc(inst.Args, func(x *script.Value) bool { return x.Def != nil && x.Def.Builtin == "__index" }))
	case len(types) != elementOps[name] || !slices.ContainsFunc(types, isArray) || !isArray(v.types[inst.Results[0].ID]), slices.ContainsFunc(inst.Args, v.isSpan):
		return unfit
	case len(types) == 1:
		return fits(elementwise, types[0] == matrix)
	case name == "mtimes" && isArray(types[0]) && isArray(types[1]), name == "mrdivide" && isArray(types[1]), name == "power" && !types[1].is(2):
		return unfit
	}
	return fits(elementwise, isOperand(types[0]) && isOperand(types[1]))
}

// isPosition reports whether a value may well be a subscript that is one number.
func (v *version) isPosition(x *script.Value) bool {
	t := v.types[x.ID]
	return t.isNumber() || t.kind == boxed
}

// isSpan reports whether a value is a colon, or a range with a small constant step.
func (v *version) isSpan(x *script.Value) bool {
	if x.Def == nil || x.Def.Builtin != "__range" {
		return v.types[x.ID].kind == colon && x.Def != nil
	}
	step := v.types[x.Def.Args[1].ID]
	return step.kind == integer && step.isConstant() && step.lo != 0 && max(step.lo, -step.lo) <= maxCount &&
		v.isPosition(x.Def.Args[0]) && v.isPosition(x.Def.Args[2])
}

// isBlock reports whether a call has two subscripts, of which neither is one number.
func (v *version) isBlock(inst *script.Inst) bool {
	n, r := len(inst.Args), v.roleOf(inst)
	return (r == slice && n == 4 || r == update && n == 5) && v.isSpan(inst.Args[n-2]) && v.isSpan(inst.Args[n-1])
}

func (v *version) isSlice(subscripts []*script.Value) bool {
	return len(subscripts) <= 2 && slices.ContainsFunc(subscripts, v.isSpan) &&
		!slices.ContainsFunc(subscripts, func(x *script.Value) bool { return !v.isSpan(x) && !v.isPosition(x) })
}
