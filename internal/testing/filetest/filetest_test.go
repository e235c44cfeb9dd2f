package filetest

import (
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/ssa"
)

// addToSub is a wrong pass. With the option "break" it leaves invalid SSA.
var addToSub = Config{
	Func: func(f *ssa.Func, c *Context) {
		if in := f.Inst(f.First(ssa.Entry)); in.Op == ssa.Add {
			if in.Op = ssa.Sub; c.Has("break") {
				in.Type = ssa.I64
			}
			c.Remark(ssa.Pos{}, true, "negated")
		}
	},
	Execute: func(m *ssa.Module, index uint32, args []ssa.Bits) ([]ssa.Bits, ssa.TrapKind, string, error) {
		f := m.Funcs[index].Body
		result, trap := ssa.Eval(*f.Inst(f.First(ssa.Entry)), ssa.I32, args[0], args[1], ssa.Bits{})
		return []ssa.Bits{result}, trap, "", nil
	},
}

func TestDirectives(t *testing.T) {
	for directive, want := range map[string]string{
		"check: sub.i32 %0, %1":            "",
		"check: sub.*, %1\n// check: ret*": "",
		"check: return\n// check: sub":     "not in order",
		"check: su":                        "not found",
		"not: add":                         "",
		"not: {{add|sub}}":                 "found 1 times",
		"count 2: %2":                      "",
		"count 2: sub":                     "found 1 times",
		"unchanged":                        "changed",
		"remark: applied: negated":         "",
		"no remark: negated":               "otherwise",
		"run: 5, 0 -> 5":                   "",
		"run: 5, 0 -> trap memory":         "before the pass it gives 5",
		"run: 5, 1":                        "after the pass it gives 4, expected 6",
		"run: 5":                           "expected constants",
		"option: break":                    "^^^ result has type i64",
		"chekc: sub":                       "no directive",
		"Only a comment.":                  "has no directive",
	} {
		const header, body = "func @f(%a: i32, %b: i32) -> i32 {\n", "%c = add %a, %b\nreturn %c\n}\n"
		for _, src := range []string{"// " + directive + "\n" + header + body, header + "// " + directive + "\n" + body} {
			err := Check("t.sir", []byte("func @first() { return }\nimport func @g()\n"+src), addToSub)
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", directive, err, want)
			}
		}
	}
}
