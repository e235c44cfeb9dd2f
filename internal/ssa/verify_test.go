package ssa

import (
	"strings"
	"testing"
)

// diamond is a valid function for tests to break.
type diamond struct {
	*Func
	left, right, join Block
	x, y, merged, sum Value
}

func newDiamond() diamond {
	d := diamond{Func: newFunc(Sig{Params: []Type{I32}, Results: []Type{I32}})}
	d.left, d.right, d.join = d.NewBlock(), d.NewBlock(), d.NewBlock()
	d.x, d.merged = d.Params(Entry)[0], d.AddParam(d.join, I32)
	c := d.AtEnd(Entry)
	c.Branch(d.x, d.left, d.right)
	c = d.AtEnd(d.left)
	d.y = c.BinaryInt(Mul, d.x, 3)
	c.Jump(d.join, d.y)
	c = d.AtEnd(d.right)
	c.Jump(d.join, d.x)
	c = d.AtEnd(d.join)
	d.sum = c.Binary(Add, d.merged, d.x)
	c.Return(d.sum)
	return d
}

func TestVerifyFindsEachFault(t *testing.T) {
	if err := Verify(newDiamond().Func); err != nil {
		t.Fatal(err)
	}
	for want, corrupt := range map[string]func(diamond){
		"function f: add (v8 in b3): operand 2 is not defined": func(d diamond) { d.SetArg(d.sum, 1, d.y) },

		"operand 1 is not defined":    func(d diamond) { d.SetArg(d.sum, 0, d.sum) },
		"argument 1 of successor 1":   func(d diamond) { d.SetArg(d.merged, 1, d.y) },
		"operand 2 has type i64":      func(d diamond) { d.SetArg(d.sum, 1, d.Int(I64, 1)) },
		"passes f32":                  func(d diamond) { d.SetArg(d.merged, 0, d.Zero(F32)) },
		"has 1 operands, expected 2":  func(d diamond) { d.SetArgs(d.sum, d.x) },
		"has 1 arguments for 2 edges": func(d diamond) { d.SetArgs(d.merged, d.x) },
		"operand 1 is missing":        func(d diamond) { d.AddParam(d.join, I32) },
		"which was removed":           func(d diamond) { d.Remove(d.y) },
		"is in no block":              func(d diamond) { d.Detach(d.y) },
		"expected a terminator":       func(d diamond) { d.RemoveTerminator(d.left) },
		"follows the block's term":    func(d diamond) { d.Detach(d.y); d.Insert(d.y, d.left, None) },
		"has 2 successors":            func(d diamond) { d.AddEdge(d.left, d.right) },
		"leads to the entry block":    func(d diamond) { d.Redirect(d.left, 0, Entry, d.x) },
		"does not match predecessor":  func(d diamond) { d.Succs(d.left)[0].Index = 1 },
		"use list is broken":          func(d diamond) { d.Args(d.sum)[1] = d.merged },
		"use list lacks 1":            func(d diamond) { d.Args(d.y)[1] = d.x },
		"instructions is broken":      func(d diamond) { d.values[d.y].block = d.right },
		"one copy":                    func(d diamond) { d.NewInst(Inst{Op: Const, Type: I32, Imm: 3}, Pos{}) },
		"is malformed":                func(d diamond) { d.Const(F32, Bits{1 << 32}) },
		"flag":                        func(d diamond) { d.Inst(d.sum).Flags = Safe },
		"field that it does not use":  func(d diamond) { d.Inst(d.sum).Imm = 1 },
		"there is no memory 0":        func(d diamond) { d.Inst(d.y).Op = Store },
		"inline site 1 of 0":          func(d diamond) { d.SetPos(d.y, Pos{Site: 1}) },
		"differ from the signature":   func(d diamond) { d.AddParam(Entry, I32) },
		"no table of cases":           func(d diamond) { d.Inst(d.Last(Entry)).Op = Switch },
		"must follow its call": func(d diamond) {
			m, c := d.Module, d.AheadOf(d.sum)
			m.Sigs = append(m.Sigs, Sig{Results: []Type{I32, I32}})
			last := c.Call(nil, Inst{Op: CallPtr, Aux: 1}, d.Int(I64, 0))[1]
			d.Detach(last)
			d.Insert(last, d.join, d.Last(d.join))
		},
	} {
		d := newDiamond()
		corrupt(d)
		if err := Verify(d.Func); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
