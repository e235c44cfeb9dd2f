package abi

import (
	"math/rand/v2"
	"testing"

	"github.com/sinter/sinter/internal/ssa"
)

func randomModule(r *rand.Rand) *ssa.Module {
	m, flip := new(ssa.Module), func() bool { return r.IntN(2) == 0 }
	anyType := func() ssa.Type { return ssa.I32 + ssa.Type(r.IntN(int(ssa.ExternRef))) }
	for range r.IntN(8) {
		m.Sigs = append(m.Sigs, ssa.Sig{Params: []ssa.Type{anyType()}[:r.IntN(2)], Results: []ssa.Type{ssa.I32}[:r.IntN(2)], Variadic: flip()})
		m.Funcs = append(m.Funcs, ssa.FuncDecl{Imported: flip(), Escapes: flip()})
		m.Globals = append(m.Globals, ssa.Global{Type: anyType(), Mutable: flip(), Imported: flip()})
		m.Memories = append(m.Memories, ssa.Memory{Imported: flip()})
		m.Tables = append(m.Tables, ssa.Table{Imported: flip()})
		m.Segments = append(m.Segments, ssa.Segment{Active: flip()})
		m.Elems = append(m.Elems, ssa.Elem{Active: flip()})
		m.Data = append(m.Data, ssa.Data{Size: r.Uint64N(100), Align: 1 << r.IntN(13), Writable: flip()})
	}
	return m
}

func TestFieldsAreAlignedAndDisjoint(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		m := randomModule(r)
		c, taken := Of(m), map[int64]bool{}
		d := DataOf(m, c)
		claim := func(offset, size, align, low, high int64) {
			t.Helper()
			for at := offset; at < offset+size; at++ {
				if taken[at] || at < low || at >= high || offset%align != 0 {
					t.Fatalf("%d bytes at %d overlap, are not aligned to %d, or leave [%d, %d)", size, offset, align, low, high)
				}
				taken[at] = true
			}
		}
		field := func(exists bool, offset, size, align int64) {
			t.Helper()
			if exists {
				claim(offset, size, align, -c.Size, 0)
			}
		}
		field(true, c.GrowMemory, FuncBytes, 8)
		field(true, c.GrowTable, FuncBytes, 8)
		for i := range m.Sigs {
			isNew := true
			for j := range i {
				equal := m.Sigs[i].Equal(&m.Sigs[j])
				if isNew = isNew && !equal; equal != (c.Sigs[i] == c.Sigs[j]) {
					t.Fatalf("%v and %v have the fields %d and %d", m.Sigs[i], m.Sigs[j], c.Sigs[i], c.Sigs[j])
				}
			}
			field(isNew, c.Sigs[i], 4, 4)
			field(m.Funcs[i].Imported || m.Funcs[i].Escapes, c.Funcs[i], FuncBytes, 8)
			field(IsIndirect(&m.Globals[i]), c.Globals[i], 8, 8)
			field(!IsIndirect(&m.Globals[i]), c.Globals[i], int64(m.Globals[i].Type.Size()), 4)
			field(m.Memories[i].Imported, c.Memories[i], importBytes, 8)
			field(!m.Memories[i].Imported, c.Memories[i], RecordBytes, 8)
			field(m.Tables[i].Imported, c.Tables[i], importBytes, 8)
			field(!m.Tables[i].Imported, c.Tables[i], RecordBytes, 8)
			field(!m.Segments[i].Active, c.Segments[i], 1, 1)
			field(!m.Elems[i].Active, c.Elems[i], 1, 1)
			if symbol := m.Data[i]; symbol.Writable {
				claim(d.Offsets[i], int64(symbol.Size), int64(symbol.Align), -d.Writable, -c.Size)
			} else {
				claim(d.Offsets[i], int64(symbol.Size), int64(symbol.Align), -d.Size, -d.Writable)
			}
		}
		found := 0
		for offset := -c.Size - 2*FuncBytes; offset < FuncBytes; offset++ {
			if index, ok := c.FuncAt(offset); ok {
				if found++; c.Funcs[index] != offset {
					t.Fatalf("offset %d is taken for the descriptor at %d", offset, c.Funcs[index])
				}
			}
		}
		if found != len(c.Described) {
			t.Fatalf("found %d descriptors of %d", found, len(c.Described))
		}
	}
}
