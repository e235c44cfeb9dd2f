// Package describe turns the compiler's forms of a function into those of package explain.
package describe

import (
	"fmt"
	"strings"

	"github.com/sinter/sinter/core/explain"
	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

func lineAt(text string, pos ssa.Pos, source *compiled.Source) explain.Line {
	l := explain.Line{Text: text, Offset: int(pos.Offset)}
	if pos.Offset != 0 {
		l.Line, _ = source.Locate(pos)
	}
	return l
}

// IR returns the lines of f's text.
func IR(printer *sir.Printer, f *ssa.Func, source *compiled.Source) (lines []explain.Line) {
	labels := printer.Labels(f)
	add := func(text string, pos ssa.Pos) {
		for part := range strings.Lines(text) {
			lines = append(lines, lineAt(strings.TrimSuffix(part, "\n"), pos, source))
		}
	}
	add(labels.Head(), ssa.Pos{})
	for _, b := range labels.Blocks {
		if b != ssa.Entry {
			add(labels.Block(b)+":", ssa.Pos{})
		}
		for v := range f.Insts(b) {
			if f.Op(v) != ssa.Result {
				add("  "+labels.Inst(v), f.Pos(v))
			}
		}
	}
	add("}", ssa.Pos{})
	return lines
}

// Assembly returns the lines of a listing. References to other symbols are not yet filled in.
func Assembly(code *mach.Code, source *compiled.Source) []explain.Line {
	lines := make([]explain.Line, len(code.Listing))
	for i, l := range code.Listing {
		switch text := diag.Printable(strings.TrimSpace(l.Text)); {
		case l.Size == 0 && strings.HasSuffix(text, ":"):
			lines[i].Text = text
		case l.Size == 0 || strings.HasPrefix(text, "."):
			lines[i].Text = "  " + text
		default:
			lines[i] = lineAt("  "+text, l.Pos, source)
			lines[i].Bytes = fmt.Sprintf("% x", code.Bytes[l.Offset:][:l.Size])
		}
	}
	return lines
}

// Funcs lists the functions of m that have a body.
func Funcs(m *ssa.Module) []explain.FuncInfo {
	exports := map[uint32][]string{}
	for _, e := range m.Exports {
		if e.Kind == ssa.OfFunc {
			exports[e.Index] = append(exports[e.Index], e.Name)
		}
	}
	funcs := []explain.FuncInfo{}
	for i, decl := range m.Funcs {
		if index := uint32(i); !decl.Imported {
			names := append([]string{}, exports[index]...)
			funcs = append(funcs, explain.FuncInfo{Index: index, Name: m.FuncName(index), Size: decl.Size, Exports: names})
		}
	}
	return funcs
}
