package guest

import (
	"github.com/sinter/sinter/internal/rt/abi"
	"github.com/sinter/sinter/internal/rt/build"
	"github.com/sinter/sinter/internal/ssa"
)

// FillRefs stores one reference n times.
func FillRefs(b *build.Func, to, ref, n build.Val) {
	storeRefs(b, to, n, func(val) val { return ref })
}

// UnpackRefs stores the references for n items of an element list (see abi.ItemBytes).
func UnpackRefs(b *build.Func, to, items, n build.Val) {
	context := b.Context()
	storeRefs(b, to, n, func(i val) val {
		item := items.Index(i, abi.ItemBytes).Access(ssa.Load32S, ssa.I64, 0)
		address, ref := context.Add(item), b.Variable(0)
		b.Either(item.And(abi.ItemIsGlobal),
			func() { ref.Set(address.Load(-abi.ItemIsGlobal)) },
			func() { ref.Set(item.Not().Choose(item, address)) })
		return ref
	})
}

// storeRefs stores n references, each given by its index.
func storeRefs(b *build.Func, to, n val, ref func(i val) val) {
	b.When(n.Not(), func() { b.Return() })
	i := b.Variable(0)
	b.Repeat(func() val {
		value := ref(i)
		to.Index(i, wordBytes).Store(0, value)
		i.Set(i.Add(1))
		return i.Below(n)
	})
}
