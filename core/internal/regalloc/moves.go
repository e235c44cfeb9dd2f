package regalloc

// A parallel move is put in sequence by making a move only when no other still
// needs what it overwrites. What is left then consists of cycles, each broken by
// parking one value in a free register, or in a slot if there is none.

import (
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/mach"
)

type mover struct {
	a       *Allocator
	moves   []pendingMove
	ready   []int32
	toReg   [64]int32          // 1 + the move that writes each register
	toStack map[mach.Loc]int32 // the same for stack slots
	unmoved mach.RegSet        // destinations that hold their values already
	parking mach.Loc
}

type pendingMove struct {
	mach.Move
	readers int32 // the moves yet to be made that read its destination
	blocks  int32 // the move whose destination it reads, or -1
	done    bool
}

func (m *mover) reset(a *Allocator) {
	m.a, m.parking = a, 0
	if m.toStack == nil {
		m.toStack = map[mach.Loc]int32{}
	}
}

func (m *mover) add(to, from mach.Loc, v mach.VReg) {
	if to != from {
		m.moves = append(m.moves, pendingMove{Move: mach.Move{To: to, From: from, Type: m.a.f.VRegs[v].Type}})
	} else if to.IsReg() {
		m.unmoved |= 1 << to.Reg()
	}
}

func (m *mover) setWriter(loc mach.Loc, n int32) {
	switch {
	case loc.IsReg():
		m.toReg[loc.Reg()] = n
	case n == 0:
		delete(m.toStack, loc)
	default:
		m.toStack[loc] = n
	}
}

// flush emits the moves added so far. Registers outside live, and outside the moves, are scratch.
func (m *mover) flush(live mach.RegSet) {
	f := m.a.f
	f.Deadline.Steps(len(m.moves))
	for i, mv := range m.moves {
		m.setWriter(mv.To, int32(i+1))
	}
	for i := range m.moves {
		mv := &m.moves[i]
		if mv.To.IsReg() {
			live |= 1 << mv.To.Reg()
		}
		if mv.From.IsReg() {
			mv.blocks = m.toReg[mv.From.Reg()] - 1
		} else if mv.blocks = -1; len(m.toStack) > 0 {
			mv.blocks = m.toStack[mv.From] - 1
		}
		if mv.blocks >= 0 {
			m.moves[mv.blocks].readers++
		}
	}
	makeReady := func() {
		for len(m.ready) > 0 {
			mv := &m.moves[scratch.Pop(&m.ready)]
			f.Moves, mv.done = append(f.Moves, mv.Move), true
			if mv.blocks >= 0 {
				if m.moves[mv.blocks].readers--; m.moves[mv.blocks].readers == 0 {
					m.ready = append(m.ready, mv.blocks)
				}
			}
		}
	}
	for i := len(m.moves) - 1; i >= 0; i-- {
		if m.moves[i].readers == 0 {
			m.ready = append(m.ready, int32(i))
		}
	}
	makeReady()
	for i := range m.moves {
		mv := &m.moves[i]
		if !mv.done {
			spare := m.spare(mach.ClassOf(mv.Type), live|m.unmoved)
			f.Moves = append(f.Moves, mach.Move{To: spare, From: mv.From, Type: mv.Type})
			m.ready = append(m.ready, mv.blocks)
			mv.From, mv.blocks = spare, -1
			makeReady()
		}
		m.setWriter(mv.To, 0)
	}
	m.moves, m.unmoved = m.moves[:0], 0
}

func (m *mover) spare(c mach.Class, live mach.RegSet) mach.Loc {
	regs := m.a.f.Registers
	if free := regs.Allocatable & c.Regs() &^ live &^ (regs.CalleeSaved &^ m.a.touched); free != 0 {
		if plain := free &^ regs.CalleeSaved; plain != 0 {
			free = plain
		}
		return free.First().Loc()
	}
	if m.parking == 0 {
		m.parking = m.a.newSlot(16)
	}
	return m.parking
}
