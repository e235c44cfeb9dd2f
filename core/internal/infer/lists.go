package infer

import (
	"fmt"
	"strings"

	"github.com/sinter/sinter/core/internal/script"
)

// A literal vector of scalars is often only a way to write a list, as in
// "min([a b c])" and "x([i j]) = x([j i])". Such a list needs no matrix.

// listOf returns the elements of x, or nil if it is not such a literal.
func (v *version) listOf(x *script.Value) []*script.Value {
	if inst := x.Def; inst != nil && (inst.Builtin == "__hcat" || inst.Builtin == "__vcat") && len(inst.Args) > 1 {
		if p := &v.state[inst.ID].plan; p.overload != nil && p.callee == nil {
			return inst.Args[1:]
		}
	}
	return nil
}

// reducesList reports whether a call is sure to yield one double.
func (v *version) reducesList(inst *script.Inst) bool {
	return inst.Wanted == 1 && len(inst.Args) == 1 && v.listOf(inst.Args[0]) != nil && reductions[inst.Builtin].isNumeric
}

// movesList reports whether a call stores the elements at one list of positions at another.
func (v *version) movesList(inst *script.Inst) bool {
	arePositions := func(access *script.Inst, subscript, n int) bool {
		if len(access.Args) != subscript+1 || v.types[access.Args[0].ID] != arrayOf(doubleClass) {
			return false
		}
		list := v.listOf(access.Args[subscript])
		for _, x := range list {
			if !v.isPosition(x) {
				return false
			}
		}
		return len(list) == n
	}
	if inst.Builtin != "__assign" || len(inst.Args) != 4 {
		return false
	}
	read, n := inst.Args[2].Def, len(v.listOf(inst.Args[3]))
	return n > 0 && read != nil && read.Builtin == "__index" && arePositions(inst, 3, n) && arePositions(read, 2, n)
}

func (k *kernel) reduceList(root *script.Inst) string {
	how, list := reductions[root.Builtin], k.listOf(root.Args[0])
	var text strings.Builder
	fmt.Fprintf(&text, "m = 1;\nn = %d;\nt = %s;\n", len(list), how.start)
	for _, v := range list {
		fmt.Fprintf(&text, "x = __real(%s);\n%s\n", k.param(v), how.step)
	}
	return text.String() + "r = " + how.result + ";\nend\n"
}

// moveList reads all the elements before it stores any.
func (k *kernel) moveList(root *script.Inst) string {
	read := root.Args[2].Def
	from, to := k.param(read.Args[0]), k.param(root.Args[0])
	k.require("__form(%s) == 0 && __field(%s, 0) == 8", from, to)
	var stores strings.Builder
	for i, v := range k.listOf(read.Args[2]) {
		x := k.local(&k.setup, "__get(%s, 0, %s)", from, k.position(v, "numel("+from+")"))
		fmt.Fprintf(&stores, "__put(%s, 0, %s, %s);\n", to, k.position(k.listOf(root.Args[3])[i], "numel("+to+")"), x)
	}
	return k.body(stores.String() + "r = " + to + ";\nreturn\n")
}
