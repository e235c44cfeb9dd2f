package ssa

import "testing"

func TestAnOpWithoutARowMayDoAnything(t *testing.T) {
	in := Inst{Op: NumOps}
	if !in.Op.Has(Reads) || !in.Op.Has(Writes) || !in.MayTrap() || !in.HasEffect() || in.IsPure() || in.Op.CanEval() {
		t.Errorf("the zero row, %+v, rules something out", *in.Op.Info())
	}
}

func TestTableAgreesWithItself(t *testing.T) {
	for op := range NumOps {
		info := op.Info()
		if info.Name == "" || info.Class&(info.Class-1) != 0 || info.Traits&Traits(pure) != 0 {
			t.Errorf("%s needs a name, at most one class, and its effects in Effects", op)
		}
		if other := op.Negated(); other != Invalid && other.Negated() != op {
			t.Errorf("%s is the negation of %s, but not the reverse", other, op)
		}
		if other := op.Swapped(); other != Invalid && (other.Swapped() != op || other.Has(Signed) != op.Has(Signed)) {
			t.Errorf("%s is not %s with its operands exchanged", other, op)
		}
		if op.Is(IntDivide|IntCompare) && (op.Unsigned().Has(Signed) || op.Unsigned().Info().Class != info.Class) {
			t.Errorf("%s is not the unsigned form of %s", op.Unsigned(), op)
		}
	}
}
