//go:build linux && (amd64 || arm64)

package native

// What relies on Go's runtime in ways that it does not promise, on any system.

import (
	"math"
	"runtime/debug"
	_ "unsafe" // for go:linkname
)

// currentGoroutine returns the address of the runtime's record of the goroutine.
func currentGoroutine() uintptr

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// run must not grow its stack, or call what might, while the runtime takes it to be in a system call.
//
//go:nosplit
//go:norace
//go:noinline
func run(c *control) {
	entersyscall()
	enter(c)
	exitsyscall()
}

// goThreadLimit returns what debug.SetMaxThreads has set, which can be read only by setting it.
func goThreadLimit() uint64 {
	limit := debug.SetMaxThreads(math.MaxInt32)
	if meanwhile := debug.SetMaxThreads(limit); meanwhile != math.MaxInt32 {
		debug.SetMaxThreads(meanwhile)
		return uint64(meanwhile)
	}
	return uint64(limit)
}
