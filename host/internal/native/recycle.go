//go:build linux && (amd64 || arm64)

package native

// QEMU keeps flags for each page of the address space, so that making or freeing the
// reservation of a 32-bit memory takes it longer than running a small program. With
// vm.Recycle set, one such reservation is kept from store to store.

import (
	"slices"
	"sync/atomic"

	"github.com/sinter/sinter/internal/rt/abi"
	"github.com/sinter/sinter/internal/rt/vm"
)

// recycledBelow is the room ahead of the memory in a reservation that can be recycled.
const recycledBelow = 1 << 20

var spare atomic.Pointer[mapping]

func (s *store) reserveRecycled() (base uintptr, err error) {
	if m := spare.Swap(nil); m != nil {
		return m.base + recycledBelow, s.keep(*m)
	}
	_, base, err = s.reserve(recycledBelow, abi.Reach32, pageSize)
	return base, err
}

// recycle tries to make the reservation of the store's first memory as good as new, and to keep it.
func (s *store) recycle() {
	if !vm.Recycle || len(s.memories) == 0 {
		return
	}
	m := mapping{s.memories[0].base - recycledBelow, recycledBelow + abi.Reach32}
	used := recycledBelow + uintptr(s.memories[0].size)
	if i := slices.Index(s.mappings, m); i >= 0 {
		if remapInaccessible(m.base, used) == nil && spare.CompareAndSwap(nil, &m) {
			s.mappings = slices.Delete(s.mappings, i, i+1)
		}
	}
}
