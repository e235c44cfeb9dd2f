package host

import (
	"fmt"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/vm"
)

// Memory is a linear memory.
type Memory struct {
	store    *Store
	impl     vm.Memory
	declared ssa.Memory // stands in for impl's type once the store is closed
}

// NewMemory makes a zeroed memory for instances of the store to import.
func (s *Store) NewMemory(typ MemoryType) (*Memory, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	if err := s.checkLimits([]ssa.Memory{typ.ssa()}, nil); err != nil {
		return nil, err
	}
	impl, err := s.engine.NewMemory(typ.ssa())
	if err != nil {
		return nil, err
	}
	return &Memory{s, impl, typ.ssa()}, nil
}

// Type returns the memory's type, with the current size as its minimum.
func (m *Memory) Type() MemoryType {
	if m.store.closed {
		return memoryType(m.declared)
	}
	return memoryType(m.impl.Type())
}

// Bytes returns the memory itself, not a copy, or nil if the store is closed. The slice
// is valid until the memory grows, as any call of a guest may make it. Touching it after
// the store is closed crashes the program.
func (m *Memory) Bytes() []byte {
	if m == nil || m.store.closed {
		return nil
	}
	return m.impl.Bytes()
}

// Slice returns the part of [Memory.Bytes] that a guest names by address and size. If
// that is out of bounds, the error is a [*Trap].
func (m *Memory) Slice(address, size uint64) ([]byte, error) {
	if m != nil && m.store.closed {
		return nil, ErrClosed
	}
	all := m.Bytes()
	if address > uint64(len(all)) || size > uint64(len(all))-address {
		return nil, &Trap{Kind: TrapMemory}
	}
	return all[address : address+size : address+size], nil
}

// Grow adds zeroed pages, and returns how many there were.
func (m *Memory) Grow(pages uint64) (uint64, error) {
	if m != nil && m.store.closed {
		return 0, ErrClosed
	}
	if m != nil {
		if old, ok := m.impl.Grow(pages); ok {
			return old, nil
		}
	}
	return 0, fmt.Errorf("%w: a memory of %d pages cannot grow by %d", ErrLimit, len(m.Bytes())/PageSize, pages)
}

func (m *Memory) externType() ExternType {
	if m == nil {
		return nil
	}
	return m.Type()
}

func (m *Memory) owner() *Store                   { return m.store }
func (m *Memory) link(*Caller) (vm.Extern, error) { return m.impl, nil }
