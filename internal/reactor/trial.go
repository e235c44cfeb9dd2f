package reactor

import (
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/trial"
)

// Trial is the parameters of the command "trial", which interprets its first file
// as it was read, by the trial.Plan in its second. The reply's file is the trial.Outcome.
type Trial struct{ Input }

func runTrial(c *Call, t Trial) (*struct{}, error) {
	if len(c.Files) != 2 {
		return nil, usagef("expected two files: a program and a plan")
	}
	m, _, err := c.parse(t.Input)
	if err != nil {
		return nil, err
	}
	var plan trial.Plan
	if err := trial.Decode(c.Files[1], plan.Transfer); err != nil {
		return nil, usageError{err}
	}
	outcome, err := plan.Run(c, trial.Interpreter((*compiled.Module)(m).SSA()))
	if err != nil {
		return nil, err
	}
	c.Out = append(c.Out, trial.Encode(outcome.Transfer))
	return &struct{}{}, nil
}
