package mach

import (
	"fmt"

	"github.com/sinter/sinter/internal/ssa"
)

// MaxTextSize is the most code that one module may have.
const MaxTextSize = 1 << 30

// Link lays out functions, given by their index in the module, and resolves the
// references between them. It takes the codes over: their Bytes become parts of
// the image. A function with no code is left to whoever loads the image.
//
// If the image is too big for a call to cross it, it is cut into stretches, and
// a call that might not reach goes through a veneer at the end of its stretch.
func Link(t Target, codes []*Code) (*Image, error) {
	l := linker{target: t, codes: codes, image: &Image{Places: make([]int32, len(codes))}}
	l.reach, l.veneer = t.Veneer()
	for index, c := range codes {
		if c != nil && l.veneer != nil && len(c.Bytes) > l.reach/2 {
			return nil, fmt.Errorf("function %d needs %d bytes of machine code; the limit is %d", index, len(c.Bytes), l.reach/2)
		}
	}
	if size := l.place(); size > MaxTextSize {
		return nil, fmt.Errorf("the module needs %d bytes of machine code; the limit is %d", size, MaxTextSize)
	}
	l.copyCode()
	l.resolve()
	return l.image, nil
}

type linker struct {
	target Target
	codes  []*Code
	image  *Image
	size   int

	reach     int
	veneer    *Code
	stretches []stretch
}

// stretch is a run of functions that all reach the veneers that follow them.
type stretch struct {
	end     int               // in Image.Funcs
	veneers map[uint32]uint32 // by callee: offset in the text
	callees []uint32
}

func (l *linker) place() int {
	m, total := l.image, 0
	for _, c := range l.codes {
		if c != nil {
			total += len(c.Bytes) + c.Align
		}
	}
	needsVeneers := l.veneer != nil && total > l.reach/2
	first := 0
	for index, c := range l.codes {
		if c == nil {
			continue
		}
		if needsVeneers && first < len(m.Funcs) && l.size+len(c.Bytes)-int(m.Funcs[first].Offset) > l.reach/4 {
			l.endStretch(first)
			first = len(m.Funcs)
		}
		l.size = AlignUp(l.size, c.Align)
		m.Funcs = append(m.Funcs, Placed{c, uint32(index), uint32(l.size)})
		m.Places[index] = int32(len(m.Funcs))
		l.size += len(c.Bytes)
	}
	if needsVeneers {
		l.endStretch(first)
	}
	return l.size
}

// endStretch reserves a veneer for each function that the stretch calls and does not hold.
func (l *linker) endStretch(first int) {
	s := stretch{end: len(l.image.Funcs), veneers: map[uint32]uint32{}}
	for _, p := range l.image.Funcs[first:] {
		for _, r := range p.Relocs {
			if _, seen := s.veneers[r.Index]; r.Kind != RelocCall || seen || l.codes[r.Index] == nil || int(l.image.Places[r.Index]) > first {
				continue
			}
			l.size = AlignUp(l.size, l.veneer.Align)
			s.veneers[r.Index], s.callees = uint32(l.size), append(s.callees, r.Index)
			l.size += len(l.veneer.Bytes)
		}
	}
	l.stretches = append(l.stretches, s)
}

func (l *linker) copyCode() {
	text, end := make([]byte, l.size), 0
	pad := func(to int) {
		for ; end < to; end++ {
			text[end] = l.target.Padding()
		}
	}
	for _, p := range l.image.Funcs {
		pad(int(p.Offset))
		end += copy(text[end:], p.Bytes)
		p.Bytes = text[p.Offset:end:end]
	}
	pad(l.size)
	l.image.Text = text
}

func (l *linker) resolve() {
	m, stretches := l.image, l.stretches
	for i, p := range m.Funcs {
		if len(stretches) > 0 && i == stretches[0].end {
			stretches = stretches[1:]
		}
		for _, r := range p.Relocs {
			r.Offset += p.Offset
			if r.Kind == RelocCall && len(stretches) > 0 && !l.reaches(r) {
				l.target.Patch(m.Text, r, int64(stretches[0].veneers[r.Index]))
			} else {
				l.bind(r)
			}
		}
		p.Relocs = nil
	}
	for _, s := range l.stretches {
		for _, callee := range s.callees {
			r := l.veneer.Relocs[0]
			r.Offset, r.Entity, r.Index = r.Offset+s.veneers[callee], ssa.OfFunc, callee
			copy(m.Text[s.veneers[callee]:], l.veneer.Bytes)
			l.bind(r)
		}
	}
}

// reaches reports whether a call needs no veneer. One to an import is the loader's concern.
func (l *linker) reaches(r Reloc) bool {
	callee := l.image.Func(r.Index)
	return callee == nil || max(callee.Offset, r.Offset)-min(callee.Offset, r.Offset) < uint32(l.reach)
}

func (l *linker) bind(r Reloc) {
	if callee := l.image.Func(r.Index); r.Entity == ssa.OfFunc && callee != nil && r.Kind != RelocGOT {
		l.target.Patch(l.image.Text, r, int64(callee.Offset))
	} else {
		l.image.Relocs = append(l.image.Relocs, r)
	}
}
