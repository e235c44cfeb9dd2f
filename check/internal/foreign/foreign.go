// Package foreign runs trials on other people's engines: wazero's interpreter and Wasmtime.
//
// Their interfaces show only exports, and not every type. So they get the module
// with more exports, which pass all values as 64-bit slots. Its own code is untouched.
package foreign

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/sinter/sinter/check/internal/encode"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/vm"
	"github.com/sinter/sinter/internal/wasm"
)

// Engine is a trial.Engine that must be closed.
type Engine interface {
	trial.Engine
	Close()
}

// The modules that a harness imports from. Each import is named by its number.
const (
	hostModule    = "host"
	standInModule = "stand-ins"
)

// Guest is a valid binary, and its declarations. An imported global starts as its Init, or else zero.
type Guest struct {
	Binary []byte
	Module *ssa.Module

	prelude     encode.Bytes // instructions to run ahead of each call
	hidesMemory bool         // from imported functions
}

// harness is a module made ready for a foreign engine.
type harness struct {
	decls    *ssa.Module
	binary   []byte
	standIns []byte // a module with the imports that are no functions, or nil

	showsMemory bool // to imported functions
}

func (h *harness) Module() *ssa.Module { return h.decls }

func exportName(kind trial.Kind, index uint32) string { return fmt.Sprint(kind, ".", index) }

var wasmKinds = map[ssa.Entity]wasm.Kind{
	ssa.OfFunc: wasm.KindFunc, ssa.OfTable: wasm.KindTable, ssa.OfMemory: wasm.KindMemory, ssa.OfGlobal: wasm.KindGlobal,
}

func newHarness(guest Guest) *harness {
	m, out := guest.Module, encode.Split(guest.Binary)
	h := &harness{decls: m, showsMemory: len(m.Memories) > 0 && !guest.hidesMemory}
	h.renameImports(out)
	out[encode.Exports] = encode.List{}
	export := func(name string, kind wasm.Kind, index int) {
		out.Add(encode.Exports).Name(name).Raw(byte(kind)).Uint(index)
	}
	funcs := len(m.Funcs)
	wrap := func(name string, sig *ssa.Sig, prelude encode.Bytes, op wasm.Op, index uint32) {
		addWrapper(out, sig, prelude, op, index)
		export(name, wasm.KindFunc, funcs)
		funcs++
	}
	wrapped := map[uint32]bool{}
	for _, e := range m.Exports {
		if e.Kind == ssa.OfFunc && !wrapped[e.Index] {
			wrapped[e.Index] = true
			export(fmt.Sprint("declared.", e.Index), wasm.KindFunc, int(e.Index)) // a ref.func may count on that
			wrap(exportName(trial.Return, e.Index), m.FuncSig(e.Index), guest.prelude, wasm.OpCall, e.Index)
		}
	}
	for i, g := range m.Globals {
		if g.Mutable {
			wrap(exportName(trial.Global, uint32(i)), &ssa.Sig{Results: []ssa.Type{g.Type}}, nil, wasm.OpGlobalGet, uint32(i))
		}
	}
	for i := range m.Memories {
		export(exportName(trial.Memory, uint32(i)), wasm.KindMemory, i)
	}
	h.binary = out.Join()
	return h
}

func (h *harness) renameImports(out *encode.Module) {
	var standIns encode.Module
	out[encode.Imports] = encode.List{}
	for i, imported := range h.decls.Imports {
		name, kind := strconv.Itoa(i), byte(wasmKinds[imported.Kind])
		var typ, init encode.Bytes
		var section encode.Section
		switch imported.Kind {
		case ssa.OfFunc:
			out.Add(encode.Imports).Name(hostModule).Name(name).Raw(kind).Uint(out[encode.Types].Count)
			out.Add(encode.Types).Sig(*h.decls.FuncSig(imported.Index))
			continue
		case ssa.OfMemory:
			section = encode.Memories
			typ.Limits(h.decls.Memories[imported.Index].Limits)
		case ssa.OfTable:
			section = encode.Tables
			typ.Type(h.decls.Tables[imported.Index].Elem).Limits(h.decls.Tables[imported.Index].Limits)
		default:
			g := h.decls.Globals[imported.Index]
			section = encode.Globals
			if typ.Type(g.Type).Raw(0); g.Mutable {
				typ[1] = 1
			}
			var value ssa.Bits
			if g.Init != nil {
				value = g.Init[0].Bits
			}
			init.Const(g.Type, value).Op(wasm.OpEnd)
		}
		out.Add(encode.Imports).Name(standInModule).Name(name).Raw(kind).Raw(typ...)
		standIns.Add(encode.Exports).Name(name).Raw(kind).Uint(standIns[section].Count)
		standIns.Add(section).Raw(typ...).Raw(init...)
	}
	if standIns[encode.Exports].Present {
		h.standIns = standIns.Join()
	}
}

// addWrapper adds a function that does one operation, with values in slots.
func addWrapper(out *encode.Module, sig *ssa.Sig, prelude encode.Bytes, op wasm.Op, index uint32) {
	slots := func(types []ssa.Type) []ssa.Type { return slices.Repeat([]ssa.Type{ssa.I64}, vm.Slots(types...)) }
	out.Add(encode.Funcs).Uint(out[encode.Types].Count)
	out.Add(encode.Types).Sig(ssa.Sig{Params: slots(sig.Params), Results: slots(sig.Results)})
	code, local := new(encode.Bytes).Uint(len(sig.Results)), 0
	for _, t := range sig.Results {
		code.Uint(1).Type(t)
	}
	code.Raw(prelude...)
	for _, t := range sig.Params {
		fromSlots(code.Op(wasm.OpLocalGet, local), t, local)
		local += vm.Slots(t)
	}
	code.Op(op, int(index))
	for i := range slices.Backward(sig.Results) {
		code.Op(wasm.OpLocalSet, local+i)
	}
	for i, t := range sig.Results {
		toSlots(code.Op(wasm.OpLocalGet, local+i), t, local+i)
	}
	out.Add(encode.Code).Sized(*code.Op(wasm.OpEnd))
}

// fromSlots turns the slot on the stack, which came from a local, into a value.
func fromSlots(code *encode.Bytes, t ssa.Type, local int) {
	switch t {
	case ssa.I32:
		code.Op(wasm.OpI32WrapI64)
	case ssa.F32:
		code.Op(wasm.OpI32WrapI64).Op(wasm.OpF32ReinterpretI32)
	case ssa.F64:
		code.Op(wasm.OpF64ReinterpretI64)
	case ssa.V128:
		code.Op(wasm.OpI64x2Splat).Op(wasm.OpLocalGet, local+1).Op(wasm.OpI64x2ReplaceLane, 1)
	case ssa.FuncRef, ssa.ExternRef:
		code.Op(wasm.OpDrop).Const(t, ssa.Bits{})
	}
}

// toSlots is the reverse of fromSlots.
func toSlots(code *encode.Bytes, t ssa.Type, local int) {
	switch t {
	case ssa.I32:
		code.Op(wasm.OpI64ExtendI32U)
	case ssa.F32:
		code.Op(wasm.OpI32ReinterpretF32).Op(wasm.OpI64ExtendI32U)
	case ssa.F64:
		code.Op(wasm.OpI64ReinterpretF64)
	case ssa.V128:
		code.Op(wasm.OpI64x2ExtractLane, 0).Op(wasm.OpLocalGet, local).Op(wasm.OpI64x2ExtractLane, 1)
	case ssa.FuncRef, ssa.ExternRef:
		code.Op(wasm.OpRefIsNull).Op(wasm.OpI32Eqz).Op(wasm.OpI64ExtendI32U)
	}
}

func slotBytes(slots []uint64) []byte {
	bytes, _ := binary.Append(nil, binary.LittleEndian, slots)
	return bytes
}
