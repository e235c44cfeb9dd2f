package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/text"
)

// job is the check of one program.
type job struct {
	*Checker
	ctx     context.Context
	timeout time.Duration
	jobs    int
	alone   bool // no other program is being checked: it may report progress and take all CPUs
	stress  bool // also compile with Options.Stress

	name   string
	source []byte
	binary []byte // nil for IR
	module *ssa.Module

	plan  *trial.Plan
	fuel  int64 // within which the interpreter finishes each call, or 0 if that is not known
	brief bool  // each call ends at once, so code that does not is wrong

	doubts    []string
	rehearsed *trial.Outcome // of the interpreter in this process, once it has run
	freedom   *freedom       // once it has been needed
}

// parse is core.Parse. Tests replace it, to have a faulty front end.
var parse = core.Parse

func (c *Checker) newJob(ctx context.Context, name string, source []byte) (*job, error) {
	j := &job{Checker: c, ctx: ctx, timeout: c.options.Timeout, jobs: c.options.Compiler.Jobs, alone: true}
	return j, j.read(name, source)
}

func (j *job) read(name string, source []byte) error {
	m, err := parse(j.ctx, name, source, core.Options{Features: j.options.Compiler.Features, Jobs: j.jobs})
	if err != nil {
		return err
	}
	j.name, j.source, j.module, j.binary = name, source, (*compiled.Module)(m).SSA(), nil
	if bytes.HasPrefix(source, []byte(wasm.Magic)) {
		j.binary = source
	} else if j.module.NewReader != nil {
		if assembled, err := text.Assemble(source, wasm.Features3); err == nil {
			j.binary = assembled.Bytes
		}
	}
	return nil
}

// derive returns a quiet job like j, for another module and plan.
func (j *job) derive(m *ssa.Module, plan *trial.Plan) *job {
	d := *j
	d.module, d.plan, d.alone, d.doubts, d.rehearsed, d.freedom = m, plan, false, nil, nil, nil
	return &d
}

func (j *job) say(activity string) {
	if j.alone {
		j.announce(activity)
	}
}

// check runs the plan everywhere, and investigates a mismatch.
func (j *job) check() (*Report, error) {
	report, want, got := j.compare()
	if got != nil && j.ctx.Err() == nil {
		report.Mismatch = j.investigate(want, got)
	}
	if err := j.ctx.Err(); err != nil {
		return nil, err
	}
	return report, nil
}

// compare runs the plan everywhere. If that shows a mismatch, it also returns the runs that do.
func (j *job) compare() (report *Report, want, got *run) {
	report = &Report{File: j.name, Target: j.options.Compiler.Target.Name(), Verdict: Equal, Doubts: j.doubts}
	for _, s := range j.plan.Sessions {
		report.Calls += len(s.Calls)
	}
	refs, levels := j.runAll()
	all := slices.Concat(refs, levels)
	if i := slices.IndexFunc(all, (*run).finished); i >= 0 {
		want = all[i]
	}
	for _, r := range all {
		j.judge(want, r)
	}
	for _, r := range refs {
		report.References = append(report.References, r.Run)
	}
	for _, r := range levels {
		if report.Levels = append(report.Levels, r.Run); r.Verdict == Different {
			got = cmp.Or(got, r)
		} else if r.Verdict != Equal && len(j.plan.Sessions) > 0 {
			report.Doubts = append(report.Doubts, r.Name+": "+r.Reason)
		}
	}
	// A reference that stands alone against Sinter and another is taken to be wrong itself.
	if !slices.ContainsFunc(refs, func(r *run) bool { return r.reference.isForeign && r.Verdict == Equal }) {
		if i := slices.IndexFunc(refs, func(r *run) bool { return r.Verdict == Different }); i >= 0 {
			got = cmp.Or(got, refs[i])
		}
	}
	switch {
	case want != nil && want.reference == nil:
		report.Doubts = append(report.Doubts, "no reference finished, so the levels were compared only with one another")
	case want != nil && slices.ContainsFunc(want.Facts, func(f trial.Fact) bool { return f.Note == trial.LeftTape }):
		report.Doubts = append(report.Doubts, want.Name+" "+trial.LeftTape)
	}
	if got != nil {
		report.Verdict = Different
	} else if len(report.Doubts) > 0 {
		report.Verdict = Inconclusive
	}
	return report, want, got
}

var errNoCalls = errors.New("the first run finished no call")

func (j *job) runAll() (refs, levels []*run) {
	if len(j.plan.Sessions) == 0 {
		for _, ref := range references {
			refs = append(refs, &run{Run: Run{Name: ref.name}, err: errNoCalls, reference: ref})
		}
		for _, o := range j.levels() {
			levels = append(levels, &run{Run: Run{Name: levelName(o)}, err: errNoCalls})
		}
		return refs, levels
	}
	for _, o := range j.levels() {
		levels = append(levels, j.runLevel(o))
	}
	refs = make([]*run, len(references))
	var slow sync.WaitGroup
	for i, ref := range references {
		if start := func() { refs[i] = j.runReference(ref) }; j.alone {
			slow.Go(start)
		} else {
			start()
		}
	}
	slow.Wait()
	if refs[0].err != nil || j.rehearsed != nil && !refs[0].finished() {
		refs = slices.Insert(refs, 1, j.runReference(plainInterpreter))
	}
	if !slices.ContainsFunc(refs, (*run).finished) {
		refs = append(refs, j.runReference(wazeroCompiler))
	}
	return refs, levels
}

// judge gives a run its verdict.
func (j *job) judge(want, got *run) {
	switch _, isFault := errors.AsType[*core.InternalError](got.err); {
	case isFault:
		got.Verdict, got.Reason = Different, "the compiler failed"
	case got.err != nil:
		got.Verdict, got.Reason = NotRun, got.err.Error()
	case got.Unfinished == "":
		got.Verdict, got.Reason = j.weigh(want, got)
	case got.reference == nil && want != nil && (j.brief || got.Unfinished == trial.Crashed):
		got.Verdict, got.Reason = Different, got.Unfinished
	default:
		got.Verdict, got.Reason = Inconclusive, got.Unfinished
	}
}
