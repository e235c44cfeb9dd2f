package core

import (
	"cmp"
	"slices"
	"sync"

	"github.com/sinter/sinter/core/internal/simplify"
	"github.com/sinter/sinter/core/internal/workers"
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
)

// Functions go to workers in waves. Within a wave they are independent, and
// each wave is decided by what the earlier ones left, never by timing.
//
// Without inlining there is one wave, and then the helpers that it calls. With it, the small functions are first
// simplified bottom-up into a library, which is all the SSA that stays in
// memory. The functions that are sure to be needed are then compiled, and after
// them the small ones to which a call remains. The rest are dropped.

// compileAll compiles the functions that the program needs.
func (c *compilation) compileAll() error {
	c.results = make([]result, len(c.module.Funcs))
	team := crew{compilation: c, hire: c.newWorker}
	needed := make([]bool, len(c.module.Funcs))
	for wave := c.firstWave(needed); len(wave) > 0; wave = c.nextWave(wave, needed) {
		if err := team.run(wave, (*worker).compile); err != nil {
			return err
		}
	}
	return nil
}

func passNamed(name string) *passInfo {
	return &passes[slices.IndexFunc(passes, func(p passInfo) bool { return p.name == name })]
}

// fillLibrary prepares for inlining, if the plan has it. That may add functions to the module.
func (c *compilation) fillLibrary() error {
	if !slices.Contains(c.plan, passNamed("simplify")) || !c.options.enables(passNamed("inline")) {
		return nil
	}
	c.library = simplify.NewLibrary(c.module, simplify.DefaultCosts)
	team := crew{compilation: c, hire: func() *worker {
		w := c.newReader()
		w.pass = passNamed("inline")
		w.simplifier.Library, w.simplifier.KeepDivision = c.library, c.options.forBytecode()
		return w
	}}
	each := func(wave []uint32, do func(*simplify.Simplifier, *ssa.Func)) error {
		return team.run(wave, func(w *worker, index uint32) error {
			w.index = index
			_, err := w.runStep(func() bool {
				w.bodies.Read(&w.f, index)
				do(&w.simplifier, &w.f)
				return true
			})
			return err
		})
	}
	for _, wave := range c.library.Waves() {
		if err := each(wave, (*simplify.Simplifier).Keep); err != nil {
			return err
		}
	}
	if err := each(c.library.Surveyed(), (*simplify.Simplifier).Survey); err != nil {
		return err
	}
	c.module = c.library.Specialise()
	return nil
}

// firstWave returns the functions that escape, and those that they reach and cannot inline.
func (c *compilation) firstWave(needed []bool) []uint32 {
	funcs := c.module.Funcs
	var wave, work []uint32
	reached := make([]bool, len(funcs))
	for i := range funcs {
		if funcs[i].Escapes || c.library == nil {
			reached[i], work = true, append(work, uint32(i))
		}
	}
	for len(work) > 0 {
		index := scratch.Pop(&work)
		if c.lowering != nil && c.lowering.IsHelper(index) {
			continue // until lowering has left a call of it
		}
		if decl := &funcs[index]; !decl.Imported && (decl.Escapes || c.library == nil || !c.library.Has(index)) {
			needed[index], wave = true, append(wave, index)
		}
		for _, callee := range funcs[index].Callees {
			if !reached[callee] {
				reached[callee], work = true, append(work, callee)
			}
		}
	}
	return wave
}

// nextWave returns the functions that those of a finished wave still call, and that have no code yet.
func (c *compilation) nextWave(done []uint32, needed []bool) []uint32 {
	var wave []uint32
	for _, index := range done {
		for _, callee := range c.results[index].callees {
			if !needed[callee] && !c.module.Funcs[callee].Imported {
				needed[callee], wave = true, append(wave, callee)
			}
		}
		c.results[index].callees = nil
	}
	return wave
}

// crew keeps workers, and their memory, from one wave to the next.
type crew struct {
	*compilation
	hire    func() *worker
	mu      sync.Mutex
	workers []*worker
}

// run does a wave, biggest function first so that the workers finish together.
func (t *crew) run(wave []uint32, do func(w *worker, index uint32) error) error {
	funcs := t.module.Funcs
	slices.SortFunc(wave, func(a, b uint32) int { return cmp.Or(funcs[b].Size-funcs[a].Size, cmp.Compare(a, b)) })
	busy := 0
	return workers.Run(t.ctx, t.options.Jobs, len(wave), func() func(int) error {
		t.mu.Lock()
		defer t.mu.Unlock()
		if busy == len(t.workers) {
			t.workers = append(t.workers, t.hire())
		}
		w := t.workers[busy]
		busy++
		return func(task int) error { return do(w, wave[task]) }
	})
}

// startSimplifying starts the first run of simplify, which also inlines if there is a library.
func startSimplifying(w *worker) step {
	s := &w.simplifier
	s.KeepDivision = w.options.forBytecode()
	s.Library, s.Untangle, s.Once = w.library, true, true
	if w.env.Remarking() {
		s.CallRemarks.OnRemark = func(pos ssa.Pos, applied bool, text string) {
			w.remark(pos, applied, text)
			remarks := w.results[w.index].remarks
			remarks[len(remarks)-1].Pass = "inline"
		}
	}
	return func() bool {
		changed := s.Run(&w.f, &w.env)
		if w.library != nil {
			w.results[w.index].callees = slices.Clone(s.Callees())
		}
		return changed
	}
}

func startCleanup(w *worker) step {
	s := &simplify.Simplifier{KeepDivision: w.options.forBytecode()}
	return func() bool { return s.Run(&w.f, &w.env) }
}

// droppedBody stands for a function that nothing can call any more.
func droppedBody(m *ssa.Module, index uint32) *ssa.Func {
	f := new(ssa.Func)
	f.Reset(m, index)
	c := f.AtEnd(ssa.Entry)
	c.Trap(ssa.TrapUnreachable)
	return f
}
