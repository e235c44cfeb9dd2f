package foreign

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/sinter/sinter/check/internal/encode"
	"github.com/sinter/sinter/internal/clib"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/vm"
)

type wazeroEngine struct {
	*harness
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	world    *trial.World
}

// Wazero prepares a guest for wazero's interpreter.
// That reports every bad index into a table, and every call of null, as ssa.TrapTable.
func Wazero(ctx context.Context, guest Guest) (Engine, error) {
	return newWazero(ctx, guest, wazero.NewRuntimeConfigInterpreter())
}

// WazeroCompiler is like Wazero, for wazero's compiler where it has one.
func WazeroCompiler(ctx context.Context, guest Guest) (Engine, error) {
	return newWazero(ctx, guest, wazero.NewRuntimeConfig())
}

func newWazero(ctx context.Context, guest Guest, config wazero.RuntimeConfig) (Engine, error) {
	m := guest.Module
	config = config.WithCloseOnContextDone(true).WithDebugInfoEnabled(false)
	e := &wazeroEngine{harness: newHarness(guest), runtime: wazero.NewRuntimeWithConfig(ctx, config)}
	host := e.runtime.NewHostModuleBuilder(hostModule)
	for i, imported := range m.Imports {
		if imported.Kind == ssa.OfFunc {
			sig := m.FuncSig(imported.Index)
			host.NewFunctionBuilder().WithGoModuleFunction(e.hostFunc(i), wazeroTypes(sig.Params), wazeroTypes(sig.Results)).Export(strconv.Itoa(i))
		}
	}
	_, err := host.Instantiate(ctx)
	if err == nil {
		e.compiled, err = e.runtime.CompileModule(ctx, e.binary)
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func wazeroTypes(types []ssa.Type) (converted []api.ValueType) {
	for _, t := range types {
		converted = append(converted, encode.TypeCode(t))
	}
	return converted
}

func (e *wazeroEngine) hostFunc(i int) api.GoModuleFunc {
	return func(ctx context.Context, guest api.Module, stack []uint64) {
		var memory []byte
		if e.showsMemory {
			memory = wazeroBytes(guest.Memory())
		}
		var err error
		if e.world.IsScript() {
			err = e.world.CallScript(i, wazeroLinear(guest.Memory()), stack)
		} else {
			err = e.world.Call(ctx, i, memory, stack)
		}
		if err != nil {
			panic(worldError{err}) // wazero's way for a host function to end its guest
		}
	}
}

func wazeroLinear(m api.Memory) clib.Linear {
	return clib.Linear{Bytes: func() []byte { return wazeroBytes(m) }, AddPages: func(pages uint64) (uint64, bool) {
		before, ok := m.Grow(uint32(pages))
		return uint64(before), ok
	}}
}

type worldError struct{ error }

func wazeroBytes(m api.Memory) []byte {
	bytes, _ := m.Read(0, m.Size())
	return bytes
}

func (e *wazeroEngine) Close() { e.runtime.Close(context.Background()) }

type wazeroInstance struct {
	module, standIns api.Module
	funcs            map[uint32]api.Function
}

func (e *wazeroEngine) Start(ctx context.Context, w *trial.World) (_ trial.Instance, err error) {
	inst, config := &wazeroInstance{funcs: map[uint32]api.Function{}}, wazero.NewModuleConfig().WithStartFunctions()
	if e.world = w; e.standIns != nil {
		if inst.standIns, err = e.runtime.InstantiateWithConfig(ctx, e.standIns, config.WithName(standInModule)); err != nil {
			return nil, err
		}
	}
	module, err := e.runtime.InstantiateModule(ctx, e.compiled, config.WithName(""))
	if err != nil {
		inst.Close()
		return nil, wazeroError(ctx, err)
	}
	inst.module = module
	return inst, nil
}

func (inst *wazeroInstance) Call(ctx context.Context, function uint32, stack []uint64) error {
	if inst.funcs[function] == nil {
		inst.funcs[function] = inst.module.ExportedFunction(exportName(trial.Return, function))
	}
	return wazeroError(ctx, inst.funcs[function].CallWithStack(ctx, stack))
}

func (inst *wazeroInstance) State(kind trial.Kind, index uint32) []byte {
	if kind == trial.Memory {
		return wazeroBytes(inst.module.ExportedMemory(exportName(kind, index)))
	}
	slots, _ := inst.module.ExportedFunction(exportName(kind, index)).Call(context.Background())
	return slotBytes(slots)
}

func (inst *wazeroInstance) Close() {
	for _, m := range []api.Module{inst.module, inst.standIns} {
		if m != nil {
			m.Close(context.Background())
		}
	}
}

// wazeroTraps gives the kinds of trap by their messages, which are all that wazero exports of them.
var wazeroTraps = map[string]ssa.TrapKind{
	"stack overflow":                ssa.TrapStack,
	"invalid conversion to integer": ssa.TrapConversion,
	"integer overflow":              ssa.TrapOverflow,
	"integer divide by zero":        ssa.TrapDivideByZero,
	"unreachable":                   ssa.TrapUnreachable,
	"out of bounds memory access":   ssa.TrapMemory,
	"invalid table access":          ssa.TrapTable,
	"indirect call type mismatch":   ssa.TrapSignature,
}

func wazeroError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[worldError](err); ok {
		return e.error
	}
	if ctx.Err() != nil {
		return trial.OutOfTime
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	if kind, ok := wazeroTraps[strings.TrimPrefix(line[strings.LastIndex(line, ":")+1:], " ")]; ok {
		return &vm.Trap{Kind: kind}
	}
	return err
}
