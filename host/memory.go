package host

import (
	"bytes"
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

// Size returns the length of the memory in bytes, which is 0 once the store is closed.
func (m *Memory) Size() uint64 { return uint64(len(m.UnsafeBytes())) }

// Read returns a copy of the bytes that a guest names by address and size. If they are
// out of bounds, the error is a [*Trap].
func (m *Memory) Read(address, size uint64) ([]byte, error) {
	view, err := m.UnsafeSlice(address, size)
	return bytes.Clone(view), err
}

// Write copies data to an address. If that is out of bounds, it writes nothing, and the
// error is a [*Trap].
func (m *Memory) Write(address uint64, data []byte) error {
	view, err := m.UnsafeSlice(address, uint64(len(data)))
	copy(view, data)
	return err
}

// UnsafeBytes returns the memory itself, not a copy, or nil if the store is closed. The
// slice is valid only until the memory grows, as any call of a guest may make it, or the
// store is closed or unreachable. After that it may crash the program, or read and write
// the memory of another store.
func (m *Memory) UnsafeBytes() []byte {
	if m == nil || m.store.closed {
		return nil
	}
	return m.impl.Bytes()
}

// UnsafeSlice is [Memory.Read] without the copy. The slice is part of [Memory.UnsafeBytes],
// and as dangerous to keep.
func (m *Memory) UnsafeSlice(address, size uint64) ([]byte, error) {
	if m != nil && m.store.closed {
		return nil, ErrClosed
	}
	all := m.UnsafeBytes()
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
	return 0, fmt.Errorf("%w: a memory of %d pages cannot grow by %d", ErrLimit, m.Size()/PageSize, pages)
}

func (m *Memory) externType() ExternType {
	if m == nil {
		return nil
	}
	return m.Type()
}

func (m *Memory) owner() *Store                   { return m.store }
func (m *Memory) link(*Caller) (vm.Extern, error) { return m.impl, nil }
