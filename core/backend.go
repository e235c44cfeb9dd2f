package core

import (
	"github.com/sinter/sinter/core/internal/regalloc"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/program/compiled"
)

// generator is a worker's state for the passes that leave machine instructions.
type generator struct {
	backend mach.Backend
	mf      mach.Func
	checker regalloc.Checker
}

func startSelecting(w *worker) step {
	w.backend = w.target.NewBackend()
	return func() bool {
		w.backend.Select(&w.f, &w.mf)
		return true
	}
}

func startAllocating(w *worker) step {
	allocator := &regalloc.Allocator{Quick: w.options.Level == O0}
	return func() bool {
		allocator.Allocate(&w.mf)
		return true
	}
}

func startEmitting(w *worker) step {
	if w.bytecode != nil {
		return startEncoding(w)
	}
	return func() bool {
		w.results[w.index].code = w.backend.Emit(&w.mf, w.options.Listing)
		return true
	}
}

// link joins the code of all the functions.
func (c *compilation) link() error {
	codes := make([]*mach.Code, len(c.results))
	for i := range c.results {
		codes[i] = c.results[i].code
	}
	image, err := mach.Link(c.target, codes)
	c.native = &compiled.Native{Target: c.target.Name(), Module: c.unlowered, Lowered: c.module, Image: image}
	return err
}

func checkAllocation(w *worker) error { return w.checker.Check(&w.mf) }
