package check

import (
	"context"
	"testing"

	"github.com/sinter/sinter/core"
)

// Misread makes the front end see a changed source, until the test ends.
func Misread(t *testing.T, change func([]byte) []byte) {
	t.Cleanup(func() { parse = core.Parse })
	parse = func(ctx context.Context, name string, source []byte, o core.Options) (*core.Module, error) {
		return core.Parse(ctx, name, change(source), o)
	}
}

// FalselyBlamed lists the stages that seem to spoil a generated program.
func (c *Checker) FalselyBlamed(ctx context.Context, seed uint64) (passes []string, err error) {
	f := c.checkSeed(ctx, seed)
	if f.err != nil {
		return nil, f.err
	}
	for _, s := range stages(f.job.levels()[2]) {
		if s.pass == lowering && len(f.job.module.Tags) == 0 { // with tags, it is not meant to run
			m, _, _ := f.job.after(s)
			if outcome, err := f.job.runLowered(s, m, f.job.interpreter(m)); err != nil || outcome.Unfinished != "" {
				passes = append(passes, "lowered code did not run")
			}
		}
		if f.job.spoils(s, f.want) {
			passes = append(passes, s.pass)
		}
	}
	return passes, nil
}
