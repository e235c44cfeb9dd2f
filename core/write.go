package core

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sinter/sinter/core/internal/dot"
	"github.com/sinter/sinter/core/internal/rvsdg"
	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

var errNoIR = errors.New("a program with machine code keeps no IR: compile it with Options.StopAfter")

// WriteIR writes the program in the text form of the IR, as the last pass left
// it. The program must have been compiled for no target, or with Options.StopAfter.
func (p *Program) WriteIR(w io.Writer) error {
	m := (*compiled.Program)(p).Final()
	if m == nil {
		return errNoIR
	}
	_, err := io.WriteString(w, sir.Print(m))
	return err
}

// WriteFlowGraph draws the blocks of each function in Graphviz's DOT language.
// It needs a program that [Program.WriteIR] can write.
func (p *Program) WriteFlowGraph(w io.Writer) error { return p.draw(w, dot.Flow) }

// WriteRegions is like [Program.WriteFlowGraph], but draws each function as the
// nested regions of its RVSDG.
func (p *Program) WriteRegions(w io.Writer) error { return p.draw(w, rvsdg.Draw) }

func (p *Program) draw(w io.Writer, drawFunc func(*dot.Graph, *sir.Printer, *ssa.Func)) error {
	program := (*compiled.Program)(p)
	if program.Native() != nil || program.Bytecode() != nil {
		return errNoIR
	}
	m := program.SSA()
	graph, printer := dot.New(), sir.NewPrinter(m)
	for _, decl := range m.Funcs {
		if decl.Body != nil {
			drawFunc(graph, printer, decl.Body)
		}
	}
	_, err := io.WriteString(w, graph.Finish())
	return err
}

// WriteAssembly writes a listing of the program's machine code, with the offset
// and the bytes of each instruction. The program must have been compiled for a
// target, with Options.Listing.
func (p *Program) WriteAssembly(w io.Writer) error {
	if code := (*compiled.Program)(p).Bytecode(); code != nil && code.Listing != "" {
		_, err := io.WriteString(w, code.Listing)
		return err
	}
	native := (*compiled.Program)(p).Native()
	if native == nil || len(native.Image.Funcs) > 0 && native.Image.Funcs[0].Listing == nil {
		return errors.New("the program has no listing: compile it with Options.Target and Options.Listing")
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "; %s\n", native.Target)
	for _, f := range native.Image.Funcs {
		fmt.Fprintf(out, "\n%s:\n", diag.Printable(native.Lowered.FuncName(f.Index)))
		for _, line := range f.Listing {
			writeLine(out, f, line)
		}
	}
	return out.Flush()
}

func writeLine(out *bufio.Writer, f mach.Placed, line mach.Line) {
	text := diag.Printable(line.Text)
	if line.Size == 0 {
		fmt.Fprintln(out, text)
		return
	}
	text = strings.TrimSpace(text)
	fmt.Fprintf(out, "    %-44s ; %6x: % x\n", text, f.Offset+line.Offset, f.Bytes[line.Offset:][:line.Size])
}

// IR returns the text of the function, or "" if the pass leaves machine
// instructions. It may be called only until Options.OnPass returns.
func (s Step) IR() string {
	w := s.worker
	if w.pass.leaves == machine {
		return ""
	}
	return w.printerOfModule().Func(&w.f)
}

func (w *worker) printerOfModule() *sir.Printer {
	if w.printed != w.f.Module {
		w.printed, w.printer = w.f.Module, sir.NewPrinter(w.f.Module)
	}
	return w.printer
}

// String returns the position, the pass, the function and the message.
func (r Remark) String() string {
	return diag.Printable(fmt.Sprintf("%s: %s: in %s: %s", r.Position, r.Pass, r.Func, r.Message))
}
