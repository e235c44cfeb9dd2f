package layout

// A huge page makes dense memory faster, but takes 2 MiB for the first byte that is touched. So
// a memory starts without any, and earns them: from time to time, whoever made it counts the
// small pages that are resident and hold something other than zeros. Those the guest has surely
// written, whatever size of page is behind them. Huge pages are then allowed from the start of
// the memory up to HugeCredit times as many bytes. A memory thus takes at most HugeCredit + 1
// times what its guest has touched, whatever the pattern.
const (
	HugePage   = 2 << 20
	HugeCredit = 3

	// MinHugeMemory is the size below which a memory is not worth counting.
	MinHugeMemory = 2 * HugePage
)
