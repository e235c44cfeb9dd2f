package ssa

import "strings"

// Cursor inserts instructions at one place in a function.
type Cursor struct {
	*Func
	Block  Block
	Before Value // None to append to Block
	At     Pos   // given to each new instruction
}

// AtEnd returns a cursor that appends to b.
func (f *Func) AtEnd(b Block) Cursor { return Cursor{Func: f, Block: b} }

// AheadOf returns a cursor that inserts before the instruction v, with v's position.
func (f *Func) AheadOf(v Value) Cursor { return Cursor{f, f.BlockOf(v), v, f.Pos(v)} }

// Emit inserts any instruction.
func (c *Cursor) Emit(in Inst, args ...Value) Value {
	v := c.NewInst(in, c.At, args...)
	c.Insert(v, c.Block, c.Before)
	return v
}

// Unary inserts an operation on x whose result has type t.
func (c *Cursor) Unary(op Op, t Type, x Value) Value { return c.Emit(Inst{Op: op, Type: t}, x) }

// Binary inserts a scalar operation on two values of one type. Its result has
// that type too, unless it is a comparison.
func (c *Cursor) Binary(op Op, x, y Value) Value {
	t := c.Type(x)
	if op.Is(Comparison) {
		t = I32
	}
	return c.Emit(Inst{Op: op, Type: t}, x, y)
}

// BinaryInt is Binary with a constant as second operand.
func (c *Cursor) BinaryInt(op Op, x Value, n int64) Value {
	return c.Binary(op, x, c.Int(c.Type(x), n))
}

// Select inserts a choice between x, if cond is true, and y.
func (c *Cursor) Select(cond, x, y Value) Value {
	return c.Emit(Inst{Op: Select, Type: c.Type(x)}, cond, x, y)
}

// TrapIf inserts a trap that is taken if cond is true.
func (c *Cursor) TrapIf(cond Value, kind TrapKind) { c.Emit(Inst{Op: TrapIf, Aux: uint32(kind)}, cond) }

// Call inserts any kind of call, whose type it fills in, and appends its results to buf.
func (c *Cursor) Call(buf []Value, in Inst, args ...Value) []Value {
	sig := c.Module.CallSig(&in)
	in.Type = sig.ResultType()
	call := c.Emit(in, args...)
	if len(sig.Results) == 1 {
		return append(buf, call)
	}
	for i, t := range sig.Results {
		buf = append(buf, c.Emit(Inst{Op: Result, Type: t, Aux: uint32(i)}, call))
	}
	return buf
}

// Jump ends the block with a jump.
func (c *Cursor) Jump(to Block, args ...Value) {
	c.Emit(Inst{Op: Jump})
	c.AddEdge(c.Block, to, args...)
}

// Branch ends the block with a branch to blocks that have no parameters.
func (c *Cursor) Branch(cond Value, ifTrue, ifFalse Block) Value {
	v := c.Emit(Inst{Op: Branch}, cond)
	c.AddEdge(c.Block, ifTrue)
	c.AddEdge(c.Block, ifFalse)
	return v
}

// Return ends the block by returning.
func (c *Cursor) Return(results ...Value) { c.Emit(Inst{Op: Return}, results...) }

// Trap ends the block with a trap.
func (c *Cursor) Trap(kind TrapKind) { c.Emit(Inst{Op: Trap, Aux: uint32(kind)}) }

// CallArgs returns the arguments of the call v, without the operands that choose the callee.
func (f *Func) CallArgs(v Value) []Value {
	return f.Args(v)[strings.IndexByte(f.Op(v).Info().Form, '*'):]
}
