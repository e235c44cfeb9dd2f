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
		offset := p[0].Sub(b.addressOf(&elf.Symbol{Section: b.file.Text}))
		entry := b.Variable(b.addressOf(&b.traps.funcs))
		b.Loop(func(proceed func(val)) {
			b.RetIf(entry.Load32(4).Eq(uint64(endOfText)), -1)
			proceed(offset.Below(entry.Load32(8)).Not())
			entry.Set(entry.Add(8))
		})
		cursor := b.Record(b.addressOf(&b.traps.steps).Add(entry.Load32(4)))
		b.Times(p[1], func(val) {
			size := b.readNumber(cursor)
			cursor.Store(0, cursor.Load(0).Add(size))
		})
		size := b.readNumber(cursor)
		end, at, value := cursor.Load(0).Add(size), b.Variable(entry.Load32(0)), b.Variable(0)
		b.Loop(func(proceed func(val)) {
			proceed(cursor.Load(0).Below(end))
			at.Set(at.Add(b.readNumber(cursor)))
			proceed(at.Above(offset).Not())
			value.Set(b.readNumber(cursor))
		})
		b.Ret(value)
	}, pc, which)
}

// readNumber reads a LEB128 through the pointer at an address, and advances that.
func (b *body) readNumber(cursor val) val {
	return b.routine("read_number", func(b *body, p []val) {
		n, shift := b.Variable(0), b.Variable(0)
		b.Loop(func(proceed func(val)) {
			at := p[0].Load(0)
			p[0].Store(0, at.Add(1))
			n.Set(n.Or(at.Load8(0).And(0x7f).Shl(shift)))
			proceed(at.Load8(0).And(0x80))
			shift.Set(shift.Add(7))
		})
		b.Ret(n)
	}, cursor)
}

// causedByCode is true unless a signal was sent.
func causedByCode(info val) val { return info.Load32(infoCode).Signed32().Op(ssa.GtS, 0) }

// trapKind returns the ssa.TrapKind of a signal that the instruction at pc raised, or NoTrap if it is not the guest's.
func (b *body) trapKind(signal, pc val) val {
	marked := b.property(pc, trapProperty)
	fault := signal.Eq(sigFPE).Choose(int(ssa.TrapDivideByZero), int(ssa.TrapMemory))
	return marked.Negative().Choose(int(ssa.NoTrap), signal.Eq(sigIll).Choose(marked, fault))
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
	text := b.Variable(b.text(strings.Join(texts, "\x00")))
	b.Times(index, func(val) { text.Set(text.Add(b.length(text)).Add(1)) })
	return b.Word(text)
}

// printBacktrace prints a line for each frame, or for each run of equal frames.
func (b *body) printBacktrace(pc, sp, link val) {
	b.routine("backtrace", func(b *body, p []val) {
		pc, sp, link := b.Variable(p[0]), b.Variable(p[1]), b.Variable(p[2])
		last, run, frames := b.Variable(0), b.Variable(0), b.Variable(0)
		b.Loop(func(proceed func(val)) {
			site := b.property(pc, siteProperty)
			b.When(site.Ne(last).Or(frames.Eq(vm.MaxFrames)), func() {
				b.printSite(last, run)
				last.Set(site)
				run.Set(0)
			})
			proceed(site.Negative().Not())
			b.When(frames.Eq(vm.MaxFrames), func() {
				b.print(b.text("\n  ..."))
				b.Ret(0)
			})
			run.Set(run.Add(1))
			frames.Set(frames.Add(1))
			sp.Set(sp.Add(b.property(pc, sizeProperty)))
			saved := b.property(pc, returnProperty)
			b.When(saved, func() { link.Set(sp.Sub(saved).Load(0)) })
			pc.Set(link.Sub(1))
			link.Set(0)
		})
	}, pc, sp, link)
}

// printSite prints the calls inlined at a site, then the function, and how often they all recur.
func (b *body) printSite(first, times val) {
	site := b.Variable(first)
	b.Loop(func(proceed func(val)) {
		proceed(site)
		entry := b.addressOf(&b.traps.sites).Add(site)
		b.print(b.text("\n  at "))
		b.print(b.addressOf(&b.traps.names).Add(entry.Load32(siteName)))
		site.Set(entry.Load32(siteOuter))
		b.When(site, func() { b.print(b.text(" (inlined)")) })
	})
	b.When(first.Ne(0).And(times.Above(1)), func() {
		const size = 8
		digits, n := b.Variable(b.Record(0).Add(size-1)), b.Variable(times)
		b.Loop(func(proceed func(val)) {
			digits.Set(digits.Sub(1))
			digits.Store8(0, n.Rem(10).Add(int('0')))
			n.Set(n.Div(10))
			proceed(n)
		})
		b.print(b.text(", "))
		b.print(digits)
		b.print(b.text(" times"))
	})
}
