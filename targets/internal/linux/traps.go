package linux

// Tables in read-only data say what each instruction is, so a stripped file still has them.
//
// The table of functions gives the offset of each in the text, and that of its steps; a last
// entry ends the text. Steps are a list for each property in turn. A list is its length in
// bytes, and then pairs of a distance in the code and the value that holds from there on.
// All of those are LEB128. A site is a function's name, and the site that it was inlined into.

import (
	"encoding/binary"
	"strings"

	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/rt/vm"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/targets/internal/elf"
)

// The properties of an instruction. A library has only the first.
const (
	trapProperty   = iota // the ssa.TrapKind that it raises
	siteProperty          // an offset among the sites, or 0 if backtraces leave it out
	sizeProperty          // mach.FrameRow.Size
	returnProperty        // mach.FrameRow.Return
	numProperties
)

const (
	endOfText = ^uint32(0) // in place of an offset of steps

	siteName, siteOuter, siteBytes = 0, 4, 8
)

var trapSignals = []int{sigIll, sigBus, sigFPE, sigSegv}

type trapTables struct {
	used                       bool
	funcs, steps, sites, names elf.Symbol
}

// tableWriter builds the tables.
type tableWriter struct {
	module              *ssa.Module
	steps, sites, names []byte
	siteAt              map[site]uint32
	nameAt              map[uint32]uint32

	lists    [numProperties]stepList
	inlined  []uint32 // by Pos.Site of the current function: its site, once known
	unsolved []uint32
}

type site struct{ function, outer uint32 }

type stepList struct {
	bytes         []byte
	offset, value uint32
}

func (s *stepList) add(offset, value uint32) {
	if value != s.value {
		s.bytes = binary.AppendUvarint(binary.AppendUvarint(s.bytes, uint64(offset-s.offset)), uint64(value))
		s.offset, s.value = offset, value
	}
}

func (l *linker) addTrapTables() {
	if !l.traps.used {
		return
	}
	w := tableWriter{module: l.module, sites: make([]byte, siteBytes), siteAt: map[site]uint32{}, nameAt: map[uint32]uint32{}}
	var funcs []byte
	add := func(offset uint64, steps uint32) {
		funcs = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(funcs, uint32(offset)), steps)
	}
	for _, f := range l.guest.image.Funcs {
		add(uint64(f.Offset), uint32(len(w.steps)))
		w.addSteps(f.Code, f.Index, l.Executable)
	}
	end := uint64(len(l.guest.image.Text))
	if l.Executable { // the stack may also end in the runtime
		for _, f := range l.runtime.image.Funcs {
			add(l.runtime.funcs[f.Index].Offset, uint32(len(w.steps)))
			w.addSteps(f.Code, uint32(len(l.module.Funcs)), true)
			end = l.runtime.funcs[f.Index].Offset + uint64(len(f.Bytes))
		}
	}
	add(end, endOfText)
	place(&l.traps.funcs, l.file.Constants, funcs, 4)
	place(&l.traps.sites, l.file.Constants, w.sites, 4)
	place(&l.traps.steps, l.file.Constants, w.steps, 1)
	place(&l.traps.names, l.file.Constants, w.names, 1)
}

func (w *tableWriter) addSteps(code *mach.Code, index uint32, forBacktraces bool) {
	for i := range w.lists {
		w.lists[i] = stepList{bytes: w.lists[i].bytes[:0]}
	}
	for _, m := range code.Marks {
		if m.Trap != ssa.NoTrap {
			w.lists[trapProperty].add(m.Offset, uint32(m.Trap))
		}
	}
	lists := w.lists[:trapProperty+1]
	if forBacktraces {
		lists = w.lists[:]
		for _, row := range code.Frame.Rows {
			lists[sizeProperty].add(row.Offset, row.Size)
			lists[returnProperty].add(row.Offset, row.Return)
		}
	}
	if forBacktraces && int(index) < len(w.module.Funcs) {
		w.inlined = append(append(w.inlined[:0], w.site(site{index, 0})), make([]uint32, len(code.Sites))...)
		lists[siteProperty].add(0, w.inlined[0])
		for _, m := range code.Marks {
			lists[siteProperty].add(m.Offset, w.siteOf(code.Sites, m.Pos.Site))
		}
	}
	for _, list := range lists {
		w.steps = append(binary.AppendUvarint(w.steps, uint64(len(list.bytes))), list.bytes...)
	}
}

// siteOf returns the site of an inlined call of the current function.
func (w *tableWriter) siteOf(calls []ssa.Site, n uint32) uint32 {
	w.unsolved = w.unsolved[:0]
	for at := n; w.inlined[at] == 0; at = calls[at-1].Call.Site {
		w.unsolved = append(w.unsolved, at)
	}
	for i := len(w.unsolved) - 1; i >= 0; i-- {
		call := calls[w.unsolved[i]-1]
		w.inlined[w.unsolved[i]] = w.site(site{call.Callee, w.inlined[call.Call.Site]})
	}
	return w.inlined[n]
}

func (w *tableWriter) site(s site) uint32 {
	if w.siteAt[s] == 0 {
		name, known := w.nameAt[s.function]
		if !known {
			name = uint32(len(w.names))
			w.names, w.nameAt[s.function] = append(append(w.names, diag.Printable(w.module.FuncName(s.function))...), 0), name
		}
		w.siteAt[s] = uint32(len(w.sites))
		w.sites = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(w.sites, name), s.outer)
	}
	return w.siteAt[s]
}

// property returns a property of the instruction at pc, or -1 if the tables do not cover it.
func (b *body) property(pc val, which int) val {
	b.traps.used = true
	return b.routine("property", func(b *body, p []val) {
		offset := p[0].sub(b.addressOf(&elf.Symbol{Section: b.file.Text}))
		entry := b.variable(b.addressOf(&b.traps.funcs))
		b.loop(func(proceed func(val)) {
			b.retIf(entry.load32(4).eq(uint64(endOfText)), -1)
			proceed(offset.below(entry.load32(8)).not())
			entry.set(entry.add(8))
		})
		cursor := b.record(b.addressOf(&b.traps.steps).add(entry.load32(4)))
		b.times(p[1], func(val) {
			size := b.readNumber(cursor)
			cursor.store(0, cursor.load(0).add(size))
		})
		size := b.readNumber(cursor)
		end, at, value := cursor.load(0).add(size), b.variable(entry.load32(0)), b.variable(0)
		b.loop(func(proceed func(val)) {
			proceed(cursor.load(0).below(end))
			at.set(at.add(b.readNumber(cursor)))
			proceed(at.above(offset).not())
			value.set(b.readNumber(cursor))
		})
		b.ret(value)
	}, pc, which)
}

// readNumber reads a LEB128 through the pointer at an address, and advances that.
func (b *body) readNumber(cursor val) val {
	return b.routine("read_number", func(b *body, p []val) {
		n, shift := b.variable(0), b.variable(0)
		b.loop(func(proceed func(val)) {
			at := p[0].load(0)
			p[0].store(0, at.add(1))
			n.set(n.or(at.load8(0).and(0x7f).shl(shift)))
			proceed(at.load8(0).and(0x80))
			shift.set(shift.add(7))
		})
		b.ret(n)
	}, cursor)
}

// causedByCode is true unless a signal was sent.
func causedByCode(info val) val { return info.load32(infoCode).signed32().op(ssa.GtS, 0) }

// trapKind returns the ssa.TrapKind of a signal that the instruction at pc raised, or NoTrap if it is not the guest's.
func (b *body) trapKind(signal, pc val) val {
	marked := b.property(pc, trapProperty)
	fault := signal.eq(sigFPE).choose(int(ssa.TrapDivideByZero), int(ssa.TrapMemory))
	return marked.negative().choose(int(ssa.NoTrap), signal.eq(sigIll).choose(marked, fault))
}

func trapMessages() []string {
	messages := make([]string, ssa.NumTrapKinds)
	for kind := range ssa.NumTrapKinds {
		messages[kind] = kind.Message()
	}
	return messages
}

// choice returns the C string with the given index.
func (b *body) choice(index val, texts []string) val {
	text := b.variable(b.text(strings.Join(texts, "\x00")))
	b.times(index, func(val) { text.set(text.add(b.length(text)).add(1)) })
	return b.word(text)
}

// printBacktrace prints a line for each frame, or for each run of equal frames.
func (b *body) printBacktrace(pc, sp, link val) {
	b.routine("backtrace", func(b *body, p []val) {
		pc, sp, link := b.variable(p[0]), b.variable(p[1]), b.variable(p[2])
		last, run, frames := b.variable(0), b.variable(0), b.variable(0)
		b.loop(func(proceed func(val)) {
			site := b.property(pc, siteProperty)
			b.when(site.ne(last).or(frames.eq(vm.MaxFrames)), func() {
				b.printSite(last, run)
				last.set(site)
				run.set(0)
			})
			proceed(site.negative().not())
			b.when(frames.eq(vm.MaxFrames), func() {
				b.print(b.text("\n  ..."))
				b.ret(0)
			})
			run.set(run.add(1))
			frames.set(frames.add(1))
			sp.set(sp.add(b.property(pc, sizeProperty)))
			saved := b.property(pc, returnProperty)
			b.when(saved, func() { link.set(sp.sub(saved).load(0)) })
			pc.set(link.sub(1))
			link.set(0)
		})
	}, pc, sp, link)
}

// printSite prints the calls inlined at a site, then the function, and how often they all recur.
func (b *body) printSite(first, times val) {
	site := b.variable(first)
	b.loop(func(proceed func(val)) {
		proceed(site)
		entry := b.addressOf(&b.traps.sites).add(site)
		b.print(b.text("\n  at "))
		b.print(b.addressOf(&b.traps.names).add(entry.load32(siteName)))
		site.set(entry.load32(siteOuter))
		b.when(site, func() { b.print(b.text(" (inlined)")) })
	})
	b.when(first.ne(0).and(times.above(1)), func() {
		const size = 8
		digits, n := b.variable(b.record(0).add(size-1)), b.variable(times)
		b.loop(func(proceed func(val)) {
			digits.set(digits.sub(1))
			digits.store8(0, n.rem(10).add(int('0')))
			n.set(n.div(10))
			proceed(n)
		})
		b.print(b.text(", "))
		b.print(digits)
		b.print(b.text(" times"))
	})
}
