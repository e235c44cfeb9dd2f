//go:build linux && (amd64 || arm64)

package native

import "sync/atomic"

// Reserved returns the bytes in all mappings.
func Reserved() int64 { return spent.addresses.Load() }

// HideThreadIDs makes cancellation act as on a release of Go whose threads it cannot tell apart.
var HideThreadIDs atomic.Bool

func init() {
	find := threadIDWord
	threadIDWord = func() int {
		if HideThreadIDs.Load() {
			return -1
		}
		return find()
	}
}

// FindsThreadIDs reports whether cancellation can signal just the guest's thread.
func FindsThreadIDs() bool { return threadIDWord() >= 0 }

// FindThreadID looks for the current thread's ID as if a goroutine's record were at an address.
var FindThreadID = findThreadID
