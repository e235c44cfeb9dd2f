package trial

import (
	"bytes"
	"time"

	"github.com/sinter/sinter/internal/octave/clib"
	"github.com/sinter/sinter/internal/ssa"
)

// A compiled Octave script gets the real functions that it imports, with a clock that moves a
// millisecond at each reading. What can be seen of it is its output and its exit status.

// IsScript reports whether the imports are to go through CallScript instead of Call.
func (w *World) IsScript() bool { return len(w.module.Memories) == 0 && clib.Serves(w.module) }

// CallScript is the function for entry i of a script's imports.
func (w *World) CallScript(i int, m clib.Memory, stack []uint64) error {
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
