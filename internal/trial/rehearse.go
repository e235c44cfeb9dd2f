package trial

import (
	"context"
	"errors"
	"slices"
)

// Rehearsal is a first run, which turns calls into a plan.
type Rehearsal struct {
	Plan
	// Doubts name the calls that were left out because they did not finish, and say why.
	Doubts []string
	// Outcome is that of the plan, or nil if a call was dropped.
	Outcome *Outcome
}

// Rehearse makes each call once, after those of the prelude. When one does not finish
// it goes on with a new instance. Each instance gets a new recorder, unless newRecorder is nil.
func Rehearse(ctx context.Context, e Engine, prelude, calls []Call, newRecorder func() (Recorder, error)) (*Rehearsal, error) {
	r := &Rehearsal{Outcome: new(Outcome)}
	for {
		all, w := slices.Concat(prelude, calls), &World{module: e.Module(), outcome: new(Outcome)}
		if newRecorder != nil {
			var err error
			if w.recorder, err = newRecorder(); err != nil {
				return nil, err
			}
		}
		finished, err := runSession(ctx, e, all, w)
		reason, unfinished := errors.AsType[Unfinished](err)
		switch {
		case err == nil:
			r.Sessions = append(r.Sessions, Session{all, w.tape})
			if r.Doubts == nil {
				r.Outcome = w.outcome
			}
			return r, nil
		case !unfinished:
			return nil, err
		case finished < 0:
			r.drop("the start of the instance", reason)
			return r, nil
		case finished > len(prelude):
			r.Sessions = append(r.Sessions, Session{all[:finished], w.tape})
		}
		r.drop(all[finished].describe(e.Module()), reason)
		calls = all[finished+1:]
		if len(calls) == 0 {
			return r, nil
		}
		if finished < len(prelude) || reason == OutOfTime {
			r.Doubts = append(r.Doubts, "the calls after that were not made")
			return r, nil
		}
	}
}

func (r *Rehearsal) drop(what string, reason Unfinished) {
	r.Outcome = nil
	r.Doubts = append(r.Doubts, what+": "+string(reason))
}
