package trial

import (
	"bytes"
	"slices"
	"time"

	"github.com/sinter/sinter/internal/octave/clib"
	"github.com/sinter/sinter/internal/ssa"
)

// IR that has only raw memory, as a compiled Octave script does, gets the real functions of package
// clib, with a clock that moves a millisecond at each reading.

// InLibrary reports whether import i is to go through CallLibrary instead of Call.
func (w *World) InLibrary(i int) bool { return w.inLibrary(w.module.Imports[i]) }

// UsesLibrary reports whether any import is.
func (w *World) UsesLibrary() bool { return slices.ContainsFunc(w.module.Imports, w.inLibrary) }

func (w *World) inLibrary(x ssa.Import) bool {
	return hasOnlyRawMemory(w.module) && clib.Supplies(w.module, x)
}

func hasOnlyRawMemory(m *ssa.Module) bool { return m.Kind != ssa.Wasm && len(m.Memories) == 0 }

// LacksLibrary reports whether m imports functions of package clib that a World does not supply to it.
func LacksLibrary(m *ssa.Module) bool {
	return !hasOnlyRawMemory(m) && slices.ContainsFunc(m.Imports, func(x ssa.Import) bool { return clib.Supplies(m, x) })
}

// allocates reports whether the guest gets blocks from malloc. Their addresses differ from one engine to
// the next, and so does any data that holds them.
func (w *World) allocates() bool {
	return slices.ContainsFunc(w.module.Imports, func(x ssa.Import) bool { return x.Name == "malloc" && w.inLibrary(x) })
}

// CallLibrary is the function for import i.
func (w *World) CallLibrary(i int, m clib.Memory, stack []uint64) error {
	function := clib.Funcs[w.module.Imports[i].Name]
	if w.library == nil {
		w.library = w.newLibrary()
	}
	return function.Call(w.library, m, stack)
}

func (w *World) newLibrary() *clib.System {
	if w.system != nil {
		return &clib.System{Now: w.system.Now, Write: w.system.Print}
	}
	now := time.Unix(1e9, 0)
	return &clib.System{
		Now: func() time.Time {
			now = now.Add(time.Millisecond)
			return now
		},
		Write: func(fd uint32, p []byte) error {
			if w.noted += overhead + len(p); w.noted > maxNoted {
				return OutOfRoom
			}
			w.add(Fact{Kind: Output, Index: int(fd), Bytes: bytes.Clone(p)})
			return nil
		},
	}
}

type rawMemory struct{ *instance }

func (m rawMemory) Grow(size uint64) uint64 {
	if size/ssa.PageSize > m.Limits.MemoryPages {
		return 0
	}
	data, err := m.store.NewData(size)
	if err != nil {
		return 0
	}
	return data.Address()
}

func (m rawMemory) access(address uint64, size int, write bool) ([]byte, error) {
	if bytes, ok := m.store.Raw(address, uint64(size), write); ok {
		return bytes, nil
	}
	if m.reference != nil {
		return nil, Unfinished(Undefined + "a pointer that it passed to C's library is to no object")
	}
	return nil, ending(TrapNote(ssa.TrapMemory))
}

func (m rawMemory) ReadRaw(address uint64, p []byte) error {
	bytes, err := m.access(address, len(p), false)
	copy(p, bytes)
	return err
}

func (m rawMemory) WriteRaw(address uint64, p []byte) error {
	bytes, err := m.access(address, len(p), true)
	copy(bytes, p)
	return err
}
