//go:build linux && (amd64 || arm64)

package native

import (
	"context"
	"slices"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/rt/vm"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/targets/inprocess"
)

// A signature's adapters move values between slots and the calling convention, so that the
// assembly need know only one signature in each direction. These are their function indices.
const (
	entryAdapter = iota // (code, context, buffer) calls code with the values in buffer
	exitAdapter         // has the signature itself, and calls exit(context, buffer)
)

// adapters returns the signature's adapters, which it compiles on first need.
func (s *signature) adapters() (*program, error) {
	if p := s.compiled.Load(); p != nil {
		return p, nil
	}
	s.compiling.Lock()
	defer s.compiling.Unlock()
	if p := s.compiled.Load(); p != nil {
		return p, nil
	}
	m := (*core.Module)(compiled.NewModule(nil, adapterModule(s.Sig)))
	code, err := m.Compile(context.Background(), core.Options{Target: inprocess.Target(), Level: core.O0, Jobs: 1})
	if err != nil {
		return nil, err
	}
	p, err := load((*compiled.Program)(code))
	if err != nil {
		return nil, err
	}
	p.isAdapter = true
	s.compiled.Store(p)
	return p, nil
}

// adapter returns the address of one of a signature's adapters, which then lasts as long as the store.
func (s *store) adapter(sig *signature, which uint32) (uintptr, error) {
	p, err := sig.adapters()
	if err != nil {
		return 0, err
	}
	if err := s.use(p); err != nil {
		return 0, err
	}
	return p.address(which), nil
}

func adapterModule(sig ssa.Sig) *ssa.Module {
	const adapted, entrySig, exitSig = 0, 1, 2
	m := &ssa.Module{
		Sigs: []ssa.Sig{
			adapted:  sig,
			entrySig: {Params: []ssa.Type{ssa.I64, ssa.I64, ssa.I64}},
			exitSig:  {Params: []ssa.Type{ssa.I64, ssa.I64}},
		},
		Funcs: []ssa.FuncDecl{
			entryAdapter: {Name: "entry", Sig: entrySig, Escapes: true, Body: new(ssa.Func)},
			exitAdapter:  {Name: "exit", Sig: adapted, Escapes: true, Body: new(ssa.Func)},
		},
	}
	start := func(index uint32) (*ssa.Cursor, []ssa.Value) {
		f := m.Funcs[index].Body
		f.Reset(m, index)
		return new(f.AtEnd(ssa.Entry)), f.Params(ssa.Entry)
	}

	c, params := start(entryAdapter)
	buffer := params[2]
	args := slices.Concat(params[:2], loadSlots(c, buffer, sig.Params))
	storeSlots(c, buffer, c.Call(nil, ssa.Inst{Op: ssa.CallForeign, Aux: adapted}, args...))
	c.Return()

	c, params = start(exitAdapter)
	c.Slots = append(c.Slots, ssa.Slot{Size: uint32(wordBytes * max(1, vm.StackSlots(&sig))), Align: wordBytes})
	slot := func() ssa.Value { return c.Emit(ssa.Inst{Op: ssa.SlotAddr, Type: ssa.I64}) }
	storeSlots(c, slot(), params)
	callee := c.Emit(ssa.Inst{Op: ssa.Context, Type: ssa.I64})
	c.Call(nil, ssa.Inst{Op: ssa.CallPtr, Aux: exitSig}, c.Int(ssa.I64, int64(exitAddress())), callee, slot())
	c.Return(loadSlots(c, slot(), sig.Results)...)
	return m
}

func loadSlots(c *ssa.Cursor, buffer ssa.Value, types []ssa.Type) (values []ssa.Value) {
	in := ssa.Inst{Op: ssa.Load, Flags: ssa.Safe, Aux: ssa.Raw}
	for _, in.Type = range types {
		values = append(values, c.Emit(in, buffer))
		in.Imm += int64(wordBytes * vm.Slots(in.Type))
	}
	return values
}

func storeSlots(c *ssa.Cursor, buffer ssa.Value, values []ssa.Value) {
	in := ssa.Inst{Op: ssa.Store, Flags: ssa.Safe, Aux: ssa.Raw}
	for _, v := range values {
		if c.Type(v) == ssa.F32 {
			v = c.Unary(ssa.Bitcast, ssa.I32, v)
		}
		if c.Type(v) == ssa.I32 {
			v = c.Unary(ssa.ExtendU, ssa.I64, v)
		}
		c.Emit(in, buffer, v)
		in.Imm += int64(c.Type(v).Size())
	}
}
