package check

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/trial/gen"
	"github.com/sinter/sinter/internal/trial/sample"
	"github.com/sinter/sinter/internal/wasi/wasip1"
)

// Generate returns the random program that a seed stands for, with a file name whose
// extension says whether it is WebAssembly or IR. It ends, and has only one behaviour
// but for NaNs, whatever its arguments. A seed may stand for another program in another version of Sinter.
// Every eighth needs WebAssembly 3.0.
func Generate(seed uint64) (name string, source []byte) {
	return gen.Program(seed, true)
}

// generatedCalls is how often a generated program is called.
const generatedCalls = 4

// briefTimeout is far more than any generated program takes, even on a busy machine.
const briefTimeout = 10 * time.Second

// CheckGenerated checks the programs that [Generate] makes of n seeds, from the given one
// on. It also compiles each with [core.Options.Stress], unless another level than O2 was
// asked for. It stops at the first mismatch, which is the same for any number of jobs.
// With [core.Wasm2], other programs stand in for those that need 3.0.
func (c *Checker) CheckGenerated(ctx context.Context, n int, seed uint64) (*Summary, error) {
	if n < 1 {
		return nil, fmt.Errorf("the number of programs is %d: expected at least 1", n)
	}
	s := &survey{Checker: c, total: n, waiting: map[int]finding{}}
	s.summary = Summary{Target: c.options.Compiler.Target.Name(), Seed: seed, Verdict: Equal}
	var workers sync.WaitGroup
	for range min(n, cmp.Or(c.options.Compiler.Jobs, runtime.GOMAXPROCS(0))) {
		workers.Go(func() {
			for i, ok := s.take(); ok; i, ok = s.take() {
				s.add(i, c.checkSeed(ctx, seed+uint64(i)))
			}
		})
	}
	workers.Wait()
	if f := s.last; f.got != nil && ctx.Err() == nil {
		f.job.alone = true
		f.report.Mismatch = f.job.investigate(f.want, f.got)
		s.summary.Verdict, s.summary.Failure = Different, f.report
	}
	if err := cmp.Or(ctx.Err(), s.last.err); err != nil {
		return nil, err
	}
	return &s.summary, nil
}

// finding is what came of one seed.
type finding struct {
	job       *job
	report    *Report
	want, got *run
	err       error
}

func (c *Checker) checkSeed(ctx context.Context, seed uint64) finding {
	j := &job{Checker: c, ctx: ctx, timeout: briefTimeout, jobs: 1, stress: true, fuel: trial.LibraryFuel, brief: true}
	if err := j.read(gen.Program(seed, c.options.Compiler.Features != core.Wasm2)); err != nil {
		return finding{err: fmt.Errorf("a generated program was refused: %w", err)}
	}
	random := sample.Random(^seed)
	calls := random.Calls(j.module, j.module.Exports[0], generatedCalls)
	if err := j.rehearse(nil, calls, wasip1.Config{}); err != nil {
		return finding{err: err}
	}
	report, want, got := j.compare()
	return finding{j, report, want, got, ctx.Err()}
}

// survey hands out seeds, and counts findings in the order of their seeds.
type survey struct {
	*Checker
	mu          sync.Mutex
	next, total int
	waiting     map[int]finding // for those before them
	last        finding         // that was counted
	summary     Summary
}

func (f *finding) stops() bool { return f.err != nil || f.got != nil }

func (s *survey) take() (i int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next++
	return s.next - 1, s.next <= s.total
}

func (s *survey) add(i int, f finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.stops() {
		s.next = s.total
	} else {
		f = finding{report: f.report} // the rest is large
	}
	s.waiting[i] = f
	for !s.last.stops() {
		next, arrived := s.waiting[s.summary.Programs]
		if !arrived {
			return
		}
		delete(s.waiting, s.summary.Programs)
		s.last = next
		if next.err == nil {
			s.summary.count(next.report)
			s.report(Progress{"checking generated programs", s.summary.Programs, s.total})
		}
	}
}

func (s *Summary) count(report *Report) {
	s.Programs++
	if report.Verdict == Inconclusive {
		s.Verdict = Inconclusive
		s.Doubt = cmp.Or(s.Doubt, report.File+": "+report.Doubts[0])
		s.Inconclusive++
	}
	for _, r := range report.References {
		i := slices.IndexFunc(s.References, func(t Tally) bool { return t.Name == r.Name })
		if i < 0 {
			i = len(s.References)
			s.References = append(s.References, Tally{Name: r.Name})
		}
		switch t := &s.References[i]; r.Verdict {
		case Different:
			t.Reason = fmt.Sprintf("on %s %s", report.File, r.Reason)
			fallthrough
		case Equal:
			t.Finished++
		default:
			t.Reason = cmp.Or(t.Reason, r.Reason)
		}
	}
}
