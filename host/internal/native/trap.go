//go:build linux && (amd64 || arm64)

package native

import (
	"golang.org/x/sys/unix"

	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/rt/vm"
	"github.com/sinter/sinter/internal/ssa"
)

const wordBytes = 8

// trap explains why the guest has stopped. Its stack is still as it left it.
func (s *store) trap() *vm.Trap {
	c := s.control
	clear(s.bounce[:]) // a tail call may have been waiting
	if c.reason == leftCancelled {
		t := vm.Interrupt(s.canceller.cause())
		if c.adapter == 0 {
			sp := c.guestSP + savedBytes
			s.backtrace(t, registers{pc: *at[uintptr](sp - wordBytes) - 1, sp: sp})
		}
		return t
	}
	t := &vm.Trap{Kind: ssa.TrapMemory}
	switch signal := unix.Signal(c.signal); {
	case signal == interruptSignal || signal == insistence:
		t = vm.Interrupt(s.canceller.cause())
	case signal == unix.SIGFPE: // only an IR program that wrongly calls a division safe gets this far
		t.Kind = ssa.TrapDivideByZero
	case signal == unix.SIGILL:
		if _, f, offset := s.codeAt(c.pc); f != nil && f.MarkAt(offset).Trap != ssa.NoTrap {
			t.Kind = f.MarkAt(offset).Trap
		}
	case s.stack.inGuard(c.faultAddress):
		t.Kind = ssa.TrapStack
	}
	s.backtrace(t, c.registers)
	return t
}

// backtrace adds to t the frames from r out to the nearest call from Go. It leaves out those of
// helpers and adapters.
func (s *store) backtrace(t *vm.Trap, r registers) {
	for {
		p, f, offset := s.codeAt(r.pc)
		if f == nil {
			return
		}
		if p.isOwn(f.Index) && !t.AddFrames(p.module, f.Index, f.Sites, positionAt(f, offset)) {
			return
		}
		row := f.Frame.RowAt(offset)
		r.sp += uintptr(row.Size)
		if row.Return != 0 {
			saved := r.sp - uintptr(row.Return)
			if saved < s.stack.bottom() || saved >= s.sp {
				return
			}
			r.link = *at[uintptr](saved)
		}
		r.pc, r.link = r.link-1, 0
	}
}

// positionAt returns the source of an instruction. Only marked ones have a position of their own,
// so for any other, such as one in the prologue, this is a near one.
func positionAt(f *mach.Placed, offset uint32) ssa.Pos {
	if len(f.Marks) == 0 || offset >= f.Marks[0].Offset {
		return f.MarkAt(offset).Pos
	}
	pos := f.Marks[0].Pos
	for pos.Site != 0 {
		pos = f.Sites[pos.Site-1].Call
	}
	return pos
}

// codeAt returns the function that holds pc, if any, and the offset in it.
func (s *store) codeAt(pc uintptr) (p *program, f *mach.Placed, offset uint32) {
	if p = s.programAt(pc); p == nil {
		return nil, nil, 0
	}
	offset = uint32(pc - p.text)
	if f = p.image.FuncAt(offset); f == nil {
		return nil, nil, 0
	}
	return p, f, offset - f.Offset
}

func (s *store) programAt(pc uintptr) *program {
	if s.recent != nil && s.recent.holds(pc) {
		return s.recent
	}
	for p := range s.programs {
		if p.holds(pc) {
			s.recent = p
			return p
		}
	}
	return nil
}
