package core

import (
	"context"

	"github.com/sinter/sinter/core/internal/dot"
	"github.com/sinter/sinter/core/internal/rvsdg"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/program/explain"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

func init() { explain.Open = openExplainer }

// explainer is a compilation that has got as far as filling the library.
type explainer struct{ shared *compilation }

func openExplainer(ctx context.Context, m *compiled.Module, options any) (explain.Explainer, error) {
	c, err := (*Module)(m).newCompilation(ctx, options.(Options))
	if err != nil {
		return nil, err
	}
	return explainer{c}, c.runStages(c.plan.serving("inline"))
}

func (e explainer) Module() *ssa.Module { return e.shared.module }

func (e explainer) Func(ctx context.Context, index uint32, target any, graphs bool) (*explain.Func, error) {
	story := &explain.Func{Remarks: []explain.Remark{}}
	options := e.shared.options
	options.Target, options.Listing = target.(Target), true
	options.OnRemark = func(r Remark) {
		story.Remarks = append(story.Remarks, explain.Remark{
			Position: explain.Position(r.Position), Pass: r.Pass, Func: r.Func, Applied: r.Applied, Message: r.Message,
		})
	}
	options.OnPass = func(s Step) {
		if s.worker.pass.leaves != machine {
			story.Steps = append(story.Steps, s.worker.explain(graphs))
		}
	}
	c, err := (*Module)(e.shared.input).newCompilation(ctx, options)
	if err != nil {
		return nil, err
	}
	c.library, c.module = e.shared.library, e.shared.module
	if err := c.runStages(c.plan.serving("lower")); err != nil {
		return nil, err
	}
	c.results = make([]result, len(c.module.Funcs))
	w := c.newWorker(mainStage(c.plan))
	if err := w.compile(index); err != nil {
		return nil, err
	}
	c.remarkOnTypes()
	for _, r := range c.results[index].remarks {
		options.OnRemark(r)
	}
	code := c.results[index].code
	story.Assembly, story.CodeSize = explain.Assembly(code, c.input.Source()), len(code.Bytes)
	story.Ranges = explain.Ranges(&w.mf, w.backend)
	return story, nil
}

func (w *worker) explain(graphs bool) explain.Step {
	draw := func(drawFunc func(*dot.Graph, *sir.Printer, *ssa.Func)) string {
		graph := dot.New()
		drawFunc(graph, w.printerOfModule(), &w.f)
		return graph.Finish()
	}
	step := explain.Step{Pass: w.pass.name, Lines: explain.IR(w.printerOfModule(), &w.f, w.input.Source())}
	if graphs {
		step.Flow = draw(dot.Flow)
	}
	if graphs && w.pass.leaves == portable {
		step.Regions = draw(rvsdg.Draw)
	}
	return step
}
