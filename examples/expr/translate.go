package main

// The parser emits instructions as it goes, with no syntax tree. Every value is a float.
//
//	expr    = operand { ("<" | ">" | "+" | "-" | "*" | "/") operand }
//	operand = number | name | name "(" expr ")" | "(" expr ")" | "-" operand
//	        | "if" expr "then" expr "else" expr
//	        | "let" name "=" expr "in" expr
//	        | "sum" name "=" expr "to" expr "of" expr

import (
	"fmt"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/core/ir"
)

var (
	unarySig  = ir.Sig{Params: []ir.Type{ir.F64}, Results: []ir.Type{ir.F64}}
	builtIn   = map[string]ir.Op{"sqrt": ir.FSqrt, "abs": ir.FAbs, "floor": ir.FFloor}
	operators = map[string]struct {
		precedence int
		op         ir.Op
	}{"<": {1, ir.FLt}, ">": {1, ir.FLt}, "+": {2, ir.FAdd}, "-": {2, ir.FSub}, "*": {3, ir.FMul}, "/": {3, ir.FDiv}}
)

type parser struct {
	scanner.Scanner
	token rune
	err   error // the first

	builder *ir.Builder
	f       *ir.Func
	names   map[string]ir.Value
	imports map[string]*ir.Func
}

// translate makes a module that exports the formula as a function of x.
func translate(source string) (*core.Module, error) {
	p := &parser{builder: ir.NewBuilder("formula", []byte(source)), imports: map[string]*ir.Func{}}
	p.Init(strings.NewReader(source)).Filename = "formula"
	p.Error = func(_ *scanner.Scanner, message string) { p.fail(message) }
	p.f = p.builder.Func("formula", unarySig)
	p.builder.Export("formula", p.f)
	p.names = map[string]ir.Value{"x": p.f.Param(0)}

	p.next()
	p.f.Return(p.expr(0))
	if p.token != scanner.EOF {
		p.fail("expected an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.builder.Finish()
}

func (p *parser) fail(message string) {
	if p.err == nil {
		p.err = fmt.Errorf("%s: %s", p.Position, message)
	}
}

// next returns the current token's text, and moves past it.
func (p *parser) next() string {
	text := p.TokenText()
	p.token = p.Scan()
	return text
}

func (p *parser) accept(text string) bool { return p.TokenText() == text && p.next() == text }

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail("expected " + strconv.Quote(text))
	}
}

// exprAfter reads a keyword and then an expression.
func (p *parser) exprAfter(keyword string) ir.Value {
	p.expect(keyword)
	return p.expr(0)
}

// expr reads operators that bind more tightly than the given precedence.
func (p *parser) expr(above int) ir.Value {
	left := p.operand()
	for operators[p.TokenText()].precedence > above {
		symbol := p.next()
		right := p.expr(operators[symbol].precedence)
		if symbol == ">" {
			left, right = right, left
		}
		if left = p.f.Op(operators[symbol].op, left, right); left.Type() == ir.I32 {
			left = p.f.Convert(ir.FromIntU, ir.F64, left)
		}
	}
	return left
}

func (p *parser) operand() ir.Value {
	p.f.At(p.Offset)
	switch text := p.TokenText(); {
	case p.accept("-"):
		return p.f.Op(ir.FNeg, p.operand())
	case text == "(":
		return p.parenthesized()
	case p.accept("if"):
		return p.conditional()
	case p.accept("let"):
		name := p.name()
		return p.with(name, p.exprAfter("="), "in")
	case p.accept("sum"):
		return p.sum()
	case p.names[text] != ir.Value{}:
		return p.names[p.next()]
	case builtIn[text] != "":
		return p.f.Op(builtIn[p.next()], p.parenthesized())
	case library[text] != nil:
		if p.imports[text] == nil {
			p.imports[text] = p.builder.ImportFunc("math", text, unarySig)
		}
		return p.f.Call(p.imports[p.next()], p.parenthesized())[0]
	}
	number, err := strconv.ParseFloat(p.TokenText(), 64)
	if err != nil {
		p.fail("expected a number or a known name")
	}
	p.next()
	return p.f.Float(ir.F64, number)
}

func (p *parser) parenthesized() ir.Value {
	v := p.exprAfter("(")
	p.expect(")")
	return v
}

func (p *parser) name() string {
	if p.token != scanner.Ident {
		p.fail("expected a name")
	}
	return p.next()
}

// with reads a keyword and an expression, in which name stands for v.
func (p *parser) with(name string, v ir.Value, keyword string) ir.Value {
	outer := p.names[name]
	defer func() { p.names[name] = outer }()
	p.names[name] = v
	return p.exprAfter(keyword)
}

// conditional joins its two arms through a parameter of a block.
func (p *parser) conditional() ir.Value {
	f := p.f
	yes, no, join := f.Block(), f.Block(), f.Block(ir.F64)
	f.Branch(f.Op(ir.FNe, p.expr(0), f.Float(ir.F64, 0)), yes, no)
	f.Begin(yes)
	f.Jump(join.With(p.exprAfter("then")))
	f.Begin(no)
	f.Jump(join.With(p.exprAfter("else")))
	f.Begin(join)
	return join.Param(0)
}

// sum keeps its state in variables, which the builder turns into such parameters.
func (p *parser) sum() ir.Value {
	f, name := p.f, p.name()
	index, total := f.Var(ir.F64), f.Var(ir.F64)
	test, body, done := f.Block(), f.Block(), f.Block()
	f.Set(index, p.exprAfter("="))
	f.Set(total, f.Float(ir.F64, 0))
	last := p.exprAfter("to")
	f.Jump(test)

	f.Begin(test)
	f.Branch(f.Op(ir.FLe, f.Get(index), last), body, done)

	f.Begin(body)
	term := p.with(name, f.Get(index), "of")
	f.Set(total, f.Op(ir.FAdd, f.Get(total), term))
	f.Set(index, f.Op(ir.FAdd, f.Get(index), f.Float(ir.F64, 1)))
	f.Jump(test)

	f.Begin(done)
	return f.Get(total)
}
