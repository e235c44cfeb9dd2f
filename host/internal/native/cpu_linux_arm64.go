package native

import (
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sinter/sinter/internal/mach"
)

// savedBytes is what exit keeps on the guest's stack: 18 registers, padding and the return address.
const savedBytes = 20 * wordBytes

// savedRegisters lists what exit keeps there, by rising address. The last word is the return address.
var savedRegisters = [...]mach.Reg{19, 20, 21, 22, 23, 24, 25, 26, 27, 29, v8, v8 + 1, v8 + 2, v8 + 3, v8 + 4, v8 + 5, v8 + 6, v8 + 7}

const v8 = mach.FirstVector + 8

// checkCPU has nothing to check, since Go itself needs ARMv8.0 with NEON.
func checkCPU() error { return nil }

// restorerAddress returns 0, since the kernel has code of its own that ends a signal's handler.
func restorerAddress() uintptr { return 0 }

// publishCode makes instructions that have just been written the ones that every core fetches.
//
// Once the caches agree, a core may still hold what it fetched from those addresses before, until
// it executes a barrier. The call membarrier(2) makes every core do so. But to register for that
// takes milliseconds, which a short run should not wait for, and the kernel may refuse. Until it
// has agreed, enter executes a barrier each time.
func publishCode(start, size uintptr) {
	syncCaches(start, size)
	registerSoon()
	if !membarrier(syncCores) {
		hasMembarrier.Store(false)
	}
}

// These are commands of membarrier.
const (
	syncCores         = 1 << 5 // MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE
	registerSyncCores = 1 << 6
)

// hasMembarrier is read by enter.
var hasMembarrier atomic.Bool

var registerSoon = sync.OnceFunc(func() {
	time.AfterFunc(100*time.Millisecond, func() {
		hasMembarrier.Store(membarrier(registerSyncCores) && membarrier(syncCores))
	})
})

func membarrier(command uintptr) (ok bool) {
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0)
	return errno == 0
}

func syncCaches(start, size uintptr)
