package libm

import "github.com/sinter/sinter/internal/ssa"

// returnIf returns a result of their own for the arguments that meet a condition.
func (w *writer) returnIf(cond ssa.Value, result func() num) { w.returnEarly(cond, 0, result) }

// returnIfRare is returnIf for a condition that is seldom met.
func (w *writer) returnIfRare(cond ssa.Value, result func() num) {
	w.returnEarly(cond, ssa.LikelyLast, result)
}

// returnUnless is returnIfRare for the opposite condition.
func (w *writer) returnUnless(usual ssa.Value, result func() num) {
	w.returnIfRare(w.BinaryInt(ssa.Eq, usual, 0), result)
}

// returnIfTiny returns x if its square is too small to count. That keeps the sign of a zero.
func (w *writer) returnIfTiny(x num) {
	w.returnIfRare(w.within(x, 0x1p-28), func() num { return x })
}

func (w *writer) returnEarly(cond ssa.Value, hint ssa.Flags, result func() num) {
	met, other := w.NewBlock(), w.NewBlock()
	w.Inst(w.Branch(cond, met, other)).Flags |= hint
	w.Block = met
	value := result()
	w.Return(value)
	w.Block = other
}

// either yields the values of one of two cases, of which the first is the usual one.
func (w *writer) either(isUsual ssa.Value, usual, other func() []ssa.Value) (values []ssa.Value) {
	first, second, join := w.NewBlock(), w.NewBlock(), w.NewBlock()
	w.Inst(w.Branch(isUsual, first, second)).Flags |= ssa.LikelyFirst
	w.Block = first
	results := usual()
	for _, result := range results {
		values = append(values, w.AddParam(join, w.Type(result)))
	}
	w.Jump(join, results...)
	w.Block = second
	results = other()
	w.Jump(join, results...)
	w.Block = join
	return values
}

// these is a case of either that has nothing to work out.
func these(values ...ssa.Value) func() []ssa.Value { return func() []ssa.Value { return values } }
