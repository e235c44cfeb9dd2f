package amd64

// The assembler collects bytes with a one-byte gap wherever a jump or padding
// goes. Jumps start short and grow until all reach; the bytes are then copied to
// their final places, and every recorded offset moves with them.

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/scratch"
	"github.com/sinter/sinter/internal/ssa"
)

type assembler struct {
	buf         []byte
	gaps        []gap
	labels      []place
	literals    []literal
	literalUses []literalUse
	tables      []label // the entries of all jump tables

	relocs  []mach.Reloc
	marks   []mach.Mark
	rows    []mach.FrameRow
	lines   []mach.Line
	listing bool
	pos     ssa.Pos // of the instruction being listed
}

type label int32

// place is an offset in buf, and the number of gaps before it.
type place struct{ offset, gaps int32 }

type gap struct {
	offset int32
	shift  int32 // how far the bytes after it move
	target label // or, for padding, the alignment
	kind   uint8 // a condition, always, or padding
	size   uint8
}

const (
	always  = 16
	padding = 17

	shortJumpSize = 2
	// After this many rounds of growth, every jump is made long.
	maxRelaxations = 12
)

// literal is a constant or a jump table, placed after the code.
type literal struct {
	bits   ssa.Bits
	size   int32
	table  mach.Range // of assembler.tables
	offset int32
}

type literalUse struct {
	offset, literal int32
	immediateSize   uint8 // between the displacement and the instruction's end
}

func (a *assembler) reset(labels int, listing bool) {
	*a = assembler{
		buf: a.buf[:0], gaps: a.gaps[:0], labels: scratch.Sized(a.labels, labels),
		literals: a.literals[:0], literalUses: a.literalUses[:0], tables: a.tables[:0],
		relocs: a.relocs[:0], marks: a.marks[:0], rows: a.rows[:0], listing: listing,
	}
}

func (a *assembler) here() uint32 { return uint32(len(a.buf)) }

func (a *assembler) list(start int, text string) {
	a.lines = append(a.lines, mach.Line{Offset: uint32(start), Size: uint32(len(a.buf) - start), Pos: a.pos, Text: text})
}

// raw appends bytes that need no ModRM. Their text is built only for a listing.
func (a *assembler) raw(text func() string, code ...byte) {
	start := len(a.buf)
	if a.buf = append(a.buf, code...); a.listing {
		a.list(start, text())
	}
}

func (a *assembler) fixed(text string, code ...byte) { a.raw(func() string { return text }, code...) }

func (a *assembler) newLabel() label {
	a.labels = append(a.labels, place{})
	return label(len(a.labels) - 1)
}

func (a *assembler) bind(l label) {
	a.labels[l] = place{int32(len(a.buf)), int32(len(a.gaps))}
	a.raw(func() string { return fmt.Sprintf(".L%d:", l) })
}

// jump appends a jump that is taken if a condition holds, or always.
func (a *assembler) jump(kind uint8, to label) {
	a.gaps = append(a.gaps, gap{offset: int32(len(a.buf)), target: to, kind: kind, size: shortJumpSize})
	a.raw(func() string {
		if kind == always {
			return fmt.Sprintf("jmp .L%d", to)
		}
		return fmt.Sprintf("j%s .L%d", condNames[kind], to)
	}, 0)
}

func (a *assembler) align(boundary int) {
	a.gaps = append(a.gaps, gap{offset: int32(len(a.buf)), target: label(boundary), kind: padding})
	a.raw(func() string { return fmt.Sprint(".balign ", boundary) }, 0)
}

func (a *assembler) addLiteral(l literal) arg {
	a.literals = append(a.literals, l)
	return arg{kind: inLiteral, disp: int32(len(a.literals) - 1)}
}

func (a *assembler) offsetOf(l label) int32 {
	p := a.labels[l]
	if p.gaps == 0 {
		return p.offset
	}
	return p.offset + a.gaps[p.gaps-1].shift
}

// displacement returns the distance from the end of a jump to its target.
func (a *assembler) displacement(g *gap) int32 {
	return a.offsetOf(g.target) - (g.offset + 1 + g.shift)
}

// relax sizes the gaps, and returns the length of the code.
func (a *assembler) relax() int {
	for round := 0; ; round++ {
		shift := int32(0)
		for i := range a.gaps {
			g := &a.gaps[i]
			if g.kind == padding {
				g.size = uint8(-(g.offset + shift) & (int32(g.target) - 1))
			}
			shift += int32(g.size) - 1
			g.shift = shift
		}
		grown := false
		for i := range a.gaps {
			g := &a.gaps[i]
			if g.kind != padding && g.size == shortJumpSize && (round == maxRelaxations || !fitsInt8(int64(a.displacement(g)))) {
				if g.size, grown = 6, true; g.kind == always {
					g.size = 5
				}
			}
		}
		if !grown {
			return len(a.buf) + int(shift)
		}
	}
}

// nops holds the recommended no-operation of each length.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

func (a *assembler) appendGap(b []byte, g *gap) []byte {
	if g.kind == padding {
		for left := int(g.size); left > 0; left -= len(nops) - 1 {
			b = append(b, nops[min(left, len(nops)-1)]...)
		}
		return b
	}
	disp := a.displacement(g)
	switch {
	case g.size == shortJumpSize && g.kind == always:
		return append(b, 0xeb, byte(disp))
	case g.size == shortJumpSize:
		return append(b, 0x70+g.kind, byte(disp))
	case g.kind == always:
		b = append(b, 0xe9)
	default:
		b = append(b, 0x0f, 0x80+g.kind)
	}
	return binary.LittleEndian.AppendUint32(b, uint32(disp))
}

// mover maps offsets in buf, taken in increasing order, to their final values.
type mover struct {
	gaps  []gap
	shift int32
}

func (m *mover) move(offset uint32) uint32 {
	for ; len(m.gaps) > 0 && uint32(m.gaps[0].offset) < offset; m.gaps = m.gaps[1:] {
		m.shift = m.gaps[0].shift
	}
	return offset + uint32(m.shift)
}

// moved returns a copy of records with their offsets made final.
func moved[T any](a *assembler, records []T, offset func(*T) *uint32) []T {
	m, result := mover{gaps: a.gaps}, slices.Clone(records)
	for i := range result {
		at := offset(&result[i])
		*at = m.move(*at)
	}
	return result
}

func (a *assembler) finish(code *mach.Code) {
	code.TextSize = a.relax()
	size := code.TextSize
	for i := range a.literals {
		l := &a.literals[i]
		l.offset = int32(mach.AlignUp(size, int(max(l.size, 4))))
		size = int(l.offset+l.size) + 4*l.table.Len()
	}
	b, from := make([]byte, 0, size), int32(0)
	for i := range a.gaps {
		g := &a.gaps[i]
		b, from = a.appendGap(append(b, a.buf[from:g.offset]...), g), g.offset+1
	}
	b = append(b, a.buf[from:]...)

	code.Relocs = moved(a, a.relocs, func(r *mach.Reloc) *uint32 { return &r.Offset })
	code.Marks = moved(a, a.marks, func(m *mach.Mark) *uint32 { return &m.Offset })
	code.Frame.Rows = moved(a, a.rows, func(r *mach.FrameRow) *uint32 { return &r.Offset })
	m := mover{gaps: a.gaps}
	for i := range a.lines {
		l := &a.lines[i]
		start := m.move(l.Offset)
		l.Offset, l.Size = start, m.move(l.Offset+l.Size)-start
	}
	m = mover{gaps: a.gaps}
	for _, use := range a.literalUses {
		at := int32(m.move(uint32(use.offset)))
		binary.LittleEndian.PutUint32(b[at:], uint32(a.literals[use.literal].offset-(at+4+int32(use.immediateSize))))
	}
	a.pos = ssa.Pos{}
	a.buf, b = b, a.buf
	a.appendLiterals()
	code.Bytes, code.Listing, a.buf = a.buf, a.lines, b
}

func (a *assembler) appendLiterals() {
	var word [8]byte
	for i, l := range a.literals {
		if skip := int(l.offset) - len(a.buf); skip > 0 {
			a.raw(func() string { return fmt.Sprint(".zero ", skip) }, make([]byte, skip)...)
		}
		a.raw(func() string { return fmt.Sprintf(".LC%d:", i) })
		for _, half := range l.bits[:l.size/8] {
			a.raw(func() string { return fmt.Sprintf(".quad %#016x", half) }, binary.LittleEndian.AppendUint64(word[:0], half)...)
		}
		for _, to := range a.tables[l.table.Start:l.table.End] {
			entry := binary.LittleEndian.AppendUint32(word[:0], uint32(a.offsetOf(to)-l.offset))
			a.raw(func() string { return fmt.Sprintf(".long .L%d-.LC%d", to, i) }, entry...)
		}
	}
}
