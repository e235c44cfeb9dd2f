package ir

import (
	"errors"
	"fmt"
	"math"

	"github.com/sinter/sinter/internal/ssa"
)

// Func is a function. Unless it is imported, its methods add instructions to the
// end of the current block, which at first is the entry block.
type Func struct {
	builder *Builder
	name    string
	index   uint32
	results int

	body    *ssa.Func
	vars    ssa.Vars
	entry   *Block
	current *Block
	blocks  []*Block
	offset  int        // in the source
	distant []reaching // to be checked once the graph is complete
}

// reaching is the use of a value outside the block that made it.
type reaching struct {
	from, to ssa.Block
	user     string
	operand  int
	offset   int
}

func (f *Func) symbol() symbol {
	if f == nil {
		return symbol{}
	}
	return symbol{builder: f.builder, kind: ssa.OfFunc, index: f.index}
}

// Value is a constant, a parameter or the result of an instruction. It never
// changes, and can be used wherever every path has passed the place that made it.
type Value struct {
	owner *Func
	id    ssa.Value
	block ssa.Block // NoBlock for a constant
	typ   Type
}

// Type returns the value's type, which is 0 if making it was a mistake.
func (v Value) Type() Type { return v.typ }

func (f *Func) start() {
	f.body = new(ssa.Func)
	f.body.Reset(f.builder.module, f.index)
	f.builder.module.Funcs[f.index].Body = f.body
	f.vars.Reset(f.body)
	f.entry = &Block{owner: f, offset: noOffset, params: len(f.body.Params(ssa.Entry))}
	f.current, f.blocks = f.entry, []*Block{f.entry}
}

// fail reports the misuse of an instruction, and returns false.
func (f *Func) fail(what, format string, args ...any) bool {
	f.builder.misuse(f.name, f.offset, "%s: %s", what, fmt.Sprintf(format, args...))
	return false
}

// usable reports whether building may go on.
func (f *Func) usable(what string) bool {
	return f.builder.err == nil && (f.body != nil || f.fail(what, "an imported function has no body"))
}

// open reports whether the current block can take another instruction.
func (f *Func) open(what string) bool {
	return f.usable(what) && (!f.current.ended || f.fail(what, "the block has ended; begin another first"))
}

func (f *Func) checkType(what string, t Type) bool {
	return t.isValid() || f.fail(what, "%v is no type", t)
}

func (f *Func) cursor() *ssa.Cursor {
	return &ssa.Cursor{Func: f.body, Block: f.current.tail, At: ssa.Pos{Offset: uint32(max(0, f.offset))}}
}

func (f *Func) made(id ssa.Value, in ssa.Block) Value { return Value{f, id, in, Type(f.body.Type(id))} }

// operands unwraps the values that an instruction in the current block uses.
func (f *Func) operands(what string, values ...Value) ([]ssa.Value, bool) {
	if !f.open(what) {
		return nil, false
	}
	ids := make([]ssa.Value, len(values))
	for i, v := range values {
		if v.owner != f {
			return nil, f.fail(what, "operand %d is not a value of this function", i+1)
		}
		if v.block > ssa.Entry && v.block != f.current.tail {
			f.distant = append(f.distant, reaching{v.block, f.current.tail, what, i + 1, f.offset})
		}
		ids[i] = v.id
	}
	return ids, true
}

// At says where the instructions that follow come from, in bytes from the start of the builder's source.
func (f *Func) At(offset int) {
	if offset < 0 || int64(offset) > math.MaxUint32 {
		f.fail("at", "%d is no offset", offset)
	}
	f.offset = offset
}

// Param returns the function's parameter i.
func (f *Func) Param(i int) Value {
	if !f.usable("param") {
		return Value{}
	}
	return f.entry.Param(i)
}

// Var is a mutable variable of one function. It takes no memory, and has no address.
type Var struct {
	owner *Func
	id    ssa.Var
}

// Var declares a variable, which is zero until it is set.
func (f *Func) Var(t Type) Var {
	if !f.usable("var") || !f.checkType("var", t) {
		return Var{}
	}
	return Var{f, f.vars.New(ssa.Type(t))}
}

func (f *Func) checkVar(what string, x Var) bool {
	return f.open(what) && (x.owner == f || f.fail(what, "expected a variable of this function"))
}

// Get returns the value that a variable has at this point.
func (f *Func) Get(x Var) Value {
	if !f.checkVar("get", x) {
		return Value{}
	}
	return f.made(f.vars.Get(f.current.tail, x.id), f.current.tail)
}

// Set assigns to a variable.
func (f *Func) Set(x Var, v Value) {
	ids, ok := f.operands("set", v)
	if !ok || !f.checkVar("set", x) {
		return
	}
	if want := Type(f.vars.Type(x.id)); v.typ != want {
		f.fail("set", "the value has type %v, expected %v", v.typ, want)
	}
	f.vars.Set(f.current.tail, x.id, ids[0])
}

// Slot is memory in a function's stack frame. It lasts until the function
// returns, and its first contents are undefined.
type Slot struct {
	owner *Func
	index uint32
}

func (s Slot) symbol() symbol {
	if s.owner == nil {
		return symbol{}
	}
	return symbol{s.owner.builder, ssa.OfSlot, s.index, s.owner}
}

func (f *Func) finish(dom *ssa.Dominators) {
	dom.Compute(f.body)
	for i, b := range f.blocks {
		if !b.ended && dom.Reachable(b.tail) {
			f.builder.report(f.name, b.offset, fmt.Sprintf("block %d is reachable, but does not end in a jump, branch, switch, return or trap", i))
		}
	}
	for _, r := range f.distant {
		if dom.Reachable(r.to) && !(dom.Reachable(r.from) && dom.Dominates(r.from, r.to)) {
			f.builder.report(f.name, r.offset, fmt.Sprintf("%s: operand %d is not defined on every path to here; use a variable", r.user, r.operand))
		}
	}
	if f.builder.err != nil {
		return
	}
	f.vars.Resolve(dom)
	if e, ok := errors.AsType[*ssa.VerifyError](ssa.Verify(f.body)); ok {
		f.builder.report(f.name, noOffset, e.Message)
	}
	f.vars, f.distant = ssa.Vars{}, nil
}
