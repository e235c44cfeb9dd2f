// Package meaning says what each WebAssembly operation is in SSA. The front end
// reads the table one way, and the wasm target the other.
package meaning

import (
	"strings"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// Rule says how to translate an operation that does not change the flow of control.
type Rule struct {
	Form  Form
	Op    ssa.Op
	Shape ssa.Shape

	// From the operation's description in package wasm.
	Result   ssa.Type
	Operands uint8
}

// Form is the way in which a rule's op is put to use.
type Form uint8

// The forms.
const (
	Control     Form = iota // there is no rule
	Plain                   // op of the operands
	Swapped                 // op of two operands, exchanged
	WithZero                // op of the operand and zero
	Lane                    // op of the operands, on the lane that the instruction names
	Product                 // the product of two operands, each widened by op
	Access                  // a load or a store
	LoadInto                // a scalar load, which op makes into a vector
	StoreFrom               // a scalar store, of the lane that op extracts
	State                   // op on the global, memory, table, segment or function that the instruction names
	MultiplyAdd             // op of the third operand and the rounded product of the first two
	ByteDot                 // the saturated sums of neighbouring products of signed bytes; with a third operand, added to that in pairs
	Const
	VectorConst
	Null
	Shuffle
	Select
	Drop
	LocalGet
	LocalSet
	LocalTee
)

func scalar(op ssa.Op) Rule                 { return Rule{Form: Plain, Op: op} }
func withZero(op ssa.Op) Rule               { return Rule{Form: WithZero, Op: op} }
func access(op ssa.Op) Rule                 { return Rule{Form: Access, Op: op} }
func state(op ssa.Op) Rule                  { return Rule{Form: State, Op: op} }
func vector(op ssa.Op, s ssa.Shape) Rule    { return Rule{Form: Plain, Op: op, Shape: s} }
func swapped(op ssa.Op, s ssa.Shape) Rule   { return Rule{Form: Swapped, Op: op, Shape: s} }
func onLane(op ssa.Op, s ssa.Shape) Rule    { return Rule{Form: Lane, Op: op, Shape: s} }
func productOf(op ssa.Op, s ssa.Shape) Rule { return Rule{Form: Product, Op: op, Shape: s} }
func loadInto(op ssa.Op, s ssa.Shape) Rule  { return Rule{Form: LoadInto, Op: op, Shape: s} }
func storeFrom(op ssa.Op, s ssa.Shape) Rule { return Rule{Form: StoreFrom, Op: op, Shape: s} }

// LaneAccess gives the scalar load and store for one lane of each shape.
var LaneAccess = [ssa.NumShapes]struct{ Load, Store ssa.Op }{
	ssa.I8x16: {ssa.Load8U, ssa.Store8},
	ssa.I16x8: {ssa.Load16U, ssa.Store16},
	ssa.I32x4: {ssa.Load, ssa.Store},
	ssa.I64x2: {ssa.Load, ssa.Store},
}

// Of returns the rule for op, which callers must not change.
func Of(op wasm.Op) *Rule { return &rules[op] }

// Type returns the SSA type for t, or Void if there is none.
func Type(t wasm.ValType) ssa.Type {
	switch t {
	case wasm.I32:
		return ssa.I32
	case wasm.I64:
		return ssa.I64
	case wasm.F32:
		return ssa.F32
	case wasm.F64:
		return ssa.F64
	case wasm.V128:
		return ssa.V128
	}
	if !t.IsRef() {
		return ssa.Void
	}
	switch t.Heap().Top() {
	case wasm.HeapExtern:
		return ssa.ExternRef
	case wasm.HeapExn:
		return ssa.ExnRef
	}
	return ssa.FuncRef
}

func init() {
	for op := range wasm.Op(wasm.NumOps) {
		switch r, info := &rules[op], op.Info(); {
		case r.Form == State:
			r.Operands = uint8(strings.IndexByte(r.Op.Info().Form, ':'))
		case r.Operands == 0:
			r.Operands, r.Result = uint8(info.In.Len()), Type(info.Out)
		}
	}
}

var rules = [wasm.NumOps]Rule{
	wasm.OpDrop:         {Form: Drop},
	wasm.OpSelect:       {Form: Select},
	wasm.OpSelectTyped:  {Form: Select},
	wasm.OpLocalGet:     {Form: LocalGet},
	wasm.OpLocalSet:     {Form: LocalSet},
	wasm.OpLocalTee:     {Form: LocalTee},
	wasm.OpI32Const:     {Form: Const},
	wasm.OpI64Const:     {Form: Const},
	wasm.OpF32Const:     {Form: Const},
	wasm.OpF64Const:     {Form: Const},
	wasm.OpV128Const:    {Form: VectorConst},
	wasm.OpRefNull:      {Form: Null},
	wasm.OpRefIsNull:    {Form: Plain, Op: ssa.IsNull, Result: ssa.I32, Operands: 1},
	wasm.OpI8x16Shuffle: {Form: Shuffle},

	wasm.OpRefFunc:    state(ssa.RefFunc),
	wasm.OpDataDrop:   state(ssa.SegmentDrop),
	wasm.OpGlobalGet:  state(ssa.GlobalGet),
	wasm.OpGlobalSet:  state(ssa.GlobalSet),
	wasm.OpMemorySize: state(ssa.MemorySize),
	wasm.OpMemoryGrow: state(ssa.MemoryGrow),
	wasm.OpMemoryCopy: state(ssa.MemoryCopy),
	wasm.OpMemoryFill: state(ssa.MemoryFill),
	wasm.OpMemoryInit: state(ssa.MemoryInit),
	wasm.OpTableGet:   state(ssa.TableGet),
	wasm.OpTableSet:   state(ssa.TableSet),
	wasm.OpTableSize:  state(ssa.TableSize),
	wasm.OpTableGrow:  state(ssa.TableGrow),
	wasm.OpTableFill:  state(ssa.TableFill),
	wasm.OpTableCopy:  state(ssa.TableCopy),
	wasm.OpTableInit:  state(ssa.TableInit),
	wasm.OpElemDrop:   state(ssa.ElemDrop),

	wasm.OpI32Load:           access(ssa.Load),
	wasm.OpI32Load8S:         access(ssa.Load8S),
	wasm.OpI32Load8U:         access(ssa.Load8U),
	wasm.OpI32Load16S:        access(ssa.Load16S),
	wasm.OpI32Load16U:        access(ssa.Load16U),
	wasm.OpI32Store:          access(ssa.Store),
	wasm.OpI32Store8:         access(ssa.Store8),
	wasm.OpI32Store16:        access(ssa.Store16),
	wasm.OpI32Eqz:            withZero(ssa.Eq),
	wasm.OpI32Eq:             scalar(ssa.Eq),
	wasm.OpI32Ne:             scalar(ssa.Ne),
	wasm.OpI32LtS:            scalar(ssa.LtS),
	wasm.OpI32LtU:            scalar(ssa.LtU),
	wasm.OpI32GtS:            scalar(ssa.GtS),
	wasm.OpI32GtU:            scalar(ssa.GtU),
	wasm.OpI32LeS:            scalar(ssa.LeS),
	wasm.OpI32LeU:            scalar(ssa.LeU),
	wasm.OpI32GeS:            scalar(ssa.GeS),
	wasm.OpI32GeU:            scalar(ssa.GeU),
	wasm.OpI32Clz:            scalar(ssa.Clz),
	wasm.OpI32Ctz:            scalar(ssa.Ctz),
	wasm.OpI32Popcnt:         scalar(ssa.Popcnt),
	wasm.OpI32Add:            scalar(ssa.Add),
	wasm.OpI32Sub:            scalar(ssa.Sub),
	wasm.OpI32Mul:            scalar(ssa.Mul),
	wasm.OpI32DivS:           scalar(ssa.DivS),
	wasm.OpI32DivU:           scalar(ssa.DivU),
	wasm.OpI32RemS:           scalar(ssa.RemS),
	wasm.OpI32RemU:           scalar(ssa.RemU),
	wasm.OpI32And:            scalar(ssa.And),
	wasm.OpI32Or:             scalar(ssa.Or),
	wasm.OpI32Xor:            scalar(ssa.Xor),
	wasm.OpI32Shl:            scalar(ssa.Shl),
	wasm.OpI32ShrS:           scalar(ssa.ShrS),
	wasm.OpI32ShrU:           scalar(ssa.ShrU),
	wasm.OpI32Rotl:           scalar(ssa.Rotl),
	wasm.OpI32Rotr:           scalar(ssa.Rotr),
	wasm.OpI32WrapI64:        scalar(ssa.Wrap),
	wasm.OpI32TruncF32S:      scalar(ssa.ToIntS),
	wasm.OpI32TruncF32U:      scalar(ssa.ToIntU),
	wasm.OpI32TruncF64S:      scalar(ssa.ToIntS),
	wasm.OpI32TruncF64U:      scalar(ssa.ToIntU),
	wasm.OpI32ReinterpretF32: scalar(ssa.Bitcast),
	wasm.OpI32Extend8S:       scalar(ssa.Extend8S),
	wasm.OpI32Extend16S:      scalar(ssa.Extend16S),
	wasm.OpI32TruncSatF32S:   scalar(ssa.ToIntSatS),
	wasm.OpI32TruncSatF32U:   scalar(ssa.ToIntSatU),
	wasm.OpI32TruncSatF64S:   scalar(ssa.ToIntSatS),
	wasm.OpI32TruncSatF64U:   scalar(ssa.ToIntSatU),

	wasm.OpI64Load:           access(ssa.Load),
	wasm.OpI64Load8S:         access(ssa.Load8S),
	wasm.OpI64Load8U:         access(ssa.Load8U),
	wasm.OpI64Load16S:        access(ssa.Load16S),
	wasm.OpI64Load16U:        access(ssa.Load16U),
	wasm.OpI64Load32S:        access(ssa.Load32S),
	wasm.OpI64Load32U:        access(ssa.Load32U),
	wasm.OpI64Store:          access(ssa.Store),
	wasm.OpI64Store8:         access(ssa.Store8),
	wasm.OpI64Store16:        access(ssa.Store16),
	wasm.OpI64Store32:        access(ssa.Store32),
	wasm.OpI64Eqz:            withZero(ssa.Eq),
	wasm.OpI64Eq:             scalar(ssa.Eq),
	wasm.OpI64Ne:             scalar(ssa.Ne),
	wasm.OpI64LtS:            scalar(ssa.LtS),
	wasm.OpI64LtU:            scalar(ssa.LtU),
	wasm.OpI64GtS:            scalar(ssa.GtS),
	wasm.OpI64GtU:            scalar(ssa.GtU),
	wasm.OpI64LeS:            scalar(ssa.LeS),
	wasm.OpI64LeU:            scalar(ssa.LeU),
	wasm.OpI64GeS:            scalar(ssa.GeS),
	wasm.OpI64GeU:            scalar(ssa.GeU),
	wasm.OpI64Clz:            scalar(ssa.Clz),
	wasm.OpI64Ctz:            scalar(ssa.Ctz),
	wasm.OpI64Popcnt:         scalar(ssa.Popcnt),
	wasm.OpI64Add:            scalar(ssa.Add),
	wasm.OpI64Sub:            scalar(ssa.Sub),
	wasm.OpI64Mul:            scalar(ssa.Mul),
	wasm.OpI64DivS:           scalar(ssa.DivS),
	wasm.OpI64DivU:           scalar(ssa.DivU),
	wasm.OpI64RemS:           scalar(ssa.RemS),
	wasm.OpI64RemU:           scalar(ssa.RemU),
	wasm.OpI64And:            scalar(ssa.And),
	wasm.OpI64Or:             scalar(ssa.Or),
	wasm.OpI64Xor:            scalar(ssa.Xor),
	wasm.OpI64Shl:            scalar(ssa.Shl),
	wasm.OpI64ShrS:           scalar(ssa.ShrS),
	wasm.OpI64ShrU:           scalar(ssa.ShrU),
	wasm.OpI64Rotl:           scalar(ssa.Rotl),
	wasm.OpI64Rotr:           scalar(ssa.Rotr),
	wasm.OpI64ExtendI32S:     scalar(ssa.ExtendS),
	wasm.OpI64ExtendI32U:     scalar(ssa.ExtendU),
	wasm.OpI64TruncF32S:      scalar(ssa.ToIntS),
	wasm.OpI64TruncF32U:      scalar(ssa.ToIntU),
	wasm.OpI64TruncF64S:      scalar(ssa.ToIntS),
	wasm.OpI64TruncF64U:      scalar(ssa.ToIntU),
	wasm.OpI64ReinterpretF64: scalar(ssa.Bitcast),
	wasm.OpI64Extend8S:       scalar(ssa.Extend8S),
	wasm.OpI64Extend16S:      scalar(ssa.Extend16S),
	wasm.OpI64Extend32S:      scalar(ssa.Extend32S),
	wasm.OpI64TruncSatF32S:   scalar(ssa.ToIntSatS),
	wasm.OpI64TruncSatF32U:   scalar(ssa.ToIntSatU),
	wasm.OpI64TruncSatF64S:   scalar(ssa.ToIntSatS),
	wasm.OpI64TruncSatF64U:   scalar(ssa.ToIntSatU),

	wasm.OpF32Load:           access(ssa.Load),
	wasm.OpF32Store:          access(ssa.Store),
	wasm.OpF32Eq:             scalar(ssa.FEq),
	wasm.OpF32Ne:             scalar(ssa.FNe),
	wasm.OpF32Lt:             scalar(ssa.FLt),
	wasm.OpF32Gt:             swapped(ssa.FLt, ssa.NoShape),
	wasm.OpF32Le:             scalar(ssa.FLe),
	wasm.OpF32Ge:             swapped(ssa.FLe, ssa.NoShape),
	wasm.OpF32Abs:            scalar(ssa.FAbs),
	wasm.OpF32Neg:            scalar(ssa.FNeg),
	wasm.OpF32Ceil:           scalar(ssa.FCeil),
	wasm.OpF32Floor:          scalar(ssa.FFloor),
	wasm.OpF32Trunc:          scalar(ssa.FTrunc),
	wasm.OpF32Nearest:        scalar(ssa.FNearest),
	wasm.OpF32Sqrt:           scalar(ssa.FSqrt),
	wasm.OpF32Add:            scalar(ssa.FAdd),
	wasm.OpF32Sub:            scalar(ssa.FSub),
	wasm.OpF32Mul:            scalar(ssa.FMul),
	wasm.OpF32Div:            scalar(ssa.FDiv),
	wasm.OpF32Min:            scalar(ssa.FMin),
	wasm.OpF32Max:            scalar(ssa.FMax),
	wasm.OpF32Copysign:       scalar(ssa.FCopysign),
	wasm.OpF32ConvertI32S:    scalar(ssa.FromIntS),
	wasm.OpF32ConvertI32U:    scalar(ssa.FromIntU),
	wasm.OpF32ConvertI64S:    scalar(ssa.FromIntS),
	wasm.OpF32ConvertI64U:    scalar(ssa.FromIntU),
	wasm.OpF32DemoteF64:      scalar(ssa.Demote),
	wasm.OpF32ReinterpretI32: scalar(ssa.Bitcast),

	wasm.OpF64Load:           access(ssa.Load),
	wasm.OpF64Store:          access(ssa.Store),
	wasm.OpF64Eq:             scalar(ssa.FEq),
	wasm.OpF64Ne:             scalar(ssa.FNe),
	wasm.OpF64Lt:             scalar(ssa.FLt),
	wasm.OpF64Gt:             swapped(ssa.FLt, ssa.NoShape),
	wasm.OpF64Le:             scalar(ssa.FLe),
	wasm.OpF64Ge:             swapped(ssa.FLe, ssa.NoShape),
	wasm.OpF64Abs:            scalar(ssa.FAbs),
	wasm.OpF64Neg:            scalar(ssa.FNeg),
	wasm.OpF64Ceil:           scalar(ssa.FCeil),
	wasm.OpF64Floor:          scalar(ssa.FFloor),
	wasm.OpF64Trunc:          scalar(ssa.FTrunc),
	wasm.OpF64Nearest:        scalar(ssa.FNearest),
	wasm.OpF64Sqrt:           scalar(ssa.FSqrt),
	wasm.OpF64Add:            scalar(ssa.FAdd),
	wasm.OpF64Sub:            scalar(ssa.FSub),
	wasm.OpF64Mul:            scalar(ssa.FMul),
	wasm.OpF64Div:            scalar(ssa.FDiv),
	wasm.OpF64Min:            scalar(ssa.FMin),
	wasm.OpF64Max:            scalar(ssa.FMax),
	wasm.OpF64Copysign:       scalar(ssa.FCopysign),
	wasm.OpF64ConvertI32S:    scalar(ssa.FromIntS),
	wasm.OpF64ConvertI32U:    scalar(ssa.FromIntU),
	wasm.OpF64ConvertI64S:    scalar(ssa.FromIntS),
	wasm.OpF64ConvertI64U:    scalar(ssa.FromIntU),
	wasm.OpF64PromoteF32:     scalar(ssa.Promote),
	wasm.OpF64ReinterpretI64: scalar(ssa.Bitcast),

	wasm.OpV128Load:        access(ssa.Load),
	wasm.OpV128Load8x8S:    loadInto(ssa.VExtendLowS, ssa.I16x8),
	wasm.OpV128Load8x8U:    loadInto(ssa.VExtendLowU, ssa.I16x8),
	wasm.OpV128Load16x4S:   loadInto(ssa.VExtendLowS, ssa.I32x4),
	wasm.OpV128Load16x4U:   loadInto(ssa.VExtendLowU, ssa.I32x4),
	wasm.OpV128Load32x2S:   loadInto(ssa.VExtendLowS, ssa.I64x2),
	wasm.OpV128Load32x2U:   loadInto(ssa.VExtendLowU, ssa.I64x2),
	wasm.OpV128Load8Splat:  loadInto(ssa.VSplat, ssa.I8x16),
	wasm.OpV128Load16Splat: loadInto(ssa.VSplat, ssa.I16x8),
	wasm.OpV128Load32Splat: loadInto(ssa.VSplat, ssa.I32x4),
	wasm.OpV128Load64Splat: loadInto(ssa.VSplat, ssa.I64x2),
	wasm.OpV128Store:       access(ssa.Store),
	wasm.OpV128Not:         vector(ssa.VNot, ssa.NoShape),
	wasm.OpV128And:         vector(ssa.VAnd, ssa.NoShape),
	wasm.OpV128Andnot:      vector(ssa.VAndNot, ssa.NoShape),
	wasm.OpV128Or:          vector(ssa.VOr, ssa.NoShape),
	wasm.OpV128Xor:         vector(ssa.VXor, ssa.NoShape),
	wasm.OpV128Bitselect:   vector(ssa.VBitselect, ssa.NoShape),
	wasm.OpV128AnyTrue:     vector(ssa.VAnyTrue, ssa.NoShape),
	wasm.OpV128Load8Lane:   loadInto(ssa.VReplace, ssa.I8x16),
	wasm.OpV128Load16Lane:  loadInto(ssa.VReplace, ssa.I16x8),
	wasm.OpV128Load32Lane:  loadInto(ssa.VReplace, ssa.I32x4),
	wasm.OpV128Load64Lane:  loadInto(ssa.VReplace, ssa.I64x2),
	wasm.OpV128Store8Lane:  storeFrom(ssa.VExtract, ssa.I8x16),
	wasm.OpV128Store16Lane: storeFrom(ssa.VExtract, ssa.I16x8),
	wasm.OpV128Store32Lane: storeFrom(ssa.VExtract, ssa.I32x4),
	wasm.OpV128Store64Lane: storeFrom(ssa.VExtract, ssa.I64x2),
	wasm.OpV128Load32Zero:  loadInto(ssa.VFromScalar, ssa.I32x4),
	wasm.OpV128Load64Zero:  loadInto(ssa.VFromScalar, ssa.I64x2),

	wasm.OpI8x16Swizzle:      vector(ssa.VSwizzle, ssa.NoShape),
	wasm.OpI8x16Splat:        vector(ssa.VSplat, ssa.I8x16),
	wasm.OpI8x16ExtractLaneS: onLane(ssa.VExtractS, ssa.I8x16),
	wasm.OpI8x16ExtractLaneU: onLane(ssa.VExtract, ssa.I8x16),
	wasm.OpI8x16ReplaceLane:  onLane(ssa.VReplace, ssa.I8x16),
	wasm.OpI8x16Eq:           vector(ssa.VEq, ssa.I8x16),
	wasm.OpI8x16Ne:           vector(ssa.VNe, ssa.I8x16),
	wasm.OpI8x16LtS:          vector(ssa.VLtS, ssa.I8x16),
	wasm.OpI8x16LtU:          vector(ssa.VLtU, ssa.I8x16),
	wasm.OpI8x16GtS:          swapped(ssa.VLtS, ssa.I8x16),
	wasm.OpI8x16GtU:          swapped(ssa.VLtU, ssa.I8x16),
	wasm.OpI8x16LeS:          vector(ssa.VLeS, ssa.I8x16),
	wasm.OpI8x16LeU:          vector(ssa.VLeU, ssa.I8x16),
	wasm.OpI8x16GeS:          swapped(ssa.VLeS, ssa.I8x16),
	wasm.OpI8x16GeU:          swapped(ssa.VLeU, ssa.I8x16),
	wasm.OpI8x16Abs:          vector(ssa.VAbs, ssa.I8x16),
	wasm.OpI8x16Neg:          vector(ssa.VNeg, ssa.I8x16),
	wasm.OpI8x16Popcnt:       vector(ssa.VPopcnt, ssa.I8x16),
	wasm.OpI8x16AllTrue:      vector(ssa.VAllTrue, ssa.I8x16),
	wasm.OpI8x16Bitmask:      vector(ssa.VBitmask, ssa.I8x16),
	wasm.OpI8x16NarrowI16x8S: vector(ssa.VNarrowS, ssa.I8x16),
	wasm.OpI8x16NarrowI16x8U: vector(ssa.VNarrowU, ssa.I8x16),
	wasm.OpI8x16Shl:          vector(ssa.VShl, ssa.I8x16),
	wasm.OpI8x16ShrS:         vector(ssa.VShrS, ssa.I8x16),
	wasm.OpI8x16ShrU:         vector(ssa.VShrU, ssa.I8x16),
	wasm.OpI8x16Add:          vector(ssa.VAdd, ssa.I8x16),
	wasm.OpI8x16AddSatS:      vector(ssa.VAddSatS, ssa.I8x16),
	wasm.OpI8x16AddSatU:      vector(ssa.VAddSatU, ssa.I8x16),
	wasm.OpI8x16Sub:          vector(ssa.VSub, ssa.I8x16),
	wasm.OpI8x16SubSatS:      vector(ssa.VSubSatS, ssa.I8x16),
	wasm.OpI8x16SubSatU:      vector(ssa.VSubSatU, ssa.I8x16),
	wasm.OpI8x16MinS:         vector(ssa.VMinS, ssa.I8x16),
	wasm.OpI8x16MinU:         vector(ssa.VMinU, ssa.I8x16),
	wasm.OpI8x16MaxS:         vector(ssa.VMaxS, ssa.I8x16),
	wasm.OpI8x16MaxU:         vector(ssa.VMaxU, ssa.I8x16),
	wasm.OpI8x16AvgrU:        vector(ssa.VAvgrU, ssa.I8x16),

	wasm.OpI16x8Splat:                vector(ssa.VSplat, ssa.I16x8),
	wasm.OpI16x8ExtractLaneS:         onLane(ssa.VExtractS, ssa.I16x8),
	wasm.OpI16x8ExtractLaneU:         onLane(ssa.VExtract, ssa.I16x8),
	wasm.OpI16x8ReplaceLane:          onLane(ssa.VReplace, ssa.I16x8),
	wasm.OpI16x8Eq:                   vector(ssa.VEq, ssa.I16x8),
	wasm.OpI16x8Ne:                   vector(ssa.VNe, ssa.I16x8),
	wasm.OpI16x8LtS:                  vector(ssa.VLtS, ssa.I16x8),
	wasm.OpI16x8LtU:                  vector(ssa.VLtU, ssa.I16x8),
	wasm.OpI16x8GtS:                  swapped(ssa.VLtS, ssa.I16x8),
	wasm.OpI16x8GtU:                  swapped(ssa.VLtU, ssa.I16x8),
	wasm.OpI16x8LeS:                  vector(ssa.VLeS, ssa.I16x8),
	wasm.OpI16x8LeU:                  vector(ssa.VLeU, ssa.I16x8),
	wasm.OpI16x8GeS:                  swapped(ssa.VLeS, ssa.I16x8),
	wasm.OpI16x8GeU:                  swapped(ssa.VLeU, ssa.I16x8),
	wasm.OpI16x8ExtaddPairwiseI8x16S: vector(ssa.VAddPairsS, ssa.I16x8),
	wasm.OpI16x8ExtaddPairwiseI8x16U: vector(ssa.VAddPairsU, ssa.I16x8),
	wasm.OpI16x8Abs:                  vector(ssa.VAbs, ssa.I16x8),
	wasm.OpI16x8Neg:                  vector(ssa.VNeg, ssa.I16x8),
	wasm.OpI16x8Q15mulrSatS:          vector(ssa.VQ15MulrSatS, ssa.I16x8),
	wasm.OpI16x8AllTrue:              vector(ssa.VAllTrue, ssa.I16x8),
	wasm.OpI16x8Bitmask:              vector(ssa.VBitmask, ssa.I16x8),
	wasm.OpI16x8NarrowI32x4S:         vector(ssa.VNarrowS, ssa.I16x8),
	wasm.OpI16x8NarrowI32x4U:         vector(ssa.VNarrowU, ssa.I16x8),
	wasm.OpI16x8ExtendLowI8x16S:      vector(ssa.VExtendLowS, ssa.I16x8),
	wasm.OpI16x8ExtendHighI8x16S:     vector(ssa.VExtendHighS, ssa.I16x8),
	wasm.OpI16x8ExtendLowI8x16U:      vector(ssa.VExtendLowU, ssa.I16x8),
	wasm.OpI16x8ExtendHighI8x16U:     vector(ssa.VExtendHighU, ssa.I16x8),
	wasm.OpI16x8Shl:                  vector(ssa.VShl, ssa.I16x8),
	wasm.OpI16x8ShrS:                 vector(ssa.VShrS, ssa.I16x8),
	wasm.OpI16x8ShrU:                 vector(ssa.VShrU, ssa.I16x8),
	wasm.OpI16x8Add:                  vector(ssa.VAdd, ssa.I16x8),
	wasm.OpI16x8AddSatS:              vector(ssa.VAddSatS, ssa.I16x8),
	wasm.OpI16x8AddSatU:              vector(ssa.VAddSatU, ssa.I16x8),
	wasm.OpI16x8Sub:                  vector(ssa.VSub, ssa.I16x8),
	wasm.OpI16x8SubSatS:              vector(ssa.VSubSatS, ssa.I16x8),
	wasm.OpI16x8SubSatU:              vector(ssa.VSubSatU, ssa.I16x8),
	wasm.OpI16x8Mul:                  vector(ssa.VMul, ssa.I16x8),
	wasm.OpI16x8MinS:                 vector(ssa.VMinS, ssa.I16x8),
	wasm.OpI16x8MinU:                 vector(ssa.VMinU, ssa.I16x8),
	wasm.OpI16x8MaxS:                 vector(ssa.VMaxS, ssa.I16x8),
	wasm.OpI16x8MaxU:                 vector(ssa.VMaxU, ssa.I16x8),
	wasm.OpI16x8AvgrU:                vector(ssa.VAvgrU, ssa.I16x8),
	wasm.OpI16x8ExtmulLowI8x16S:      productOf(ssa.VExtendLowS, ssa.I16x8),
	wasm.OpI16x8ExtmulHighI8x16S:     productOf(ssa.VExtendHighS, ssa.I16x8),
	wasm.OpI16x8ExtmulLowI8x16U:      productOf(ssa.VExtendLowU, ssa.I16x8),
	wasm.OpI16x8ExtmulHighI8x16U:     productOf(ssa.VExtendHighU, ssa.I16x8),

	wasm.OpI32x4Splat:                vector(ssa.VSplat, ssa.I32x4),
	wasm.OpI32x4ExtractLane:          onLane(ssa.VExtract, ssa.I32x4),
	wasm.OpI32x4ReplaceLane:          onLane(ssa.VReplace, ssa.I32x4),
	wasm.OpI32x4Eq:                   vector(ssa.VEq, ssa.I32x4),
	wasm.OpI32x4Ne:                   vector(ssa.VNe, ssa.I32x4),
	wasm.OpI32x4LtS:                  vector(ssa.VLtS, ssa.I32x4),
	wasm.OpI32x4LtU:                  vector(ssa.VLtU, ssa.I32x4),
	wasm.OpI32x4GtS:                  swapped(ssa.VLtS, ssa.I32x4),
	wasm.OpI32x4GtU:                  swapped(ssa.VLtU, ssa.I32x4),
	wasm.OpI32x4LeS:                  vector(ssa.VLeS, ssa.I32x4),
	wasm.OpI32x4LeU:                  vector(ssa.VLeU, ssa.I32x4),
	wasm.OpI32x4GeS:                  swapped(ssa.VLeS, ssa.I32x4),
	wasm.OpI32x4GeU:                  swapped(ssa.VLeU, ssa.I32x4),
	wasm.OpI32x4ExtaddPairwiseI16x8S: vector(ssa.VAddPairsS, ssa.I32x4),
	wasm.OpI32x4ExtaddPairwiseI16x8U: vector(ssa.VAddPairsU, ssa.I32x4),
	wasm.OpI32x4Abs:                  vector(ssa.VAbs, ssa.I32x4),
	wasm.OpI32x4Neg:                  vector(ssa.VNeg, ssa.I32x4),
	wasm.OpI32x4AllTrue:              vector(ssa.VAllTrue, ssa.I32x4),
	wasm.OpI32x4Bitmask:              vector(ssa.VBitmask, ssa.I32x4),
	wasm.OpI32x4ExtendLowI16x8S:      vector(ssa.VExtendLowS, ssa.I32x4),
	wasm.OpI32x4ExtendHighI16x8S:     vector(ssa.VExtendHighS, ssa.I32x4),
	wasm.OpI32x4ExtendLowI16x8U:      vector(ssa.VExtendLowU, ssa.I32x4),
	wasm.OpI32x4ExtendHighI16x8U:     vector(ssa.VExtendHighU, ssa.I32x4),
	wasm.OpI32x4Shl:                  vector(ssa.VShl, ssa.I32x4),
	wasm.OpI32x4ShrS:                 vector(ssa.VShrS, ssa.I32x4),
	wasm.OpI32x4ShrU:                 vector(ssa.VShrU, ssa.I32x4),
	wasm.OpI32x4Add:                  vector(ssa.VAdd, ssa.I32x4),
	wasm.OpI32x4Sub:                  vector(ssa.VSub, ssa.I32x4),
	wasm.OpI32x4Mul:                  vector(ssa.VMul, ssa.I32x4),
	wasm.OpI32x4MinS:                 vector(ssa.VMinS, ssa.I32x4),
	wasm.OpI32x4MinU:                 vector(ssa.VMinU, ssa.I32x4),
	wasm.OpI32x4MaxS:                 vector(ssa.VMaxS, ssa.I32x4),
	wasm.OpI32x4MaxU:                 vector(ssa.VMaxU, ssa.I32x4),
	wasm.OpI32x4DotI16x8S:            vector(ssa.VDotS, ssa.I32x4),
	wasm.OpI32x4ExtmulLowI16x8S:      productOf(ssa.VExtendLowS, ssa.I32x4),
	wasm.OpI32x4ExtmulHighI16x8S:     productOf(ssa.VExtendHighS, ssa.I32x4),
	wasm.OpI32x4ExtmulLowI16x8U:      productOf(ssa.VExtendLowU, ssa.I32x4),
	wasm.OpI32x4ExtmulHighI16x8U:     productOf(ssa.VExtendHighU, ssa.I32x4),
	wasm.OpI32x4TruncSatF32x4S:       vector(ssa.VToIntSatS, ssa.F32x4),
	wasm.OpI32x4TruncSatF32x4U:       vector(ssa.VToIntSatU, ssa.F32x4),
	wasm.OpI32x4TruncSatF64x2SZero:   vector(ssa.VToIntSatS, ssa.F64x2),
	wasm.OpI32x4TruncSatF64x2UZero:   vector(ssa.VToIntSatU, ssa.F64x2),

	wasm.OpI64x2Splat:            vector(ssa.VSplat, ssa.I64x2),
	wasm.OpI64x2ExtractLane:      onLane(ssa.VExtract, ssa.I64x2),
	wasm.OpI64x2ReplaceLane:      onLane(ssa.VReplace, ssa.I64x2),
	wasm.OpI64x2Abs:              vector(ssa.VAbs, ssa.I64x2),
	wasm.OpI64x2Neg:              vector(ssa.VNeg, ssa.I64x2),
	wasm.OpI64x2AllTrue:          vector(ssa.VAllTrue, ssa.I64x2),
	wasm.OpI64x2Bitmask:          vector(ssa.VBitmask, ssa.I64x2),
	wasm.OpI64x2ExtendLowI32x4S:  vector(ssa.VExtendLowS, ssa.I64x2),
	wasm.OpI64x2ExtendHighI32x4S: vector(ssa.VExtendHighS, ssa.I64x2),
	wasm.OpI64x2ExtendLowI32x4U:  vector(ssa.VExtendLowU, ssa.I64x2),
	wasm.OpI64x2ExtendHighI32x4U: vector(ssa.VExtendHighU, ssa.I64x2),
	wasm.OpI64x2Shl:              vector(ssa.VShl, ssa.I64x2),
	wasm.OpI64x2ShrS:             vector(ssa.VShrS, ssa.I64x2),
	wasm.OpI64x2ShrU:             vector(ssa.VShrU, ssa.I64x2),
	wasm.OpI64x2Add:              vector(ssa.VAdd, ssa.I64x2),
	wasm.OpI64x2Sub:              vector(ssa.VSub, ssa.I64x2),
	wasm.OpI64x2Mul:              vector(ssa.VMul, ssa.I64x2),
	wasm.OpI64x2Eq:               vector(ssa.VEq, ssa.I64x2),
	wasm.OpI64x2Ne:               vector(ssa.VNe, ssa.I64x2),
	wasm.OpI64x2LtS:              vector(ssa.VLtS, ssa.I64x2),
	wasm.OpI64x2GtS:              swapped(ssa.VLtS, ssa.I64x2),
	wasm.OpI64x2LeS:              vector(ssa.VLeS, ssa.I64x2),
	wasm.OpI64x2GeS:              swapped(ssa.VLeS, ssa.I64x2),
	wasm.OpI64x2ExtmulLowI32x4S:  productOf(ssa.VExtendLowS, ssa.I64x2),
	wasm.OpI64x2ExtmulHighI32x4S: productOf(ssa.VExtendHighS, ssa.I64x2),
	wasm.OpI64x2ExtmulLowI32x4U:  productOf(ssa.VExtendLowU, ssa.I64x2),
	wasm.OpI64x2ExtmulHighI32x4U: productOf(ssa.VExtendHighU, ssa.I64x2),

	wasm.OpF32x4Splat:           vector(ssa.VSplat, ssa.F32x4),
	wasm.OpF32x4ExtractLane:     onLane(ssa.VExtract, ssa.F32x4),
	wasm.OpF32x4ReplaceLane:     onLane(ssa.VReplace, ssa.F32x4),
	wasm.OpF32x4Eq:              vector(ssa.VFEq, ssa.F32x4),
	wasm.OpF32x4Ne:              vector(ssa.VFNe, ssa.F32x4),
	wasm.OpF32x4Lt:              vector(ssa.VFLt, ssa.F32x4),
	wasm.OpF32x4Gt:              swapped(ssa.VFLt, ssa.F32x4),
	wasm.OpF32x4Le:              vector(ssa.VFLe, ssa.F32x4),
	wasm.OpF32x4Ge:              swapped(ssa.VFLe, ssa.F32x4),
	wasm.OpF32x4DemoteF64x2Zero: vector(ssa.VDemote, ssa.F32x4),
	wasm.OpF32x4Ceil:            vector(ssa.VFCeil, ssa.F32x4),
	wasm.OpF32x4Floor:           vector(ssa.VFFloor, ssa.F32x4),
	wasm.OpF32x4Trunc:           vector(ssa.VFTrunc, ssa.F32x4),
	wasm.OpF32x4Nearest:         vector(ssa.VFNearest, ssa.F32x4),
	wasm.OpF32x4Abs:             vector(ssa.VFAbs, ssa.F32x4),
	wasm.OpF32x4Neg:             vector(ssa.VFNeg, ssa.F32x4),
	wasm.OpF32x4Sqrt:            vector(ssa.VFSqrt, ssa.F32x4),
	wasm.OpF32x4Add:             vector(ssa.VFAdd, ssa.F32x4),
	wasm.OpF32x4Sub:             vector(ssa.VFSub, ssa.F32x4),
	wasm.OpF32x4Mul:             vector(ssa.VFMul, ssa.F32x4),
	wasm.OpF32x4Div:             vector(ssa.VFDiv, ssa.F32x4),
	wasm.OpF32x4Min:             vector(ssa.VFMin, ssa.F32x4),
	wasm.OpF32x4Max:             vector(ssa.VFMax, ssa.F32x4),
	wasm.OpF32x4Pmin:            vector(ssa.VFPMin, ssa.F32x4),
	wasm.OpF32x4Pmax:            vector(ssa.VFPMax, ssa.F32x4),
	wasm.OpF32x4ConvertI32x4S:   vector(ssa.VFromIntS, ssa.F32x4),
	wasm.OpF32x4ConvertI32x4U:   vector(ssa.VFromIntU, ssa.F32x4),

	wasm.OpF64x2Splat:            vector(ssa.VSplat, ssa.F64x2),
	wasm.OpF64x2ExtractLane:      onLane(ssa.VExtract, ssa.F64x2),
	wasm.OpF64x2ReplaceLane:      onLane(ssa.VReplace, ssa.F64x2),
	wasm.OpF64x2Eq:               vector(ssa.VFEq, ssa.F64x2),
	wasm.OpF64x2Ne:               vector(ssa.VFNe, ssa.F64x2),
	wasm.OpF64x2Lt:               vector(ssa.VFLt, ssa.F64x2),
	wasm.OpF64x2Gt:               swapped(ssa.VFLt, ssa.F64x2),
	wasm.OpF64x2Le:               vector(ssa.VFLe, ssa.F64x2),
	wasm.OpF64x2Ge:               swapped(ssa.VFLe, ssa.F64x2),
	wasm.OpF64x2PromoteLowF32x4:  vector(ssa.VPromote, ssa.F64x2),
	wasm.OpF64x2Ceil:             vector(ssa.VFCeil, ssa.F64x2),
	wasm.OpF64x2Floor:            vector(ssa.VFFloor, ssa.F64x2),
	wasm.OpF64x2Trunc:            vector(ssa.VFTrunc, ssa.F64x2),
	wasm.OpF64x2Nearest:          vector(ssa.VFNearest, ssa.F64x2),
	wasm.OpF64x2Abs:              vector(ssa.VFAbs, ssa.F64x2),
	wasm.OpF64x2Neg:              vector(ssa.VFNeg, ssa.F64x2),
	wasm.OpF64x2Sqrt:             vector(ssa.VFSqrt, ssa.F64x2),
	wasm.OpF64x2Add:              vector(ssa.VFAdd, ssa.F64x2),
	wasm.OpF64x2Sub:              vector(ssa.VFSub, ssa.F64x2),
	wasm.OpF64x2Mul:              vector(ssa.VFMul, ssa.F64x2),
	wasm.OpF64x2Div:              vector(ssa.VFDiv, ssa.F64x2),
	wasm.OpF64x2Min:              vector(ssa.VFMin, ssa.F64x2),
	wasm.OpF64x2Max:              vector(ssa.VFMax, ssa.F64x2),
	wasm.OpF64x2Pmin:             vector(ssa.VFPMin, ssa.F64x2),
	wasm.OpF64x2Pmax:             vector(ssa.VFPMax, ssa.F64x2),
	wasm.OpF64x2ConvertLowI32x4S: vector(ssa.VFromIntS, ssa.F64x2),
	wasm.OpF64x2ConvertLowI32x4U: vector(ssa.VFromIntU, ssa.F64x2),

	// Each relaxed operation has one meaning on every target.
	wasm.OpI8x16RelaxedSwizzle:           vector(ssa.VSwizzle, ssa.NoShape),
	wasm.OpI32x4RelaxedTruncF32x4S:       vector(ssa.VToIntSatS, ssa.F32x4),
	wasm.OpI32x4RelaxedTruncF32x4U:       vector(ssa.VToIntSatU, ssa.F32x4),
	wasm.OpI32x4RelaxedTruncF64x2SZero:   vector(ssa.VToIntSatS, ssa.F64x2),
	wasm.OpI32x4RelaxedTruncF64x2UZero:   vector(ssa.VToIntSatU, ssa.F64x2),
	wasm.OpF32x4RelaxedMadd:              {Form: MultiplyAdd, Op: ssa.VFAdd, Shape: ssa.F32x4},
	wasm.OpF32x4RelaxedNmadd:             {Form: MultiplyAdd, Op: ssa.VFSub, Shape: ssa.F32x4},
	wasm.OpF64x2RelaxedMadd:              {Form: MultiplyAdd, Op: ssa.VFAdd, Shape: ssa.F64x2},
	wasm.OpF64x2RelaxedNmadd:             {Form: MultiplyAdd, Op: ssa.VFSub, Shape: ssa.F64x2},
	wasm.OpI8x16RelaxedLaneselect:        vector(ssa.VBitselect, ssa.NoShape),
	wasm.OpI16x8RelaxedLaneselect:        vector(ssa.VBitselect, ssa.NoShape),
	wasm.OpI32x4RelaxedLaneselect:        vector(ssa.VBitselect, ssa.NoShape),
	wasm.OpI64x2RelaxedLaneselect:        vector(ssa.VBitselect, ssa.NoShape),
	wasm.OpF32x4RelaxedMin:               vector(ssa.VFMin, ssa.F32x4),
	wasm.OpF32x4RelaxedMax:               vector(ssa.VFMax, ssa.F32x4),
	wasm.OpF64x2RelaxedMin:               vector(ssa.VFMin, ssa.F64x2),
	wasm.OpF64x2RelaxedMax:               vector(ssa.VFMax, ssa.F64x2),
	wasm.OpI16x8RelaxedQ15mulrS:          vector(ssa.VQ15MulrSatS, ssa.I16x8),
	wasm.OpI16x8RelaxedDotI8x16I7x16S:    {Form: ByteDot},
	wasm.OpI32x4RelaxedDotI8x16I7x16AddS: {Form: ByteDot},
}
