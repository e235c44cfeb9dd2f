package ssa

// MayTrap reports whether executing the instruction could stop the program.
func (in *Inst) MayTrap() bool { return in.Op.Has(Traps) && in.Flags&Safe == 0 }

// HasEffect reports whether the instruction must run even if nothing uses its result.
func (in *Inst) HasEffect() bool { return in.Op.Has(Writes|Terminates) || in.MayTrap() }

// IsPure reports whether the instruction may run anywhere that its operands are available.
func (in *Inst) IsPure() bool { return !in.Op.Has(Reads | Writes | Traps | Terminates | Pinned) }

// IsLoad reports whether op is Load or one of its extending forms.
func (op Op) IsLoad() bool { return Load <= op && op <= Load32U }

// IsStore reports whether op is Store or one of its truncating forms.
func (op Op) IsStore() bool { return Store <= op && op <= Store32 }

var narrowAccess = [256]uint8{
	Load8S: 1, Load8U: 1, Store8: 1,
	Load16S: 2, Load16U: 2, Store16: 2,
	Load32S: 4, Load32U: 4, Store32: 4,
}

// AccessSize returns the number of bytes that a load or store touches.
func (f *Func) AccessSize(v Value) int {
	if f.Op(v) == Store {
		return f.Type(f.Arg(v, 1)).Size()
	}
	return f.Op(v).AccessSize(f.Type(v))
}

// AccessSize returns the number of bytes that op touches to load or store a value of type t.
func (op Op) AccessSize(t Type) int {
	if op == Load || op == Store {
		return t.Size()
	}
	return int(narrowAccess[op])
}

// IsCompare reports whether op compares two integers.
func (op Op) IsCompare() bool { return Eq <= op && op <= GeU }

var comparisons = [256]struct{ negated, swapped Op }{
	Eq: {Ne, Eq}, Ne: {Eq, Ne},
	LtS: {GeS, GtS}, LeS: {GtS, GeS}, GtS: {LeS, LtS}, GeS: {LtS, LeS},
	LtU: {GeU, GtU}, LeU: {GtU, GeU}, GtU: {LeU, LtU}, GeU: {LtU, LeU},
	FEq: {FNe, FEq}, FNe: {FEq, FNe},
}

// Negated returns the comparison that is true when op is false, or Invalid if there is none.
func (op Op) Negated() Op { return comparisons[op].negated }

// Swapped returns the comparison that means op with its operands exchanged, or Invalid if there is none.
func (op Op) Swapped() Op { return comparisons[op].swapped }
