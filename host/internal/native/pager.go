//go:build linux && (amd64 || arm64)

package native

import (
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sinter/sinter/internal/layout"
)

// pager gives a large memory the huge pages that it earns, by the rule in package layout.
//
// A guest may fill its memory without ever leaving for Go, so the pager counts from a timer. It
// waits twice as long after each count that earns nothing, and ends when all of the memory may
// have huge pages. Growth starts it again.
type pager struct {
	base    uintptr
	size    atomic.Uintptr
	hurried atomic.Bool // a count is due within the shortest delay, and will see size
	stopped atomic.Bool
	timer   *time.Timer

	mu      sync.Mutex // held during a count, which reads the memory
	huge    uintptr    // the bytes from base on that may have huge pages
	written uintptr    // at the last count
	delay   time.Duration
	rested  time.Time // when the next count may start
}

const (
	shortestDelay = time.Millisecond
	// restFactor is how much longer a pager rests than it has worked, at least.
	restFactor = 8
)

// hugeCost is that of the two places where huge pages split a memory's mapping.
var hugeCost = cost{areas: 2}

// hasHugePages reports whether the system's owner allows them. MADV_COLLAPSE would not ask.
var hasHugePages = sync.OnceValue(func() bool {
	setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return err == nil && !strings.Contains(string(setting), "[never]")
})

func newPager(base, size uintptr) *pager {
	p := &pager{base: base}
	p.size.Store(size)
	p.hurried.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(shortestDelay, p.review)
	return p
}

// grown tells the pager the memory's new size. It does not wait for a count.
func (p *pager) grown(size uintptr) {
	p.size.Store(size)
	if !p.hurried.Swap(true) {
		p.timer.Reset(shortestDelay)
	}
}

func (p *pager) stop() {
	p.stopped.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer.Stop()
	if p.huge > 0 {
		hugeCost.refund()
	}
}

func (p *pager) review() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped.Load() {
		return
	}
	if rest := time.Until(p.rested); rest > 0 {
		p.timer.Reset(rest)
		return
	}
	hasGrown := p.hurried.Swap(false)
	size, started := p.size.Load()&^(hugePage-1), time.Now()
	if p.huge == size {
		return
	}
	written := p.written
	if written*layout.HugeCredit < size {
		written = max(written, countWritten(p.base, size))
	}
	if p.delay *= 2; hasGrown || written > p.written {
		p.delay = shortestDelay
	}
	p.written, p.rested = written, time.Now().Add(restFactor*time.Since(started))
	p.allow(min(size, written*layout.HugeCredit&^(hugePage-1)))
	if p.huge < size && !p.hurried.Load() {
		p.timer.Reset(p.delay)
	}
}

// allow lets the first size bytes have huge pages, and moves what is there already onto them.
func (p *pager) allow(size uintptr) {
	if size <= p.huge || p.huge == 0 && hugeCost.spend() != nil {
		return
	}
	advise(p.base+p.huge, size-p.huge, unix.MADV_HUGEPAGE)
	for next := p.huge; next < size && !p.stopped.Load(); next += hugePage {
		advise(p.base+next, hugePage, unix.MADV_COLLAPSE) // which leaves an empty range alone
	}
	p.huge = size
}

// countWritten returns the bytes in the pages of a memory that are resident and not all zeros. It
// stops once those have earned huge pages for all of it.
func countWritten(base, size uintptr) (written uintptr) {
	var flags [4096]byte
	step := uintptr(len(flags)) * pageSize
	for start := base; start < base+size && written*layout.HugeCredit < size; start += step {
		length := min(step, base+size-start)
		if _, _, errno := unix.Syscall(unix.SYS_MINCORE, start, length, uintptr(unsafe.Pointer(&flags))); errno != 0 {
			break
		}
		for i, flag := range flags[:length/pageSize] {
			if isResident := flag&1 != 0; isResident && !isZero(start+uintptr(i)*pageSize) {
				written += pageSize
			}
		}
	}
	return written
}

func isZero(page uintptr) bool {
	words := unsafe.Slice(at[uint64](page), pageSize/wordBytes)
	return !slices.ContainsFunc(words, func(word uint64) bool { return word != 0 })
}
