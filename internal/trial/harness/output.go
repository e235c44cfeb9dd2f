package harness

import (
	"context"
	"errors"

	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/program"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/encode"
)

// Loader prepares a guest for one of the engines.
type Loader func(context.Context, Guest) (Engine, error)

// output is an engine with what the wasm target made of a module. It passes for that module.
type output struct {
	Engine
	input *ssa.Module
	code  *mach.Bytecode
	data  []mach.Extent // by symbol
	free  mach.Extent   // what is left of the host's part of raw memory
}

var errNoRoom = errors.New("the imported data and the arguments do not fit in the host's part of memory")

// Output prepares what the wasm target has compiled, for trials that are planned for its input.
// It gets that output once more as parsed, which it may change.
func Output(ctx context.Context, load Loader, program *compiled.Program, parsed *ssa.Module) (_ Engine, err error) {
	e := &output{input: program.Input().SSA(), code: program.Bytecode()}
	guest := Guest{Binary: e.code.Bytes, Module: parsed, hidesMemory: len(e.input.Memories) == 0}
	e.free = e.code.HostArea
	for i, d := range e.input.Data {
		e.data = append(e.data, mach.Extent{Start: e.code.Data[i], Size: d.Size})
	}
	for i, imported := range e.input.Imports {
		if imported.Kind == ssa.OfData {
			if e.data[imported.Index], err = e.reserve(trial.ImportedDataSize); err != nil {
				return nil, err
			}
			address := ssa.Term{Op: ssa.Const, Type: ssa.I64, Bits: ssa.Bits{e.data[imported.Index].Start}}
			guest.Module.Globals[guest.Module.Imports[i].Index].Init = ssa.Expr{address}
		}
	}
	// The target's own exports follow the input's. A trap leaves the stack pointer where it was.
	for _, x := range guest.Module.Exports[len(e.input.Exports):] {
		if x.Name == "__stack_pointer" {
			top := guest.Module.Globals[x.Index].Init[0]
			guest.prelude = *new(encode.Bytes).Const(top.Type, top.Bits).Op(wasm.OpGlobalSet, int(x.Index))
		}
	}
	if e.Engine, err = load(ctx, guest); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *output) reserve(size uint64) (mach.Extent, error) {
	if size > e.free.Size {
		return mach.Extent{}, errNoRoom
	}
	e.free = mach.Extent{Start: e.free.Start + size, Size: e.free.Size - size}
	return mach.Extent{Start: e.free.Start - size, Size: size}, nil
}

func (e *output) Module() *ssa.Module { return e.input }

func (e *output) Start(ctx context.Context, w *trial.World) (trial.Instance, error) {
	inner, err := e.Engine.Start(ctx, w)
	if err != nil {
		return nil, err
	}
	inst := &outputInstance{Instance: inner, of: e}
	w.Watch(inst)
	return inst, nil
}

type outputInstance struct {
	trial.Instance
	of  *output
	raw []byte // the raw memory, if it has been needed since the last call
}

func (inst *outputInstance) Call(ctx context.Context, function uint32, stack []uint64) error {
	inst.raw = nil
	return inst.Instance.Call(ctx, inst.of.code.Funcs[function], stack)
}

func (inst *outputInstance) rawMemory() []byte {
	_, isCopy := inst.Instance.(trial.MemoryWriter)
	if inst.raw == nil || !isCopy {
		inst.raw = inst.Instance.State(trial.Memory, uint32(len(inst.of.input.Memories)))
	}
	return inst.raw
}

func (inst *outputInstance) State(kind trial.Kind, index uint32) []byte {
	switch kind {
	case trial.Global:
		return inst.Instance.State(kind, inst.of.code.Globals[index])
	case trial.Data:
		memory, at := inst.rawMemory(), inst.of.data[index]
		return memory[min(at.Start, uint64(len(memory))):min(at.Start+at.Size, uint64(len(memory)))]
	}
	return inst.Instance.State(kind, index)
}

func (inst *outputInstance) WriteArgv(argv []string) (address uint64, err error) {
	free := inst.of.free
	bytes := program.ArgvBytes(argv, free.Start)
	if uint64(len(bytes)) > free.Size {
		return 0, errNoRoom
	}
	raw := len(inst.of.input.Memories)
	if raw == len(inst.of.Engine.Module().Memories) { // nothing reads them
		return free.Start, nil
	}
	return free.Start, inst.WriteMemory(uint32(raw), free.Start, bytes)
}

func (inst *outputInstance) WriteMemory(index uint32, address uint64, bytes []byte) error {
	return trial.WriteMemory(inst.Instance, index, address, bytes)
}
