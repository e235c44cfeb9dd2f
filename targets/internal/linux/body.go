package linux

// The runtime is written in a small notation for lowered SSA. Its values are 64-bit
// words, and an operand may be a val or an integer. A Go method of body that emits
// code is a macro; through routine it becomes a function, which exists only if
// something calls it. So a file holds just the parts of the runtime that it needs.

import (
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/targets/internal/elf"
)

// body is a function of the runtime that is being built.
type body struct {
	*linker
	at   ssa.Cursor
	vars ssa.Vars
	// leave ends the current block by returning a word.
	leave func(result val)
}

// val is a value, or a variable, which is read wherever it is used. A comparison yields an
// I32, and so may what comes from a guest; they are zero-extended where a word is needed.
type val struct {
	b        *body
	v        ssa.Value // None for a variable
	variable ssa.Var
}

// define adds a function to the runtime. If build does not end it, it returns zeros.
func (l *linker) define(name string, sig ssa.Sig, build func(b *body, params []val)) *elf.Symbol {
	symbol := &elf.Symbol{Name: name, IsFunc: true}
	f, index := new(ssa.Func), l.runtime.declare(symbol, sig)
	l.runtime.module.Funcs[index].Body = f
	f.Reset(l.runtime.module, index)
	b := &body{linker: l, at: f.AtEnd(ssa.Entry)}
	b.vars.Reset(f)
	b.leave = func(result val) { b.at.Return(result.as(sig.Results[0]).value()) }
	build(b, b.wrap(f.Params(ssa.Entry)))
	var zeros []ssa.Value
	for _, t := range sig.Results {
		zeros = append(zeros, f.Zero(t))
	}
	b.at.Return(zeros...)
	var dominators ssa.Dominators
	dominators.Compute(f)
	b.vars.Resolve(&dominators)
	return symbol
}

// words returns the signature of a function from n words to one.
func words(n int) ssa.Sig {
	sig := ssa.Sig{Results: []ssa.Type{ssa.I64}}
	for range n {
		sig.Params = append(sig.Params, ssa.I64)
	}
	return sig
}

// routine calls the function of the given name, which build defines on first need.
func (b *body) routine(name string, build func(b *body, params []val), args ...any) val {
	if b.routines[name] == nil {
		b.routines[name] = b.define(namePrefix+name, words(len(args)), build)
	}
	return b.call(b.routines[name], args...)
}

// call calls a function from words to a word.
func (b *body) call(function *elf.Symbol, args ...any) val {
	return b.callAs(function, words(len(args)), b.allWords(args)...)[0]
}

func (b *body) callAs(function *elf.Symbol, sig ssa.Sig, args ...val) []val {
	return b.emitCall(ssa.Inst{Op: ssa.Call, Aux: b.runtime.declare(function, sig)}, args)
}

func (b *body) callPointer(sig ssa.Sig, function val, args ...val) []val {
	return b.emitCall(ssa.Inst{Op: ssa.CallPtr, Aux: b.runtime.addSig(sig)}, append([]val{function}, args...))
}

func (b *body) emitCall(in ssa.Inst, args []val) []val {
	return b.wrap(b.at.Call(nil, in, values(args)...))
}

func values(list []val) []ssa.Value {
	out := make([]ssa.Value, len(list))
	for i, x := range list {
		out[i] = x.value()
	}
	return out
}

func (b *body) wrap(list []ssa.Value) []val {
	out := make([]val, len(list))
	for i, v := range list {
		out[i] = val{b: b, v: v}
	}
	return out
}

func (b *body) emit(in ssa.Inst, args ...val) val {
	return val{b: b, v: b.at.Emit(in, values(args)...)}
}

func (b *body) word(x any) val {
	switch x := x.(type) {
	case val:
		return val{b: b, v: x.as(ssa.I64).value()}
	case int:
		return b.word(int64(x))
	case uint64:
		return b.word(int64(x))
	}
	return val{b: b, v: b.at.Int(ssa.I64, x.(int64))}
}

func (b *body) allWords(list []any) []val {
	out := make([]val, len(list))
	for i, x := range list {
		out[i] = b.word(x)
	}
	return out
}

func (b *body) variable(initial any) val {
	x := val{b: b, variable: b.vars.New(ssa.I64)}
	x.set(initial)
	return x
}

func (x val) set(to any) { x.b.vars.Set(x.b.at.Block, x.variable, x.b.word(to).v) }

func (x val) value() ssa.Value {
	if x.v == ssa.None {
		return x.b.vars.Get(x.b.at.Block, x.variable)
	}
	return x.v
}

func (x val) typ() ssa.Type { return x.b.at.Type(x.value()) }

// as converts between the integer types.
func (x val) as(t ssa.Type) val {
	switch n, isConst := x.b.at.IntValue(x.value()); {
	case x.typ() == t:
		return x
	case t == ssa.I64:
		return x.b.emit(ssa.Inst{Op: ssa.ExtendU, Type: t}, x)
	case isConst:
		return val{b: x.b, v: x.b.at.Int(t, n)}
	}
	return x.b.emit(ssa.Inst{Op: ssa.Wrap, Type: t}, x)
}

func (x val) op(op ssa.Op, y any) val {
	b := x.b
	v := b.at.Binary(op, b.word(x).v, b.word(y).v)
	if op == ssa.DivU || op == ssa.RemU {
		b.at.Inst(v).Flags = ssa.Safe
	}
	return val{b: b, v: v}
}

func (x val) add(y any) val   { return x.op(ssa.Add, y) }
func (x val) sub(y any) val   { return x.op(ssa.Sub, y) }
func (x val) mul(y any) val   { return x.op(ssa.Mul, y) }
func (x val) div(y int) val   { return x.op(ssa.DivU, y) }
func (x val) rem(y int) val   { return x.op(ssa.RemU, y) }
func (x val) and(y any) val   { return x.op(ssa.And, y) }
func (x val) or(y any) val    { return x.op(ssa.Or, y) }
func (x val) shl(y any) val   { return x.op(ssa.Shl, y) }
func (x val) shr(y any) val   { return x.op(ssa.ShrU, y) }
func (x val) eq(y any) val    { return x.op(ssa.Eq, y) }
func (x val) ne(y any) val    { return x.op(ssa.Ne, y) }
func (x val) below(y any) val { return x.op(ssa.LtU, y) }
func (x val) above(y any) val { return x.op(ssa.GtU, y) }
func (x val) min(y any) val   { return x.below(y).choose(x, y) }
func (x val) negative() val   { return x.op(ssa.LtS, 0) }
func (x val) not() val        { return x.eq(0) }

func (x val) without(bits any) val { return x.sub(x.and(bits)) }

// both is true if neither x nor y is zero.
func both(x, y val) val { return x.ne(0).and(y.ne(0)) }

// signed32 takes the low half of x for a C int.
func (x val) signed32() val {
	return x.b.emit(ssa.Inst{Op: ssa.Extend32S, Type: ssa.I64}, x.b.word(x))
}

// condition returns an I32 that is true unless x is zero.
func (x val) condition() val {
	if x.typ() == ssa.I32 {
		return x
	}
	return x.ne(0)
}

func (x val) choose(ifTrue, ifFalse any) val {
	return x.b.emit(ssa.Inst{Op: ssa.Select, Type: ssa.I64}, x.condition(), x.b.word(ifTrue), x.b.word(ifFalse))
}

func (x val) access(op ssa.Op, t ssa.Type, offset int, value ...val) val {
	in := ssa.Inst{Op: op, Type: t, Flags: ssa.Safe, Aux: ssa.Raw, Imm: int64(offset)}
	return x.b.emit(in, append([]val{x}, value...)...)
}

func (x val) loadAs(t ssa.Type, offset int) val { return x.access(ssa.Load, t, offset) }
func (x val) load(offset int) val               { return x.access(ssa.Load, ssa.I64, offset) }
func (x val) load32(offset int) val             { return x.access(ssa.Load32U, ssa.I64, offset) }
func (x val) load16(offset int) val             { return x.access(ssa.Load16U, ssa.I64, offset) }
func (x val) load8(offset int) val              { return x.access(ssa.Load8U, ssa.I64, offset) }

// storeValue stores a value as wide as its type.
func (x val) storeValue(offset int, v val) { x.access(ssa.Store, ssa.Void, offset, v) }
func (x val) store32(offset int, v any)    { x.access(ssa.Store32, ssa.Void, offset, x.b.word(v)) }
func (x val) store16(offset int, v any)    { x.access(ssa.Store16, ssa.Void, offset, x.b.word(v)) }
func (x val) store8(offset int, v any)     { x.access(ssa.Store8, ssa.Void, offset, x.b.word(v)) }

// store stores consecutive words.
func (x val) store(offset int, list ...any) {
	for i, v := range list {
		x.storeValue(offset+8*i, x.b.word(v))
	}
}

// slot returns the address of new room in the frame.
func (b *body) slot(size int) val {
	b.at.Slots = append(b.at.Slots, ssa.Slot{Size: uint32(max(size, 1)), Align: 16})
	return b.emit(ssa.Inst{Op: ssa.SlotAddr, Type: ssa.I64, Aux: uint32(len(b.at.Slots) - 1)})
}

// record returns the address of the given words in the frame.
func (b *body) record(list ...any) val {
	address := b.slot(8 * len(list))
	address.store(0, list...)
	return address
}

func (b *body) context() val { return b.emit(ssa.Inst{Op: ssa.Context, Type: ssa.I64}) }

func (b *body) addressOf(symbol *elf.Symbol) val {
	return b.emit(ssa.Inst{Op: ssa.DataAddr, Type: ssa.I64, Aux: b.runtime.datum(symbol)})
}

// constant returns the address of read-only bytes.
func (b *body) constant(bytes string) val {
	if b.constants[bytes] == nil {
		b.constants[bytes] = new(elf.Symbol)
		place(b.constants[bytes], b.file.Constants, []byte(bytes), 1)
	}
	return b.addressOf(b.constants[bytes])
}

// static returns the address of zeroed memory that all instances share.
func (b *body) static(name string, size uint64) val {
	if b.statics[name] == nil {
		b.statics[name] = &elf.Symbol{Name: namePrefix + name, Section: b.file.Zeros, Offset: b.file.Zeros.Append(nil, size, 16), Size: size}
		b.file.List(b.statics[name])
	}
	return b.addressOf(b.statics[name])
}

// text returns the address of a C string.
func (b *body) text(s string) val { return b.constant(s + "\x00") }

// ret returns a word. What is emitted next, up to the end of the construct around it, is dropped.
func (b *body) ret(result any) {
	b.leave(b.word(result))
	b.at.Block = b.at.NewBlock()
}

func (b *body) retIf(cond val, result any) { b.when(cond, func() { b.ret(result) }) }

// returnAll returns any number of values, of any types.
func (b *body) returnAll(results []val) {
	b.at.Return(values(results)...)
	b.at.Block = b.at.NewBlock()
}

func (b *body) when(cond val, then func()) { b.either(cond, then, nil) }

func (b *body) either(cond val, then, otherwise func()) {
	yes, no := b.at.NewBlock(), b.at.NewBlock()
	b.at.Branch(cond.condition().value(), yes, no)
	b.at.Block = yes
	then()
	done := no
	if otherwise != nil {
		done = b.at.NewBlock()
		b.at.Jump(done)
		b.at.Block = no
		otherwise()
	}
	b.at.Jump(done)
	b.at.Block = done
}

// loop repeats code, which goes on only while the conditions that it gives to proceed hold.
func (b *body) loop(code func(proceed func(val))) {
	head, done := b.at.NewBlock(), b.at.NewBlock()
	b.at.Jump(head)
	b.at.Block = head
	code(func(cond val) {
		next := b.at.NewBlock()
		b.at.Branch(cond.condition().value(), next, done)
		b.at.Block = next
	})
	b.at.Jump(head)
	b.at.Block = done
}

// while repeats code for as long as a condition holds.
func (b *body) while(cond func() val, code func()) {
	b.loop(func(proceed func(val)) {
		proceed(cond())
		code()
	})
}

// times repeats code for each number below n.
func (b *body) times(n any, code func(i val)) {
	i := b.variable(0)
	b.loop(func(proceed func(val)) {
		proceed(i.below(n))
		code(i)
		i.set(i.add(1))
	})
}

// each repeats code for the address of each element of an array.
func (b *body) each(array val, count any, size int, code func(element val)) {
	b.times(count, func(i val) { code(array.add(i.mul(size))) })
}

// eachString repeats code for each string of a list that ends in null.
func (b *body) eachString(list val, code func(text val)) {
	next := b.variable(list)
	b.loop(func(proceed func(val)) {
		text := next.load(0)
		proceed(text)
		code(text)
		next.set(next.add(8))
	})
}

func (b *body) copy(to, from val, n any) {
	b.routine("copy", func(b *body, p []val) {
		b.times(p[2], func(i val) { p[0].add(i).store8(0, p[1].add(i).load8(0)) })
	}, to, from, n)
}

// span returns how many bytes of a C string come before its end, or before the first that is stop.
func (b *body) span(text val, stop int) val {
	return b.routine("span", func(b *body, p []val) {
		n := b.variable(0)
		b.loop(func(proceed func(val)) {
			c := p[0].add(n).load8(0)
			proceed(c)
			proceed(c.ne(p[1]))
			n.set(n.add(1))
		})
		b.ret(n)
	}, text, stop)
}

func (b *body) length(text val) val { return b.span(text, 0) }

// shared returns the length of the longest prefix of two C strings.
func (b *body) shared(x, y val) val {
	return b.routine("shared", func(b *body, p []val) {
		n := b.variable(0)
		b.loop(func(proceed func(val)) {
			c := p[0].add(n).load8(0)
			proceed(c)
			proceed(c.eq(p[1].add(n).load8(0)))
			n.set(n.add(1))
		})
		b.ret(n)
	}, x, y)
}
