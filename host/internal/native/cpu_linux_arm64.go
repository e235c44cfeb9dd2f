package native

// savedBytes is what exit keeps on the guest's stack: 18 registers, padding and the return address.
const savedBytes = 20 * wordBytes

// checkCPU has nothing to check, since Go itself needs ARMv8.0 with NEON.
func checkCPU() error { return nil }

// publishCode makes instructions that have just been written the ones that every core fetches.
// No core has run them, and each synchronizes when the pages are made executable.
func publishCode(start, size uintptr)
