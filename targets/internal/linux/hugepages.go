package linux

// Memories earn huge pages by the rule in package abi. A memory's pages are counted each time
// that it has grown by an eighth or so. A guest may fill its memory without growing it, so an
// executable also counts from a timer of CPU time, at intervals that double. A library cannot,
// because the timers and signals are its host's.

import (
	"slices"
	"strings"

	"github.com/sinter/sinter/internal/rt/abi"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/targets/internal/elf"
)

const (
	adviseNoHuge   = 15
	adviseCollapse = 25

	virtualTimer, sigVirtualTimer = 1, 26
	firstDelayMicroseconds        = 1000
)

// The fields of an executable's pager.
const (
	pagerContext = 0
	pagerDelay   = 8 // in microseconds
	pagerBytes   = 16
)

// hasPager reports whether the file counts from a timer. That would outlive an exec, and kill the next program.
func (l *linker) hasPager() bool {
	return l.Executable && !slices.ContainsFunc(l.module.Imports, func(x ssa.Import) bool {
		return strings.Contains(x.Name, "exec") || x.Name == "setitimer"
	})
}

func (b *body) pager() val {
	const name = namePrefix + "pager"
	if b.routines[name] == nil {
		zeros := b.file.Zeros
		b.routines[name] = &elf.Symbol{Name: name, Section: zeros, Size: pagerBytes, Offset: zeros.Append(nil, pagerBytes, 8)}
	}
	return b.addressOf(b.routines[name])
}

// noteGrowth follows the growth of a memory that had oldSize bytes.
func (b *body) noteGrowth(record, oldSize val) {
	size := record.load(abi.RecordSize)
	highBitsDiffer := size.op(ssa.Xor, oldSize).above(size.shr(3))
	b.when(highBitsDiffer.and(size.above(abi.MinHugeMemory-1)), func() {
		b.when(oldSize, func() { b.earnHugePages(record) })
		if b.hasPager() {
			b.startPager()
		}
	})
}

func (b *body) startPager() {
	const maskBytes = 8
	handler := b.define(namePrefix+"on_timer", words(1), func(b *body, _ []val) {
		context, wantsMore := b.pager().load(pagerContext), b.variable(0)
		memories, _ := b.stores()
		for _, m := range memories {
			wantsMore.set(wantsMore.or(b.earnHugePages(context.add(m.record))))
		}
		b.when(wantsMore, func() { b.setTimer(b.pager().load(pagerDelay).shl(1)) })
	})
	flags, restorer := actionOnStack|actionRestart, b.word(0)
	if len(b.cpu.Restorer.code.Bytes) > 0 {
		flags, restorer = flags|actionRestorer, b.addressOf(&b.stub(namePrefix+"restorer", &b.cpu.Restorer).Symbol)
	}
	b.sys("rt_sigaction", sigVirtualTimer, b.record(b.addressOf(handler), flags, restorer, 0), 0, maskBytes)
	b.setTimer(firstDelayMicroseconds)
}

func (b *body) setTimer(microseconds any) {
	b.routine("set_timer", func(b *body, p []val) {
		b.pager().store(pagerDelay, p[0])
		b.sys("setitimer", virtualTimer, b.record(0, 0, p[0].div(1_000_000), p[0].rem(1_000_000)), 0)
	}, microseconds)
}

// earnHugePages allows a memory what it has earned, and returns 1 if it could use more.
func (b *body) earnHugePages(record val) val {
	return b.routine("earn_huge_pages", func(b *body, p []val) {
		base, size := p[0].load(abi.RecordBase), p[0].load(abi.RecordSize).and(-hugePage)
		b.retIf(size.below(abi.MinHugeMemory), 0)
		most := p[0].load(abi.RecordOwner).shl(16)
		written := b.countWritten(base, size)
		earning := written.sub(written.min(abi.MinHugeMemory))
		earned := earning.mul(abi.HugeCredit).min(most).and(-hugePage)
		b.sys("madvise", base, earned, adviseHuge)
		b.sys("madvise", base, earned.min(size), adviseCollapse) // which moves what is there already
		b.ret(earned.below(size))
	}, record)
}

// countWritten returns the bytes in the pages of a memory that are resident and not all zeros.
func (b *body) countWritten(base, size val) val {
	const smallestPage = 4096
	flags, page, written := b.slot(hugePage/smallestPage), b.variable(smallestPage), b.variable(0)
	b.loop(func(proceed func(val)) { // the kernel refuses an address that does not start a page
		proceed(page.below(pageSize))
		proceed(b.sys("mincore", base.add(page), 1, flags))
		page.set(page.shl(1))
	})
	b.each(base, size.div(hugePage), hugePage, func(start val) {
		b.when(b.sys("mincore", start, hugePage, flags).not(), func() {
			flag, at := b.variable(flags), b.variable(start)
			b.loop(func(proceed func(val)) {
				proceed(at.below(start.add(hugePage)))
				b.when(flag.load8(0).and(1), func() { written.set(written.add(b.hasContents(at, page).mul(page))) })
				flag.set(flag.add(1))
				at.set(at.add(page))
			})
		})
	})
	return written
}

// hasContents returns 1 if any of the bytes is not zero.
func (b *body) hasContents(address, size val) val {
	return b.routine("has_contents", func(b *body, p []val) {
		b.each(p[0], p[1].shr(3), 8, func(word val) { b.retIf(word.load(0), 1) })
	}, address, size)
}
