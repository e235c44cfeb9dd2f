//go:build linux && (amd64 || arm64)

package native

import (
	"cmp"

	"github.com/sinter/sinter/internal/rt/vm"
	"github.com/sinter/sinter/internal/ssa"
)

const wordBytes = 8

// fault is what made the system stop a guest.
type fault int

const (
	badAccess fault = iota
	badInstruction
	badDivision
	interrupted
)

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
	switch fault := faultOf(c.signal); {
	case fault == interrupted:
		t = vm.Interrupt(s.canceller.cause())
	case fault == badDivision: // only an IR program that wrongly calls a division safe gets this far
		t.Kind = ssa.TrapDivideByZero
	case fault == badInstruction:
		t.Kind = cmp.Or(s.markedTrap(c.pc), t.Kind)
	case s.stack.inGuard(c.faultAddress):
		t.Kind = ssa.TrapStack
	}
	s.backtrace(t, c.registers)
	return t
}
