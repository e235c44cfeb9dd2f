package script

import "slices"

// Inside "try" and "unwind_protect", a Check follows each call, with an edge to the
// handler that passes the variables as they were before the call. So assignments
// that were complete are kept, and what the handler does not need is released on
// that edge like on any other.
//
// A caught error is kept in a hidden variable beside the one that names it.

// region is the innermost protected body that is being built.
type region struct {
	outer    *region
	loop     *loop // that encloses it
	cleanup  *node // of an unwind_protect
	failures join
}

// errorFields are those of a caught error, in the order of the prelude's list.
var errorFields = []string{"message", "identifier"}

const misusedError = "using a caught error other than by its message, its identifier or rethrow is not supported"

func errorVariable(name string) string { return " error " + name }

// check ends the block after a call, if its failure is to be handled here.
func (b *builder) check() {
	if b.region == nil {
		return
	}
	in := &Inst{Op: Check}
	b.emit(in, 0)
	next := &Edge{From: b.block}
	in.Edges = append(in.Edges, next)
	b.addPath(&b.region.failures, in, nil)
	b.block = b.newBlock()
	next.To, b.block.Preds = b.block, []*Edge{next}
}

// protect builds a body that leaves for done, and then starts its handler. It returns the error, or nil if there can be none.
func (b *builder) protect(n, cleanup *node, done *join) *Value {
	r := &region{outer: b.region, loop: b.loop, cleanup: cleanup}
	b.region = r
	b.statement(n.kids[0])
	if b.region = r.outer; cleanup != nil {
		b.statement(cleanup)
	}
	b.leave(done, nil)
	if b.arrive(r.failures); b.block == nil {
		return nil
	}
	if b.pos = n.pos; cleanup != nil {
		b.do("__refuse_exit")
	}
	return b.call("__catch")
}

func (b *builder) try(n *node) {
	var done join
	if caught := b.protect(n, nil, &done); caught != nil {
		if n.text != "" {
			b.forget(n.text)
			b.assign(errorVariable(n.text), caught)
		}
		b.statement(n.kids[1])
		b.leave(&done, nil)
	}
	b.arrive(done)
}

// unwindProtect builds the cleanup once for each way out.
func (b *builder) unwindProtect(n *node) {
	var done join
	if caught := b.protect(n, n.kids[1], &done); caught != nil {
		b.statement(n.kids[1])
		b.do("__rethrow", caught)
		b.leave(&done, nil)
	}
	b.arrive(done)
}

// jump leaves by "break", "continue" or "return", through the cleanups on the way.
func (b *builder) jump(to *join, leavesFunction bool) {
	region, loop := b.region, b.loop
	for r := region; r != nil && (leavesFunction || r.loop == loop); r = r.outer {
		if b.region, b.loop = r.outer, r.loop; r.cleanup != nil {
			b.statement(r.cleanup)
		}
	}
	b.region, b.loop = region, loop
	b.leave(to, nil)
}

// isCaught reports whether a name may stand for a caught error.
func (b *builder) isCaught(name string) bool {
	return b.Func.file.catches[name] && b.lookup(errorVariable(name)).defined != b.no
}

func (b *builder) caught(name string) *Value {
	s := b.lookup(errorVariable(name))
	b.require(s.defined, Stop, "a structure is not supported")
	return s.value
}

func (b *builder) field(n *node) *Value {
	return b.call("__error_field", b.caught(n.kids[0].text), b.integer(float64(1+slices.Index(errorFields, n.text))))
}

// store assigns to elements of a variable, given the arguments of __assign.
//
// That takes over the matrix, and loses it if it fails. A handler that needs the matrix would thus
// have it copied for every store, so a store that is sure to succeed is made without a Check.
func (b *builder) store(name string, args []*Value) *Value {
	checked := func() *Value { return b.call("__assign", args...) }
	slot, isGlobal := b.globals[name]
	if isGlobal {
		args[0] = b.lookup(name).value // a call among the subscripts may have changed it
	}
	unchecked := func() *Value {
		defer func(r *region) { b.region = r }(b.region)
		if b.region = nil; isGlobal {
			b.do("__set_slot", b.integer(slot), b.nothing)
		}
		return checked()
	}
	switch {
	case b.region == nil && !(isGlobal && b.Func.file.HasHandler):
		return unchecked()
	case len(args) != 4 && len(args) != 5:
		return checked()
	}
	return b.choose(b.call("__can_store", slices.Delete(slices.Clone(args), 1, 2)...), unchecked, checked)
}
