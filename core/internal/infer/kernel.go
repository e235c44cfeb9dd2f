package infer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinter/sinter/core/internal/script"
)

// kernel writes the function that does the work of a group. In its text, m and n are the
// shape of the result, i and j count from 0, and x1, x2 and so on are the parameters.
type kernel struct {
	group
	args   []*script.Value
	params []typ

	setup, element, original      strings.Builder
	conditions                    int // that the setup has opened
	locals                        int
	names                         map[*script.Value]string // of an element, within the loop
	values                        map[*script.Value]string // of a member's result, among the original operations
	isNested, isProduct, hasShape bool
	shapes                        map[*script.Value]view
	target                        view
}

// view says where the elements of a slice lie: from first, by steps of down and across.
type view struct{ matrix, first, down, across, rows, cols string }

// fold gives the first value of a total t, how it takes in an element x, and the result.
type fold struct {
	start, step, result      string
	takesLogicals, isNumeric bool
}

var reductions = map[string]fold{
	"sum":  {"0.0", "t += x;", "t", true, true},
	"mean": {"0.0", "t += x;", "t / (m * n)", false, true},
	"max":  {"NaN", "t = max(x, t);", "t", false, true},
	"min":  {"NaN", "t = min(x, t);", "t", false, true},
	"any":  {"false", "if abs(x) > 0, r = true; return; end", "t", true, false},
	"all":  {"true", "if x == 0, r = false; return; end", "t", true, false},
}

func writeKernel(g group) *kernel {
	k := &kernel{group: g, names: map[*script.Value]string{}, values: map[*script.Value]string{}, shapes: map[*script.Value]view{}}
	root := g.members[len(g.members)-1]
	k.isNested, k.isProduct = slices.ContainsFunc(g.members, g.isBlock), g.roleOf(root) == innerProduct
	for _, inst := range g.members {
		switch result := inst.Results[0]; g.roleOf(inst) {
		case span:
			continue
		case slice:
			k.names[result] = k.read(result, k.slice(inst.Args[0], inst.Args[2:]))
		case elementwise:
			if k.names[result] = k.apply(inst); inst != root {
				k.names[result] = k.local(&k.element, "__real(%s)", k.names[result])
			}
		case innerProduct:
			k.names[result] = k.apply(inst)
		case reduction:
			k.names[result] = k.operand(inst.Args[0])
		case listed:
			if g.roleOf(root) == reduction {
				return k
			}
		case update:
			k.names[result] = k.operand(inst.Args[2])
			k.aim(k.slice(inst.Args[0], inst.Args[3:]))
		}
		k.values[inst.Results[0]] = k.local(&k.original, "%s", k.call(inst))
	}
	return k
}

// String returns the body of the function.
func (k *kernel) String() string {
	root := k.members[len(k.members)-1]
	if k.roleOf(root) == move {
		return k.moveList(root)
	} else if k.roleOf(k.members[0]) == listed {
		return k.reduceList(root)
	}
	x, work := k.names[root.Results[0]], ""
	switch k.roleOf(root) {
	case update:
		work = k.loop("__put(%s, %s);", k.place(k.target), x) + "r = " + k.target.matrix + ";\n"
	case innerProduct:
		left, right := k.shapes[root.Args[0]], k.shapes[root.Args[1]]
		work = fmt.Sprintf("if %s == 1 && %s == 1 && %s == %s && m * n > 1\nt = 0.0;\n%sr = [t];\nreturn\nend\n", left.rows, right.cols, left.cols, right.rows, k.loop("t += %s;", x))
		return k.body(work)
	case reduction:
		how := reductions[root.Builtin]
		work = fmt.Sprintf("if (m == 1 || n == 1) && m * n > 0\nt = %s;\n%sr = %s;\nreturn\nend\n", how.start, k.loop("x = %s;\n%s", x, how.step), how.result)
		if len(k.members) == 1 {
			return k.body(work)
		}
		work += k.fill(x, k.types[root.Args[0].ID]) + "r = " + root.Builtin + "(out);\n"
	default:
		work = k.fill(x, k.types[root.Results[0].ID]) + "r = out;\n"
	}
	return k.body(work + "return\n")
}

func (k *kernel) body(work string) string {
	result := k.values[k.members[len(k.members)-1].Results[0]]
	return k.setup.String() + work + strings.Repeat("end\n", k.conditions) + k.original.String() + "r = " + result + ";\nend\n"
}

// fill puts x in each element of out, for which it takes over an operand that nothing else needs.
func (k *kernel) fill(x string, t typ) string {
	text := fmt.Sprintf("out = __new(%d, m, n);\n", t.lo)
	for i, arg := range k.args {
		isSliced := slices.ContainsFunc(k.members, func(inst *script.Inst) bool { return inst.Builtin == "__index" && inst.Args[0] == arg })
		if k.params[i] == t && t.lo == doubleClass && !isSliced {
			text = fmt.Sprintf("if __field(x%d, 0) == 8\nout = x%[1]d;\nelse\n%send\n", i+1, text)
		}
	}
	return text + k.loop("__put(%s, %s);", k.place(wholeOf("out")), x)
}

func (k *kernel) loop(format string, args ...any) string {
	body := k.element.String() + fmt.Sprintf(format, args...)
	if k.isNested {
		return "for j = 0:n - 1\nfor i = 0:m - 1\n" + body + "\nend\nend\n"
	}
	return "for i = 0:m * n - 1\n" + body + "\nend\n"
}

func (k *kernel) require(format string, args ...any) {
	k.conditions++
	fmt.Fprintf(&k.setup, "if "+format+"\n", args...)
}

// local assigns to a new variable, and returns its name.
func (k *kernel) local(to *strings.Builder, format string, args ...any) string {
	k.locals++
	name := fmt.Sprint("v", k.locals)
	fmt.Fprintf(to, "%s = %s;\n", name, fmt.Sprintf(format, args...))
	return name
}

// param returns the parameter in which v arrives.
func (k *kernel) param(v *script.Value) string {
	i := slices.Index(k.args, v)
	if i < 0 {
		t := generalize(k.types[v.ID])
		if t.kind == integer {
			t = intType
		}
		i, k.args, k.params = len(k.args), append(k.args, v), append(k.params, t)
	}
	return fmt.Sprint("x", i+1)
}

// call returns a member as it was. The prelude takes the user's numbers as reals.
func (k *kernel) call(inst *script.Inst) string {
	var args []string
	for i, v := range inst.Args {
		isIndexing := inst.Builtin == "__index" || inst.Builtin == "__assign"
		switch t := k.types[v.ID]; {
		case k.values[v] != "":
			args = append(args, k.values[v])
		case i == 0 && k.roleOf(inst) == listed:
			args = append(args, fmt.Sprint(doubleClass))
		case isIndexing && i == 1:
			args = append(args, "'"+v.Def.Text+"'")
		case isIndexing && k.isSpan(v) && (i > 2 || i == 2 && inst.Builtin == "__index"):
			args = append(args, k.call(v.Def))
		case t.kind == integer && t.isConstant():
			args = append(args, fmt.Sprintf("%d.0", t.lo))
		case t.isNumber():
			args = append(args, "__real("+k.param(v)+")")
		default:
			args = append(args, k.param(v))
		}
	}
	return inst.Builtin + "(" + strings.Join(args, ", ") + ")"
}

func (k *kernel) apply(inst *script.Inst) string {
	x := k.operand(inst.Args[0])
	switch {
	case inst.Builtin == "power":
		return x + " * " + x
	case len(inst.Args) == 2:
		x += ", " + k.operand(inst.Args[1])
	}
	return inst.Builtin + "(" + x + ")"
}

// operand returns the current element of v, as a real.
func (k *kernel) operand(v *script.Value) string {
	switch t := k.types[v.ID]; {
	case k.names[v] != "":
	case t.isConstant():
		k.names[v] = fmt.Sprintf("(%d.0)", t.lo)
	case t.kind == array:
		k.require("__form(%s) == 0", k.param(v))
		k.names[v] = k.read(v, view{k.param(v), "0", "1", "m", "rows(" + k.param(v) + ")", "columns(" + k.param(v) + ")"})
	default:
		k.names[v] = k.scalar(v)
	}
	return k.names[v]
}

func (k *kernel) scalar(v *script.Value) string {
	if k.types[v.ID].kind == boxed {
		k.require("__unboxed(%s) && __class(%[1]s) == 1", k.param(v))
	}
	return k.local(&k.setup, "__get(%s, 1)", k.param(v))
}

func wholeOf(matrix string) view { return view{matrix: matrix, first: "0", down: "1", across: "m"} }

// read requires that a view has the common shape, and returns its current element.
func (k *kernel) read(of *script.Value, v view) string {
	if k.shapes[of] = v; !k.hasShape {
		k.setShape(v)
	} else if !k.isProduct {
		k.require("%s == m && %s == n", v.rows, v.cols)
	}
	return k.local(&k.element, "__get(%s)", k.place(v))
}

func (k *kernel) setShape(v view) {
	k.hasShape = true
	fmt.Fprintf(&k.setup, "m = %s;\nn = %s;\n", v.rows, v.cols)
}

// aim requires that the result can be stored in a view. A row may be stored in a column.
func (k *kernel) aim(v view) {
	k.target = v
	k.require("__field(%s, 0) == 8", v.matrix)
	switch {
	case !k.hasShape:
		k.setShape(v)
	case k.isNested:
		k.require("%s == m && %s == n", v.rows, v.cols)
	default:
		k.require("%s * %s == m * n && (m == 1 || n == 1)", v.rows, v.cols)
	}
}

// place returns the arguments with which __get and __put reach the current element of a view.
func (k *kernel) place(v view) string {
	if k.isNested {
		return fmt.Sprintf("%s, %s + j * %s, i * %s", v.matrix, v.first, v.across, v.down)
	}
	return fmt.Sprintf("%s, %s, i * %s", v.matrix, v.first, v.down)
}

// slice requires that subscripts are in range. Unless the loop is nested, it goes down every view.
func (k *kernel) slice(matrix *script.Value, subscripts []*script.Value) view {
	a := k.param(matrix)
	k.require("__form(%s) < 3", a)
	if len(subscripts) == 1 {
		first, step, count := k.subscript(subscripts[0], "numel("+a+")")
		v := view{a, first, step, step, count, "1"}
		if k.types[subscripts[0].ID].kind != colon {
			v.rows = k.local(&k.setup, "1 + (%s - 1) * (columns(%s) == 1)", count, a)
			v.cols = k.local(&k.setup, "%s + 1 - %s", count, v.rows)
		}
		return v
	}
	top, down, rows := k.subscript(subscripts[0], "rows("+a+")")
	left, across, cols := k.subscript(subscripts[1], "columns("+a+")")
	v := view{a, k.local(&k.setup, "%s + %s * rows(%s)", top, left, a), down, k.local(&k.setup, "%s * rows(%s)", across, a), rows, cols}
	if !k.isSpan(subscripts[0]) {
		v.down = v.across
	}
	return v
}

// subscript returns the first position, from 0, the step and the number of positions.
func (k *kernel) subscript(v *script.Value, extent string) (first, step, count string) {
	if !k.isSpan(v) {
		return k.position(v, extent), "1", "1"
	} else if v.Def.Builtin != "__range" {
		k.require("%s > 0", extent)
		return "0", "1", extent
	}
	first, last, by := k.position(v.Def.Args[0], extent), k.position(v.Def.Args[2], extent), k.types[v.Def.Args[1].ID].lo
	from, to := first, last
	if by < 0 {
		from, to = to, from
	}
	k.require("%s <= %s", from, to)
	return first, fmt.Sprintf("(%d)", by), k.local(&k.setup, "__div(%s - %s, %d) + 1", to, from, max(by, -by))
}

func (k *kernel) position(v *script.Value, extent string) string {
	var p string
	switch t := k.types[v.ID]; {
	case t.isConstant():
		p = fmt.Sprintf("(%d)", t.lo)
	case t.kind == integer:
		p = k.param(v)
	default:
		x := k.scalar(v)
		p = k.local(&k.setup, "__int(%s)", x)
		k.require("%s == %s", p, x)
	}
	k.require("%s >= 1 && %[1]s <= %s", p, extent)
	return k.local(&k.setup, "%s - 1", p)
}
