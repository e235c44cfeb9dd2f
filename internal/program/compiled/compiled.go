// Package compiled holds what lies behind core.Module and core.Program. Those
// are defined over the types here, which have no exported fields, so a user
// sees only core's methods while the project's own packages convert:
//
//	p := (*compiled.Program)(program)
//	program, err := (*core.Module)(compiled.NewModule(source, m)).Compile(ctx, options)
package compiled

import (
	"cmp"

	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/ssa"
)

// Module is a valid input, in SSA form and not yet optimized. It never changes.
type Module struct {
	source *Source
	ssa    *ssa.Module
}

// NewModule wraps m, which was read from source. A generated module may have a nil source.
func NewModule(source *Source, m *ssa.Module) *Module {
	if source == nil {
		source = new(Source)
	}
	return &Module{source, m}
}

// Source returns the input that positions refer to.
func (m *Module) Source() *Source { return m.source }

// SSA returns the module as its front end made it.
func (m *Module) SSA() *ssa.Module { return m.ssa }

// Program is the result of a compilation. It never changes.
type Program struct {
	input     *Module
	optimized *ssa.Module
	lowered   *ssa.Module
	native    *Native
	bytecode  *mach.Bytecode
}

// Native is a module's machine code.
type Native struct {
	Target  string      // the target's name
	Module  *ssa.Module // the input, then the functions that passes added
	Lowered *ssa.Module // the declarations that Image goes by: those of Module, then those that lowering added
	Image   *mach.Image
	File    *File // nil if the code is to run in process
}

// NewProgram returns a program that has either optimized SSA or machine code.
func NewProgram(input *Module, optimized *ssa.Module, native *Native) *Program {
	return &Program{input: input, optimized: optimized, native: native}
}

// NewLowered returns a program whose pipeline stopped after lowering.
func NewLowered(input *Module, lowered *ssa.Module) *Program {
	return &Program{input: input, lowered: lowered}
}

// NewBytecode returns a program that was compiled for a virtual machine.
func NewBytecode(input *Module, code *mach.Bytecode) *Program {
	return &Program{input: input, bytecode: code}
}

// Bytecode returns the program's module for a virtual machine, or nil if it has none.
func (p *Program) Bytecode() *mach.Bytecode { return p.bytecode }

// Input returns the module that was compiled.
func (p *Program) Input() *Module { return p.input }

// Source returns the input that positions refer to.
func (p *Program) Source() *Source { return p.input.source }

// SSA returns the module before lowering. Its bodies are those after the last
// pass that ran, unless the program was lowered: optimized bodies are not kept
// then, and these are the input's.
func (p *Program) SSA() *ssa.Module {
	if p.native != nil {
		return p.native.Module
	}
	return cmp.Or(p.optimized, p.input.ssa)
}

// Final returns the SSA that the last pass left, lowered or not, or nil if it left machine code.
func (p *Program) Final() *ssa.Module { return cmp.Or(p.lowered, p.optimized) }

// Native returns the machine code, or nil if the program was compiled for no target.
func (p *Program) Native() *Native { return p.native }
