package meaning

import (
	"testing"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

func TestRulesFollowFromNames(t *testing.T) {
	for op, want := range map[wasm.Op]Rule{
		wasm.OpI64DivU:                {Plain, ssa.DivU, ssa.NoShape, ssa.I64, 2},
		wasm.OpF32Trunc:               {Plain, ssa.FTrunc, ssa.NoShape, ssa.F32, 1},
		wasm.OpI32TruncF64U:           {Plain, ssa.ToIntU, ssa.NoShape, ssa.I32, 1},
		wasm.OpF64Gt:                  {Swapped, ssa.FLt, ssa.NoShape, ssa.I32, 2},
		wasm.OpF64Load:                {Access, ssa.Load, ssa.NoShape, ssa.F64, 1},
		wasm.OpTableFill:              {State, ssa.TableFill, ssa.NoShape, ssa.Void, 3},
		wasm.OpF32x4Add:               {Plain, ssa.VFAdd, ssa.F32x4, ssa.V128, 2},
		wasm.OpF32x4Splat:             {Plain, ssa.VSplat, ssa.F32x4, ssa.V128, 1},
		wasm.OpI16x8NarrowI32x4U:      {Plain, ssa.VNarrowU, ssa.I16x8, ssa.V128, 2},
		wasm.OpI32x4TruncSatF32x4S:    {Plain, ssa.VToIntSatS, ssa.F32x4, ssa.V128, 1},
		wasm.OpI64x2RelaxedLaneselect: {Plain, ssa.VBitselect, ssa.NoShape, ssa.V128, 3},
		wasm.OpCall:                   {},
		wasm.OpThrow:                  {},
		wasm.OpRefAsNonNull:           {},
	} {
		if got := *Of(op); got != want {
			t.Errorf("%s: got %+v, want %+v", op, got, want)
		}
	}
}

// A namesake is found by spelling alone, so it might be one that takes other operands.
func TestOperandsAndShapesFitTheOp(t *testing.T) {
	for op := range wasm.Op(wasm.NumOps) {
		r := Of(op)
		if r.Form != Plain && r.Form != Swapped && r.Form != Lane && r.Form != Access {
			continue
		}
		info := r.Op.Info()
		operands, _ := info.Letters()
		fitsShape := info.Shapes.Has(r.Shape) || info.Shapes == 0 && r.Shape == ssa.NoShape
		if len(operands) != int(r.Operands) || !fitsShape {
			t.Errorf("%s has the rule %+v, which does not fit the form %q and the shapes %q", op, *r, info.Form, info.Shapes)
		}
	}
}
