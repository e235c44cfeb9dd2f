package vm

import (
	"context"

	"github.com/sinter/sinter/internal/ssa"
)

// MaxFrames is the length at which an engine stops adding to a backtrace.
const MaxFrames = 100

// Trap is the error of a guest that was stopped.
type Trap struct {
	Kind   ssa.TrapKind // NoTrap if it was interrupted
	Cause  error        // of the interruption: the context's error
	Frames []Frame      // innermost first, as far as the nearest call from Go
}

// Frame is a call in progress.
type Frame struct {
	Module  *ssa.Module // as Program.Module returns it
	Func    uint32
	Offset  uint32 // in the module's source
	Inlined bool   // into the next frame
}

// Interrupt returns the trap, still without frames, that ends a call whose context is done.
func Interrupt(ctx context.Context) *Trap { return &Trap{Cause: ctx.Err()} }

func (t *Trap) Error() string {
	if t.Cause != nil {
		return t.Cause.Error()
	}
	return t.Kind.Message()
}

func (t *Trap) Unwrap() error { return t.Cause }

// AddFrames adds the frame of a function that has reached pos, preceded by those
// of the calls inlined there. It reports whether there is room for more.
func (t *Trap) AddFrames(m *ssa.Module, function uint32, sites []ssa.Site, pos ssa.Pos) bool {
	for pos.Site != 0 {
		site := sites[pos.Site-1]
		t.AddInlined(m, site.Callee, pos.Offset)
		pos = site.Call
	}
	return t.AddFrame(m, function, pos.Offset)
}

// AddInlined adds the frame of a call that was inlined into the next.
func (t *Trap) AddInlined(m *ssa.Module, function, offset uint32) {
	t.Frames = append(t.Frames, Frame{m, function, offset, true})
}

// AddFrame adds the frame of a call that was not inlined. It reports whether there is room for more.
func (t *Trap) AddFrame(m *ssa.Module, function, offset uint32) bool {
	if original := m.Funcs[function].CloneOf; original != 0 {
		function = original - 1
	}
	t.Frames = append(t.Frames, Frame{m, function, offset, false})
	return len(t.Frames) < MaxFrames
}
