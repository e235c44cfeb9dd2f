package abi

// A huge page makes dense memory faster, but takes 2 MiB for the first byte that is touched. So
// a memory starts without any, and earns them: from time to time, whoever made it counts the
// small pages that are resident and hold something other than zeros. Those the guest has surely
// written, whatever size of page is behind them. Huge pages are then allowed from the start of
// the memory, HugeCredit bytes of them for each byte written beyond MinHugeMemory.
//
// A guest that writes little thus gets none, and no pattern makes a memory take more than
// HugeCredit + 1 times what was touched. The credit is large because a page that is written
// before it is earned costs a fault of its own, and then a copy.
const (
	HugePage      = 2 << 20
	HugeCredit    = 15
	MinHugeMemory = 2 * HugePage
)
