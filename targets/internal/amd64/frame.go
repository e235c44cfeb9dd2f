package amd64

// From the top, a frame holds the return address, the saved registers, padding,
// the SSA function's stack slots, spill slots, and the outgoing arguments.

import "github.com/sinter/sinter/internal/mach"

type frame struct {
	saved  []mach.SavedReg
	locals int // bytes below the saved registers
	isOpen bool
	row    mach.FrameRow
}

const (
	wordSize = 8
	// A frame larger than this touches its pages in turn, so that it cannot step over a guard.
	probeInterval = 4096
)

func (e *emitter) planFrame() []mach.SavedReg {
	e.frame = frame{locals: mach.AlignUp(e.layout.Size, wordSize)}
	below := wordSize
	if n := e.layout.Saved.Len(); n > 0 {
		e.frame.saved = make([]mach.SavedReg, 0, n)
	}
	for r := range e.layout.Saved.All {
		below += wordSize
		e.frame.saved = append(e.frame.saved, mach.SavedReg{Reg: r, Below: uint32(below)})
	}
	if e.layout.HasCalls || e.frame.locals > 0 {
		e.frame.locals = mach.AlignUp(below+e.frame.locals, 16) - below
	}
	return e.frame.saved
}

// describe records the state of the frame from here on.
func (e *emitter) describe(pushed, locals int) {
	row := mach.FrameRow{Size: uint32(wordSize*(1+pushed) + locals), Return: wordSize, Saved: uint8(pushed)}
	if row == e.frame.row {
		return
	}
	e.frame.row, row.Offset = row, e.here()
	if last := len(e.rows) - 1; last >= 0 && e.rows[last].Offset == row.Offset {
		e.rows = e.rows[:last]
	}
	e.rows = append(e.rows, row)
}

// setFramed starts a piece of code that is reached inside or outside the frame.
func (e *emitter) setFramed(open bool) {
	if e.frame.isOpen = open; open {
		e.describe(len(e.frame.saved), e.frame.locals)
	} else {
		e.describe(0, 0)
	}
}

func (e *emitter) pushOrPop(name string, opcode byte, r mach.Reg) {
	code := []byte{0x41, opcode | r.Number()&7}
	e.raw(func() string { return name + " " + regName(r, 8) }, code[1-r.Number()>>3:]...)
}

func (e *emitter) prologue() {
	for i, s := range e.frame.saved {
		e.pushOrPop("push", 0x50, s.Reg)
		e.describe(i+1, 0)
	}
	for depth := probeInterval; depth <= e.frame.locals; depth += probeInterval {
		e.encode(test, 4, 0, memory(rsp, -depth), register(rax))
	}
	if e.frame.locals > 0 {
		e.encode(sub.immediate, 8, int64(e.frame.locals), register(rsp))
	}
	e.setFramed(true)
}

func (e *emitter) epilogue() {
	if e.frame.isOpen {
		if e.frame.locals > 0 {
			e.encode(add.immediate, 8, int64(e.frame.locals), register(rsp))
		}
		for i := len(e.frame.saved); i > 0; i-- {
			e.describe(i, 0)
			e.pushOrPop("pop", 0x58, e.frame.saved[i-1].Reg)
		}
		e.setFramed(false)
	}
	e.fixed("ret", 0xc3)
}
