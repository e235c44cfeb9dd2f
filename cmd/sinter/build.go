package main

import (
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/targets"
)

// format is a kind of output.
type format struct {
	write func(*core.Program, io.Writer) error
	ofIR  bool // it shows the IR, so --after applies
}

var formats = map[string]format{
	"ir":  {write: (*core.Program).WriteIR, ofIR: true},
	"dot": {write: (*core.Program).WriteFlowGraph, ofIR: true},
	"asm": {write: (*core.Program).WriteAssembly},
}

type buildCommand struct {
	options              core.Options
	target, emit, output string
	remarks              bool
}

func newBuild() *cobra.Command {
	var b buildCommand
	cmd := &cobra.Command{
		Use:   "build [flags] -o OUT FILE",
		Short: "Compile a program to a file",
		Long: `Build compiles FILE and writes the result to OUT. Either may be "-", for the
standard input or output. A failed build leaves OUT as it was.

Formats:
  ir    the optimized IR, which Sinter can read again as a .sir file
  dot   the flow graph for Graphviz, or with --after rvsdg the nested regions
  asm   a listing of the machine code

With --target wasm and no format, OUT is a WebAssembly module.`,
		Example: `  sinter build --emit asm -o - math.wat
  sinter build --emit ir --after simplify --remarks -o app.sir app.wasm
  sinter build --target wasm -o app.wasm app.sir`,
		Args: cobra.MatchAll(needFile, cobra.ExactArgs(1)),
		RunE: action(b.run),
	}
	flags := cmd.Flags()
	flags.StringVarP(&b.output, "output", "o", "", "write to the file `OUT`")
	flags.StringVar(&b.emit, "emit", "", "write this `FORMAT`: "+formatNames())
	flags.StringVar(&b.target, "target", runtime.GOARCH, "compile for this `TARGET`: "+strings.Join(targets.Names(), ", "))
	flags.StringVar(&b.options.StopAfter, "after", "", "write the IR as `PASS` leaves it: "+passNames(func(p core.Pass) bool { return p.LeavesIR }))
	flags.BoolVar(&b.remarks, "remarks", false, "say on standard error what each pass did or declined to do")
	addCompilerFlags(cmd, &b.options)
	return cmd
}

func formatNames() string { return strings.Join(slices.Sorted(maps.Keys(formats)), ", ") }

func (b *buildCommand) run(cmd *cobra.Command, args []string) error {
	format, known := formats[b.emit]
	if b.target == "wasm" && slices.Contains([]string{"", "exe", "module"}, b.emit) {
		format.write, known, b.emit = (*core.Program).WriteWasm, true, "module"
	}
	switch {
	case b.emit == "":
		return usagef("no format given: use --emit with one of %s", formatNames())
	case !known:
		return usagef("cannot emit %q: expected one of %s", b.emit, formatNames())
	case b.output == "":
		return usagef("no output given: use -o OUT, or -o - for the standard output")
	case b.options.StopAfter != "" && !format.ofIR:
		return usagef("--after does not apply to --emit %s", b.emit)
	case sameFile(args[0], b.output):
		return usagef("the output %s is also the input", b.output)
	}
	if b.emit == "dot" && b.options.StopAfter == "rvsdg" {
		format.write = (*core.Program).WriteRegions
	}
	if err := b.completeOptions(cmd, format); err != nil {
		return usageError{err}
	}
	source, err := readInput(args[0])
	if err != nil {
		return err
	}
	program, err := core.Compile(cmd.Context(), args[0], source, b.options)
	if err != nil {
		return err
	}
	return writeOutput(b.output, func(w io.Writer) error { return format.write(program, w) })
}

func (b *buildCommand) completeOptions(cmd *cobra.Command, format format) error {
	o := &b.options
	var err error
	// The IR is of use even on a CPU that is not a target.
	if o.Target, err = targets.Lookup(b.target); err != nil && (!format.ofIR || cmd.Flags().Changed("target")) {
		return err
	}
	if format.ofIR && o.StopAfter == "" {
		o.StopAfter = lastOptimization()
	}
	o.Listing = b.emit == "asm"
	if b.remarks {
		o.OnRemark = func(r core.Remark) { cmd.PrintErrln(r) }
	}
	return o.Check()
}

// lastOptimization names the pass that leaves the IR optimized, and still fit for any target.
func lastOptimization() string {
	passes := core.Passes()
	last := passes[0]
	for _, p := range passes {
		if isOptional(p) && p.LeavesIR {
			last = p
		}
	}
	return last.Name
}
