package clib

import (
	"errors"

	"github.com/sinter/sinter/internal/ssa"
)

// Linear is the memory of a script that was compiled to WebAssembly.
type Linear struct {
	Bytes func() []byte
	// AddPages returns how many pages there were, and whether it could add more.
	AddPages func(pages uint64) (uint64, bool)
}

// ErrOutOfBounds is the error for a pointer that leads out of a [Linear] memory.
var ErrOutOfBounds = errors.New("a script passed an address outside its memory")

// Grow implements Memory.
func (m Linear) Grow(size uint64) uint64 {
	if size < 1<<32 {
		if pages, ok := m.AddPages((size + ssa.PageSize - 1) / ssa.PageSize); ok {
			return pages * ssa.PageSize
		}
	}
	return 0
}

func (m Linear) slice(address uint64, size int) ([]byte, error) {
	if bytes := m.Bytes(); address <= uint64(len(bytes)) && size <= len(bytes[address:]) {
		return bytes[address:][:size], nil
	}
	return nil, ErrOutOfBounds
}

// ReadRaw implements Memory.
func (m Linear) ReadRaw(address uint64, p []byte) error {
	bytes, err := m.slice(address, len(p))
	copy(p, bytes)
	return err
}

// WriteRaw implements Memory.
func (m Linear) WriteRaw(address uint64, p []byte) error {
	bytes, err := m.slice(address, len(p))
	copy(bytes, p)
	return err
}
