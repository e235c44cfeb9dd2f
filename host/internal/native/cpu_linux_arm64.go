package native

import "github.com/sinter/sinter/internal/mach"

// savedBytes is what exit keeps on the guest's stack: 18 registers, padding and the return address.
const savedBytes = 20 * wordBytes

// savedWords gives, for each register that exit keeps, its place there.
var savedWords = [64]uint8{
	19: 0, 1, 2, 3, 4, 5, 6, 7, 8, 29: 9,
	mach.FirstVector + 8: 10, 11, 12, 13, 14, 15, 16, 17,
}

// contextRegister holds the context of the running instance.
const contextRegister = 27

// checkCPU has nothing to check, since Go itself needs ARMv8.0 with NEON.
func checkCPU() error { return nil }

// publishCode makes instructions that have just been written the ones that every core fetches.
// No core has run them, and each synchronizes when the pages are made executable.
func publishCode(start, size uintptr)
