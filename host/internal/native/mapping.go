//go:build linux && (amd64 || arm64)

package native

import (
	"fmt"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	hugePage = 2 << 20

	// addressBudget is how much address space all mappings may take. It leaves Go's runtime,
	// which dies if it cannot map memory, both addresses and some of the 65,530 areas that
	// Linux allows a process.
	addressBudget = 80 << 40
)

var (
	pageSize = uintptr(unix.Getpagesize())
	reserved atomic.Int64 // bytes in all mappings
)

// mapping is a reservation of address space. It has no memory until parts of it are made accessible.
type mapping struct{ base, size uintptr }

// reserve makes a mapping with at least the given room below and above an aligned address, which it returns.
func reserve(below, above, align uintptr) (mapping, uintptr, error) {
	size := roundUp(below, pageSize) + roundUp(above, pageSize) + max(align, pageSize) - pageSize
	var base unsafe.Pointer
	var err error = unix.ENOMEM
	if reserved.Add(int64(size)) <= addressBudget {
		// A hint that is taken leaves the choice to the kernel, which reuses addresses. Given none,
		// qemu 7 takes fresh ones, and keeps some 90 MB of tables for each memory that there ever was.
		base, err = unix.MmapPtr(-1, 0, unsafe.Pointer(&reserved), size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	}
	if err != nil {
		reserved.Add(-int64(size))
		return mapping{}, 0, fmt.Errorf("out of address space: cannot reserve %d MiB: %w", roundUp(size, 1<<20)>>20, err)
	}
	return mapping{uintptr(base), size}, roundUp(uintptr(base)+below, max(align, pageSize)), nil
}

func (m mapping) free() error {
	reserved.Add(-int64(m.size))
	return unix.MunmapPtr(unsafe.Pointer(at[byte](m.base)), m.size)
}

// advise tells the kernel how a range will be used. It is free not to listen.
func advise(address, size uintptr, advice int) { _ = unix.Madvise(bytesAt(address, size), advice) }

const readWrite = unix.PROT_READ | unix.PROT_WRITE

// protect sets the access to the pages that a range touches.
func protect(address, size uintptr, access int) error {
	if size == 0 {
		return nil
	}
	slack := address % pageSize
	if err := unix.Mprotect(bytesAt(address-slack, size+slack), access); err != nil {
		return fmt.Errorf("cannot map %d bytes: %w", size, err)
	}
	return nil
}

// at returns a pointer to memory that the collector does not manage, or that something else keeps alive.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

func bytesAt(address, size uintptr) []byte { return unsafe.Slice(at[byte](address), size) }

func addressOf[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

func roundUp(n, align uintptr) uintptr { return (n + align - 1) &^ (align - 1) }
