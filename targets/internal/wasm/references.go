package wasm

import (
	"slices"

	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/encode"
)

// In SSA only declarations say what a reference points to, and WebAssembly cannot narrow one
// without garbage collection's casts. So each value gets the least type that covers all its
// sources, which is never wider than the type that it had in a valid input. Locals are nullable,
// and a use that is not gets ref.as_non_null.
//
// From here on a Bitcast to a reference is ref.as_non_null, and a null constant may hold its own type.

// unknownHeap stands for a digest of no signature in the module. The decoder refuses it.
const unknownHeap = wasm.HeapType(wasm.MaxTypes)

// typeTable is the type section. If it may refer to itself, it starts with all the input's signatures.
type typeTable struct {
	types       encode.List
	typeNumbers map[string]uint32
	sigNumbers  []uint32 // by signature: 1 + its type, once it has one
	heaps       map[ssa.Heap]wasm.HeapType
}

func (w *writer) isTyped() bool { return w.module.Uses&ssa.TypedReferences != 0 }

func (w *writer) startTypes(input *ssa.Module) {
	w.typeTable = typeTable{typeNumbers: map[string]uint32{}, sigNumbers: make([]uint32, len(w.module.Sigs)), heaps: map[ssa.Heap]wasm.HeapType{}}
	for i := 0; i < len(input.Sigs) && w.isTyped(); i++ {
		w.heaps[input.Sigs[i].Heap()] = wasm.HeapType(w.typeOf(uint32(i)))
	}
}

// typeOf returns the type for a signature. A variadic one takes a pointer to its further arguments.
func (w *writer) typeOf(index uint32) uint32 {
	if w.sigNumbers[index] != 0 {
		return w.sigNumbers[index] - 1
	}
	sig := w.module.Sigs[index]
	if sig.Variadic {
		if len(sig.Refined) > 0 {
			sig.Refined = slices.Insert(slices.Clone(sig.Refined), len(sig.Params), ssa.Refinement{})
		}
		sig.Params, sig.Variadic = append(slices.Clip(sig.Params), ssa.I64), false
	}
	key := sig.Key()
	if w.typeNumbers[key] == 0 {
		const functionType = 0x60
		self, i := wasm.HeapType(w.types.Count), 0
		b := w.types.Add()
		b.Raw(functionType)
		for _, part := range [...][]ssa.Type{sig.Params, sig.Results} {
			b.Uint(len(part))
			for _, t := range part {
				b.ValType(w.valType(t, sig.Refinement(i), self))
				i++
			}
		}
		w.typeNumbers[key] = uint32(w.types.Count)
	}
	w.sigNumbers[index] = w.typeNumbers[key]
	return w.sigNumbers[index] - 1
}

func (w *writer) valType(t ssa.Type, r ssa.Refinement, self wasm.HeapType) wasm.ValType {
	if !t.IsRef() {
		return types[t].value
	}
	heap, known := w.heaps[r.Heap]
	switch {
	case r.Heap == ssa.AnyHeap:
		heap = types[t].value.Heap()
	case r.Heap == ssa.NoHeap:
		heap = types[t].none
	case r.Heap == ssa.SelfHeap:
		heap = self
	case !known:
		heap = unknownHeap
	}
	return wasm.Ref(heap, !r.NonNull)
}

// sigHeap returns the heap of the functions that have a signature of the input.
func (w *writer) sigHeap(sig uint32) wasm.HeapType { return wasm.HeapType(w.sigNumbers[sig] - 1) }

// signatureType returns the type of parameter i of a signature, or past the parameters that of a result.
func (w *writer) signatureType(sig uint32, t ssa.Type, i int) wasm.ValType {
	return w.valType(t, w.module.Sigs[sig].Refinement(i), w.sigHeap(sig))
}

// contentType returns the type of what a global or a table holds.
func (w *writer) contentType(kind ssa.Entity, index uint32) wasm.ValType {
	if kind == ssa.OfGlobal {
		return w.valType(w.module.Globals[index].Type, w.module.Globals[index].Refined, unknownHeap)
	}
	return w.valType(w.module.Tables[index].Elem, w.module.Tables[index].Refined, unknownHeap)
}

// valueType returns the type of the local that holds v.
func (e *encoder) valueType(v ssa.Value) wasm.ValType {
	if int(v) < len(e.refs) && e.refs[v] != 0 {
		return e.refs[v]
	}
	return types[e.f.Type(v)].value
}

func (e *encoder) sigOf(call *ssa.Inst) uint32 {
	if call.Op == ssa.Call {
		return e.module.Funcs[call.Aux].Sig
	}
	return call.Aux
}

// merges reports whether an instruction yields one of its operands.
func merges(in *ssa.Inst) bool {
	return in.Op == ssa.Param || in.Op == ssa.Select || in.Op == ssa.GlobalGet && accessesLocal(in)
}

// sourceType returns the type of a reference that is not merged from others.
func (e *encoder) sourceType(v ssa.Value) wasm.ValType {
	f, result := e.f, 0
	in := f.Inst(v)
	switch t := in.Type; in.Op {
	case ssa.RefFunc:
		return wasm.Ref(e.sigHeap(e.module.Funcs[in.Aux].Sig), true)
	case ssa.GlobalGet, ssa.TableGet:
		return e.contentType(in.Op.Info().Aux, in.Aux)
	case ssa.Result:
		in, result = f.Inst(f.Arg(v, 0)), int(in.Aux)
		fallthrough
	case ssa.Call, ssa.CallIndirect, ssa.CallRef:
		if sig := e.module.CalleeSig(in); result < len(sig.Results) {
			return e.signatureType(e.sigOf(in), t, len(sig.Params)+result)
		}
	}
	return types[f.Type(v)].value
}

// inferReferences propagates types from sources to merges until nothing changes. What has only null sources becomes null.
func (e *encoder) inferReferences() {
	f := e.f
	e.refs = scratch.Zeroed(e.refs, f.NumValues())
	var work []ssa.Value
	setType := func(v ssa.Value, t wasm.ValType) {
		e.refs[v] = t
		work = append(work, v)
	}
	for i, p := range f.Params(ssa.Entry) {
		if f.Type(p).IsRef() {
			setType(p, e.signatureType(e.module.Funcs[f.Index].Sig, f.Type(p), i))
		}
	}
	e.eachInst(func(v ssa.Value) {
		if f.Type(v).IsRef() && !merges(f.Inst(v)) {
			setType(v, wasm.Ref(e.sourceType(v).Heap(), true))
		}
	})
	isNull := func(v ssa.Value) bool { return e.refs[v] == 0 || e.refs[v].Heap() == types[f.Type(v)].none }
	for len(work) > 0 {
		v := scratch.Pop(&work)
		for user := range f.Uses(v) {
			if in := f.Inst(user); accessesLocal(in) && in.Op == ssa.GlobalSet {
				user = ssa.Value(in.Imm)
			}
			if !merges(f.Inst(user)) || isNull(v) {
				continue
			}
			t := wasm.Ref(e.refs[v].Heap(), true)
			if e.refs[user] != 0 && e.refs[user] != t {
				t = types[f.Type(v)].value
			}
			if e.refs[user] != t {
				setType(user, t)
			}
		}
	}
	for v := range ssa.Value(len(e.refs)) {
		if f.Op(v) != ssa.Invalid && f.Type(v).IsRef() && !f.IsConst(v) && isNull(v) {
			f.ReplaceAllUses(v, f.Zero(f.Type(v)))
		}
	}
}

// typeReferences gives each reference a type, and fits it to each use.
func (e *encoder) typeReferences() {
	f := e.f
	e.inferReferences()
	for v := range ssa.Value(len(e.refs)) {
		for i := range f.Args(v) {
			if t := f.Type(f.Arg(v, i)); t.IsRef() {
				e.coerce(v, i, e.wantedType(v, i, t))
			}
		}
	}
}

// wantedType returns what operand i of v, a reference of type t, must be.
func (e *encoder) wantedType(v ssa.Value, i int, t ssa.Type) wasm.ValType {
	f, m := e.f, e.module
	switch in := f.Inst(v); {
	case merges(in):
		return e.valueType(v)
	case accessesLocal(in):
		return e.valueType(ssa.Value(in.Imm))
	case in.Op == ssa.CallRef && i == 0:
		return wasm.Ref(e.sigHeap(in.Aux), true)
	case in.Op.Has(ssa.Calls):
		return e.signatureType(e.sigOf(in), t, i-len(f.Args(v))+len(f.CallArgs(v)))
	case in.Op == ssa.Return:
		return e.signatureType(m.Funcs[f.Index].Sig, t, len(f.Sig().Params)+i)
	case in.Op == ssa.Throw && in.Imm == hasPayload:
		return e.signatureType(m.Tags[in.Aux].Sig, t, i)
	case in.Op.Info().Aux == ssa.OfGlobal, in.Op.Info().Aux == ssa.OfTable:
		return e.contentType(in.Op.Info().Aux, in.Aux)
	}
	return types[t].value
}

func (e *encoder) coerce(user ssa.Value, i int, want wasm.ValType) {
	f := e.f
	x := f.Arg(user, i)
	switch has := e.valueType(x); {
	case want.Heap() == want.Heap().Top():
	case f.IsConst(x):
		x = f.Const(f.Type(x), ssa.Bits{uint64(want)})
	case has.Heap() != want.Heap():
		e.refuse(user, "WebAssembly needs a reference of a narrower type here than its source declares")
	}
	if !want.Nullable() && e.valueType(x).Nullable() {
		c := f.AheadOf(user)
		x = c.Unary(ssa.Bitcast, f.Type(x), x)
	}
	f.SetArg(user, i, x)
}
