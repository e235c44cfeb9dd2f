package check

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/vm"
)

// A difference shows at most so many facts, and rows of each memory.
const (
	maxShown = 6
	rowSize  = 16
)

// view holds the text of facts by what they are about, for cmp to show.
type view map[string]string

// difference shows where two outcomes first part, and then how their final states differ.
func (j *job) difference(want, got *trial.Outcome) string {
	free := j.freeBits()
	views, outcomes := [2]view{{}, {}}, [2]*trial.Outcome{want, got}
	same := func(i int) bool {
		a, b := &want.Facts[i], &got.Facts[i]
		return alike(a, b, nil) && equalOutside(a.Bytes, b.Bytes, free[i])
	}
	first := 0
	for first < min(len(want.Facts), len(got.Facts)) && same(first) {
		first++
	}
	session := 0
	for side, o := range outcomes {
		if first == len(o.Facts) {
			views[side]["did not finish"] = o.Unfinished
		} else if f := &o.Facts[first]; f.Kind < trial.Memory {
			session = f.Session
			views[side][j.subject(o, first)] = j.describe(o, first)
		} else {
			session = f.Session
		}
	}
	for i := first; i < len(want.Facts) && len(views[0]) < maxShown; i++ {
		a := &want.Facts[i]
		if a.Kind < trial.Memory || a.Session != session {
			continue
		}
		n := slices.IndexFunc(got.Facts, func(b trial.Fact) bool { return b.Kind == a.Kind && b.Session == session && b.Index == a.Index })
		switch {
		case n < 0 || equalOutside(a.Bytes, got.Facts[n].Bytes, free[i]):
		case a.Kind == trial.Global:
			views[0][j.subject(want, i)], views[1][j.subject(got, n)] = j.describe(want, i), j.describe(got, n)
		default:
			showRows(views, j.subject(want, i), a.Bytes, got.Facts[n].Bytes, free[i])
		}
	}
	return strings.ReplaceAll(cmp.Diff(views[0], views[1]), "\u00a0", " ") // which cmp uses at random
}

func showRows(views [2]view, subject string, a, b, mask []byte) {
	if len(a) != len(b) {
		views[0][subject], views[1][subject] = fmt.Sprint(len(a), " bytes"), fmt.Sprint(len(b), " bytes")
		return
	}
	for at := 0; at < len(a) && len(views[0]) < maxShown; at += rowSize {
		end := min(at+rowSize, len(a))
		if !equalOutside(a[at:end], b[at:end], mask[min(at, len(mask)):min(end, len(mask))]) {
			row := fmt.Sprintf("%s at %#06x", subject, at)
			views[0][row], views[1][row] = fmt.Sprintf("% x", a[at:end]), fmt.Sprintf("% x", b[at:end])
		}
	}
}

// subject says what fact i of an outcome is about.
func (j *job) subject(o *trial.Outcome, i int) string {
	switch f := &o.Facts[i]; f.Kind {
	case trial.Setup:
		return "instantiation"
	case trial.Return:
		return fmt.Sprintf("call %d, %s", f.Index+1, describeCall(j.module, &j.plan.Sessions[f.Session].Calls[f.Index]))
	case trial.Imported:
		return "call of an import"
	case trial.Output:
		return fmt.Sprint("output to descriptor ", f.Index)
	case trial.Memory:
		return fmt.Sprint("memory ", f.Index)
	case trial.Global:
		return fmt.Sprint("global ", f.Index)
	default:
		return "data " + j.module.Data[f.Index].Name
	}
}

// describe returns the text of fact i, which is no memory or data.
func (j *job) describe(o *trial.Outcome, i int) string {
	switch f := &o.Facts[i]; {
	case f.Note != "":
		return f.Note
	case f.Kind == trial.Return:
		function, _ := j.plan.Sessions[f.Session].Calls[f.Index].Func(j.module)
		return "returns (" + describeValues(j.module.FuncSig(function).Results, f.Bytes) + ")"
	case f.Kind == trial.Imported:
		imported := j.module.Imports[slices.IndexFunc(j.module.Imports, func(x ssa.Import) bool { return x.Kind == ssa.OfFunc && int(x.Index) == f.Index })]
		params := j.module.FuncSig(imported.Index).Params
		text := fmt.Sprintf("%s(%s)", imported.Name, describeValues(params, f.Bytes))
		if paths := f.Bytes[8*vm.Slots(params...):]; len(paths) > 0 {
			text += " with " + string(bytes.Trim(paths, "\x00"))
		}
		return text
	case f.Kind == trial.Global:
		return describeValues([]ssa.Type{j.module.Globals[f.Index].Type}, f.Bytes)
	default:
		return string(f.Bytes)
	}
}

func describeCall(m *ssa.Module, call *trial.Call) string {
	function, err := call.Func(m)
	switch name := diag.Printable(call.Export); {
	case err != nil:
		return "the start of the instance"
	case call.Argv != nil:
		return fmt.Sprintf("%s(%q)", name, call.Argv)
	default:
		args, _ := binary.Append(nil, binary.LittleEndian, call.Args)
		return fmt.Sprintf("%s(%s)", name, describeValues(m.FuncSig(function).Params, args))
	}
}

func describeValues(types []ssa.Type, slots []byte) string {
	var texts []string
	for _, t := range types {
		var bits ssa.Bits
		for i := range vm.Slots(t) {
			bits[i], slots = binary.LittleEndian.Uint64(slots), slots[8:]
		}
		if t.IsRef() && bits[0] != 0 {
			texts = append(texts, t.String())
		} else {
			texts = append(texts, sir.FormatConst(t, bits))
		}
	}
	return strings.Join(texts, ", ")
}
