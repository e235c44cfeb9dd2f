// Package dot writes graphs in the language of Graphviz.
package dot

import (
	"fmt"
	"strings"

	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

// Graph is a directed graph being written. Each function is a cluster in it.
type Graph struct {
	text  strings.Builder
	depth int
}

// maxIndent keeps the text linear in size, however deep clusters nest.
const maxIndent = 16

// New starts a graph. Courier is the fixed-width font that Graphviz can measure even where it has no fonts.
func New() *Graph {
	g := new(Graph)
	g.Line("digraph {")
	g.depth++
	g.Line(`graph [fontname="Courier", labeljust=l];`)
	g.Line(`node [fontname="Courier", shape=box];`)
	g.Line(`edge [fontname="Courier"];`)
	return g
}

// Line adds a statement. Any text from the program must go through Quote.
func (g *Graph) Line(format string, args ...any) {
	g.text.WriteString(strings.Repeat("  ", min(g.depth, maxIndent)))
	fmt.Fprintf(&g.text, format+"\n", args...)
}

// Open starts a cluster.
func (g *Graph) Open(name, label, style string) {
	g.Line("subgraph cluster_%s {", name)
	g.depth++
	g.Line("label=%s; style=%s;", Quote(label), style)
}

// Close ends the innermost cluster.
func (g *Graph) Close() {
	g.depth--
	g.Line("}")
}

// Finish ends the graph and returns its text.
func (g *Graph) Finish() string {
	g.Close()
	return g.text.String()
}

// Graphviz reads backslash escapes and HTML entities in a quoted label.
var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`)

// Quote returns a label that shows the lines as they are, flush left.
func Quote(lines ...string) string {
	var label strings.Builder
	for _, line := range lines {
		label.WriteString(escaper.Replace(diag.Printable(line)) + `\l`)
	}
	return `"` + label.String() + `"`
}

// Centred returns a label that shows one line as it is.
func Centred(line string) string { return `"` + escaper.Replace(diag.Printable(line)) + `"` }

// Flow draws the blocks of f and the edges between them.
func Flow(g *Graph, printer *sir.Printer, f *ssa.Func) {
	labels := printer.Labels(f)
	g.Open(fmt.Sprint("f", f.Index), f.Name(), "solid")
	for _, b := range labels.Blocks {
		lines := []string{labels.Block(b) + ":"}
		for v := range f.Insts(b) {
			if f.Op(v) != ssa.Result {
				lines = append(lines, strings.Split("  "+labels.Inst(v), "\n")...)
			}
		}
		g.Line("f%d_b%d [label=%s];", f.Index, b, Quote(lines...))
	}
	for _, b := range labels.Blocks {
		for i, e := range f.Succs(b) {
			attributes := ""
			if f.Op(f.Last(b)) == ssa.Branch {
				attributes = fmt.Sprintf(` [label="%t"]`, i == 0)
			}
			g.Line("f%d_b%d -> f%[1]d_b%[3]d%s;", f.Index, b, e.Block, attributes)
		}
	}
	g.Close()
}
