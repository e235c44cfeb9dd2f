// Package deadline stops the compiler, from any depth, when its context is done.
//
// Each loop that input can make long reports its steps to a [Watch], which looks
// at the context once in so many. If that is done the watch panics, and the
// panic becomes the context's error where the work was started. Whatever was
// being built is then unfit for use.
package deadline

import "context"

// interval is the number of steps between looks at the context: about a millisecond's worth.
const interval = 1 << 12

// Watch counts the steps of one goroutine. A nil Watch never stops anything.
type Watch struct {
	left int // steps until the next look
	ctx  context.Context
}

// New returns a watch on ctx.
func New(ctx context.Context) *Watch { return &Watch{interval, ctx} }

// Step counts one step, such as an instruction or a block visited.
func (w *Watch) Step() { w.Steps(1) }

// Steps counts n steps.
func (w *Watch) Steps(n int) {
	if w != nil {
		if w.left -= n; w.left < 0 {
			w.look()
		}
	}
}

// passed is the value of a watch's panic.
type passed struct{ err error }

//go:noinline
func (w *Watch) look() {
	w.left = interval
	if err := w.ctx.Err(); err != nil {
		panic(passed{err})
	}
}

// Catch, when deferred, turns the panic of a watch into its context's error. Any other panic goes on.
func Catch(err *error) {
	switch p := recover().(type) {
	case nil:
	case passed:
		*err = p.err
	default:
		panic(p)
	}
}
