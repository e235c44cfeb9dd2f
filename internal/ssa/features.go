package ssa

import "strings"

// Features is a set of things that a module may use, and that not every output has a place for.
type Features uint8

// The features.
const (
	TailCalls Features = 1 << iota
	Exceptions
	TypedReferences
)

// String names the features in f.
func (f Features) String() string {
	var names []string
	for i, name := range [...]string{"tail calls", "exception handling", "typed function references"} {
		if f>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// features returns those that an instruction uses.
func (in *Inst) features() (f Features) {
	trap := NoTrap
	if in.Op == Trap || in.Op == TrapIf {
		trap = TrapKind(in.Aux)
	}
	if in.Flags&Tail != 0 {
		f |= TailCalls
	}
	if in.Flags&Catches != 0 || in.Op.Is(Exception) || trap == TrapNullException {
		f |= Exceptions
	}
	if in.Op == CallRef || trap == TrapNullReference || trap == TrapNullFunction {
		f |= TypedReferences
	}
	return f
}

// DeclaredFeatures returns those that the declarations use.
func (m *Module) DeclaredFeatures() (f Features) {
	if len(m.Tags) > 0 {
		f |= Exceptions
	}
	refined := false
	for i := range m.Sigs {
		refined = refined || len(m.Sigs[i].Refined) > 0
	}
	for i := range m.Tables {
		refined = refined || m.Tables[i].Refined != Refinement{}
	}
	for i := range m.Globals {
		refined = refined || m.Globals[i].Refined != Refinement{}
	}
	for i := range m.Elems {
		refined = refined || m.Elems[i].Refined != Refinement{}
	}
	if refined {
		f |= TypedReferences
	}
	return f
}
