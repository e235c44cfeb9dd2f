package ssa

// Var names a mutable variable.
type Var int32

// Vars turns mutable variables into SSA values, for any control flow.
//
// Set and Get record assignments and reads. The calls for one block come in
// program order; blocks may come in any order, but all calls for one variable
// in one block must come before any for that variable in another. A read that
// its own block cannot answer gets a placeholder, which Resolve replaces (see
// resolve.go). A variable that was never assigned is zero. One that would need
// too many parameters goes to a stack slot (see demote.go).
type Vars struct {
	f      *Func
	vars   []variable
	events []varEvent
	resolver
}

type variable struct {
	typ  Type
	last int32 // latest event, or 0
}

// varEvent is what one block does with one variable.
type varEvent struct {
	block    Block
	read     Value // placeholder for the value on entry, or None
	assigned Value // the value on exit, or None
	previous int32
}

// Reset starts on the function f, with no variables.
func (s *Vars) Reset(f *Func) {
	s.f, s.vars = f, s.vars[:0]
	s.events = append(s.events[:0], varEvent{block: NoBlock})
}

// New declares a variable. Variables are numbered from 0.
func (s *Vars) New(t Type) Var {
	s.vars = append(s.vars, variable{typ: t})
	return Var(len(s.vars) - 1)
}

// Type returns x's type.
func (s *Vars) Type(x Var) Type { return s.vars[x].typ }

func (s *Vars) event(b Block, x Var) *varEvent {
	v := &s.vars[x]
	if s.events[v.last].block != b {
		s.events = append(s.events, varEvent{block: b, previous: v.last})
		v.last = int32(len(s.events) - 1)
	}
	return &s.events[v.last]
}

// Set assigns v to x in block b.
func (s *Vars) Set(b Block, x Var, v Value) { s.event(b, x).assigned = v }

// Get returns the value of x at the point that block b has reached.
func (s *Vars) Get(b Block, x Var) Value {
	e := s.event(b, x)
	if e.assigned != None {
		return e.assigned
	}
	if e.read == None {
		e.read = s.f.NewInst(Inst{Op: Param, Type: s.vars[x].typ}, Pos{})
	}
	return e.read
}

// RewriteUses makes the uses of v outside its own block read x instead.
func (s *Vars) RewriteUses(v Value, x Var) {
	for user, i := range s.f.Uses(v) {
		if b := s.f.UseBlock(user, i); b != s.f.BlockOf(v) {
			s.f.SetArg(user, i, s.Get(b, x))
		}
	}
}

// Assigned returns what block b has assigned to x so far, or None.
func (s *Vars) Assigned(b Block, x Var) Value {
	if e := &s.events[s.vars[x].last]; e.block == b {
		return e.assigned
	}
	return None
}
