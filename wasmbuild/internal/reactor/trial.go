package reactor

import (
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/trial"
)

// runTrial lets the module stand in for the reference of package check. It interprets the
// first file as it was read, by the trial.Plan in the second. The reply's file is the trial.Outcome.
func runTrial(c *Call, in Input) (any, error) {
	if len(c.Files) != 2 {
		return nil, usagef("expected two files: a program and a plan")
	}
	m, _, err := c.parse(in)
	if err != nil {
		return nil, err
	}
	outcome, err := trial.RunEncoded(c, c.Files[1], trial.Interpreter((*compiled.Module)(m).SSA()))
	c.Out = append(c.Out, outcome)
	return nil, err
}
