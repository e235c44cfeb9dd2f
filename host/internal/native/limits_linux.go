//go:build linux && (amd64 || arm64)

package native

// What Linux allows the process, as far as it concerns running guests.

import (
	"sync"

	"golang.org/x/sys/unix"
)

// areaBudget is seven eighths of the areas that the kernel allows.
var areaBudget = sync.OnceValue(func() int64 { return int64(numberIn("/proc/sys/vm/max_map_count", 65_530) / 8 * 7) })

var systemThreadLimit = sync.OnceValue(func() uint64 {
	return min(resourceLimit(unix.RLIMIT_NPROC), cgroupLimit("pids", "pids.max", "pids.max"))
})

// mappingLimit returns the least of the limits that refuse a mapping.
func mappingLimit() uint64 {
	return min(resourceLimit(unix.RLIMIT_AS), resourceLimit(unix.RLIMIT_DATA))
}

func resourceLimit(resource int) uint64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return unlimited
	}
	return limit.Cur
}
