// Package explain describes how the compiler treats one function, for people to
// read. The fields' JSON names are those of the npm package.
package explain

import (
	"context"
	"fmt"
	"strings"

	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

// Open does the work that all of a module's functions share. The options are a
// core.Options with no target. Package core, which alone can run passes, sets this.
var Open func(ctx context.Context, m *compiled.Module, options any) (Explainer, error)

// Explainer takes single functions through the pipeline.
type Explainer interface {
	// Module returns the input's declarations, then the functions that passes added.
	Module() *ssa.Module
	// Func explains a function that is not imported. The target is a core.Target that is a CPU.
	Func(ctx context.Context, index uint32, target any, graphs bool) (*Func, error)
}

// Func is the story of one function.
type Func struct {
	Steps    []Step      `json:"steps"`
	Remarks  []Remark    `json:"remarks"`
	Assembly []Line      `json:"assembly"`
	CodeSize int         `json:"codeSize"`
	Ranges   []LiveRange `json:"ranges"`
}

// Step is the function's IR as one pass left it.
type Step struct {
	Pass    string `json:"pass"`
	Lines   []Line `json:"lines"`
	Flow    string `json:"flow,omitempty"`    // in the DOT language
	Regions string `json:"regions,omitempty"` // likewise
}

// Position is a core.Position.
type Position struct {
	File   string `json:"file"`
	Offset int    `json:"offset"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Remark is a core.Remark.
type Remark struct {
	Position
	Pass    string `json:"pass"`
	Func    string `json:"func"`
	Applied bool   `json:"applied"`
	Message string `json:"message"`
}

// Line is a line of IR or assembly, and the place in the source that it comes from, if any.
type Line struct {
	Text   string `json:"text"`
	Bytes  string `json:"bytes,omitempty"` // of a machine instruction, in hexadecimal
	Offset int    `json:"offset,omitempty"`
	Line   int    `json:"line,omitempty"`
}

func lineAt(text string, pos ssa.Pos, source *compiled.Source) Line {
	l := Line{Text: text, Offset: int(pos.Offset)}
	if pos.Offset != 0 {
		l.Line, _ = source.Locate(pos)
	}
	return l
}

// IR returns the lines of f's text.
func IR(printer *sir.Printer, f *ssa.Func, source *compiled.Source) (lines []Line) {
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
func Assembly(code *mach.Code, source *compiled.Source) []Line {
	lines := make([]Line, len(code.Listing))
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
