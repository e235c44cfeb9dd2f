//go:build !unix && !windows

package sysmem

import "runtime"

// Grants reports whether Go's heap could grow by so many bytes. WebAssembly cannot give
// memory back, and so cannot ask for it on trial. All that is known is that it has 4 GiB at most.
func Grants(bytes int) bool {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Sys-stats.HeapIdle+uint64(bytes) < 4<<30
}
