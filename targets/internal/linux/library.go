package linux

// A library's guest runs on its instance's stack, and C always on its own: calls in either
// direction switch stacks, and pass their arguments and results in a buffer. A trap abandons the
// guest's stack, and makes the switch that went there return a status.
//
// The guest checks its own stack, so handling a signal needs nothing for each thread. The
// handler knows a trap by its address, and finds the instance in the context register.

import (
	"slices"

	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/rt/abi"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/targets/internal/elf"
)

// The statuses of the C interface, beside success and the kinds of trap.
const (
	statusExited = 64 + iota
	statusNoMemory
	statusNoImport
	statusOldCPU
	firstUserStatus = 256
)

// maxDepth is how many calls from C to one instance may be in progress.
const maxDepth = 1000

// cellBytes is the room for a value in a buffer.
const cellBytes = 16

// member is an import that C supplies, in the structure of imports.
type member struct {
	ssa.Import
	offset int
}

// members lays out the structure of imports, which starts with the user's pointer, as C would.
func members(m *ssa.Module) (list []member, size int) {
	size = 8
	for _, x := range m.Imports {
		bytes := 8
		if x.Kind == ssa.OfGlobal && !m.Globals[x.Index].Mutable {
			bytes = m.Globals[x.Index].Type.Size()
		} else if x.Kind != ssa.OfGlobal && x.Kind != ssa.OfFunc {
			continue
		}
		list = append(list, member{x, mach.AlignUp(size, bytes)})
		size = mach.AlignUp(size, bytes) + bytes
	}
	return list, mach.AlignUp(size, 8)
}

// defineLibrary defines the C interface, and returns its header.
func (l *linker) defineLibrary() string {
	for _, x := range l.module.Imports {
		if x.Kind == ssa.OfData {
			l.importSymbol(x)
		}
	}
	for _, x := range l.members {
		if x.Kind == ssa.OfFunc {
			l.guest.funcs[x.Index] = l.defineImport(x)
		}
	}
	h := newHeader(l.module, l.Prefix)
	public := func(name string, sig ssa.Sig, build func(*body, []val)) { l.define(name, sig, build).Global = true }
	public(h.prefixed("new"), words(2), (*body).create)
	public(h.prefixed("free"), words(1), func(b *body, p []val) { b.when(p[0], func() { b.freeInstance(p[0]) }) })
	public(h.prefixed("user"), words(1), func(b *body, p []val) { b.ret(p[0].load(b.importsOffset())) })
	public(h.prefixed("exit_code"), words(1), func(b *body, p []val) { b.ret(p[0].get(exitCodeField)) })
	public(h.prefixed("message"), words(1), (*body).describeStatus)
	public(h.prefixed("handle_signal"), words(3), func(b *body, p []val) { b.ret(b.takeTrap(p[0], p[1], p[2])) })
	for _, x := range l.module.Exports {
		switch x.Kind {
		case ssa.OfFunc:
			if sig := l.module.FuncSig(x.Index); x.Name != initializer || len(sig.Params) > 0 {
				name := h.addFunc(x.Name, sig)
				public(name, cSig(sig), func(b *body, p []val) { b.callExport(name, x.Index, p) })
			}
		case ssa.OfMemory:
			public(h.addMemory(x.Name), words(2), func(b *body, p []val) {
				memories, _ := b.stores()
				record := p[0].add(memories[x.Index].record)
				b.when(p[1], func() { p[1].store(0, record.load(abi.RecordSize)) })
				b.ret(record.load(abi.RecordBase))
			})
		case ssa.OfGlobal:
			g := &l.module.Globals[x.Index]
			get, set := h.addGlobal(x.Name, g)
			cell := func(instance val) val {
				if abi.IsIndirect(g) {
					return instance.load(int(l.fields.Globals[x.Index]))
				}
				return instance.add(l.fields.Globals[x.Index])
			}
			public(get, ssa.Sig{Params: []ssa.Type{ssa.I64}, Results: []ssa.Type{g.Type}}, func(b *body, p []val) {
				b.returnAll([]val{cell(p[0]).loadAs(g.Type, 0)})
			})
			if g.Mutable {
				public(set, ssa.Sig{Params: []ssa.Type{ssa.I64, g.Type}}, func(_ *body, p []val) { cell(p[0]).storeValue(0, p[1]) })
			}
		}
	}
	return h.finish(l.members)
}

// cSig returns how C sees a function: it takes an instance, the arguments, and a pointer for each
// result, and returns a status.
func cSig(sig *ssa.Sig) ssa.Sig {
	return ssa.Sig{Params: slices.Concat([]ssa.Type{ssa.I64}, sig.Params, words(len(sig.Results)).Params), Results: []ssa.Type{ssa.I32}}
}

// newBuffer returns room for the arguments, which it stores, and then the results.
func (b *body) newBuffer(args []val, sig *ssa.Sig) val {
	buffer := b.slot(cellBytes * (len(sig.Params) + len(sig.Results)))
	buffer.storeCells(0, args)
	return buffer
}

func (buffer val) storeCells(first int, list []val) {
	for i, v := range list {
		buffer.storeValue(cellBytes*(first+i), v)
	}
}

func (buffer val) loadCells(first int, types []ssa.Type) (list []val) {
	for i, t := range types {
		list = append(list, buffer.loadAs(t, cellBytes*(first+i)))
	}
	return list
}

// enter calls a function on the guest's stack, and returns a status.
func (b *body) enter(instance val, function *elf.Symbol, argument any) val {
	return b.routine("enter", func(b *body, p []val) {
		instance := p[0]
		depth, outer := instance.get(depthField), instance.get(hostStackField)
		b.retIf(depth.eq(maxDepth), int(ssa.TrapStack))
		instance.put(depthField, depth.add(1))
		status := b.switchStacks(instance, guestStackField, hostStackField, p[1], p[2])
		instance.put(depthField, depth)
		instance.put(hostStackField, outer)
		b.ret(status)
	}, instance, b.addressOf(function), argument)
}

func (b *body) callExport(name string, index uint32, p []val) {
	sig := b.module.FuncSig(index)
	n := len(sig.Params)
	inside := b.define(namePrefix+name, words(1), func(b *body, p []val) {
		p[0].storeCells(n, b.callGuest(index, p[0].loadCells(0, sig.Params)...))
	})
	buffer := b.newBuffer(p[1:1+n], sig)
	status := b.enter(p[0], inside, buffer)
	b.retIf(status, status)
	for i, pointer := range p[1+n:] {
		b.when(pointer, func() { pointer.storeValue(0, buffer.loadCells(n+i, sig.Results[i:i+1])[0]) })
	}
}

// defineImport returns the function that the guest calls for an import.
func (l *linker) defineImport(x member) *elf.Symbol {
	sig, name := l.module.FuncSig(x.Index), x.Module+"."+x.Name
	n := len(sig.Params)
	supplied := func(b *body) val { return b.context().load(l.importsOffset() + x.offset) }
	outside := l.define(namePrefix+"call."+name, words(1), func(b *body, p []val) {
		args := append([]val{b.context()}, p[0].loadCells(0, sig.Params)...)
		for i := range sig.Results {
			p[0].store(cellBytes*(n+i), 0, 0)
			args = append(args, p[0].add(cellBytes*(n+i)))
		}
		b.ret(b.callPointer(cSig(sig), supplied(b), args...)[0])
	})
	return l.define(name, *sig, func(b *body, args []val) {
		if wasiFuncOf(x.Import) != nil {
			b.when(supplied(b).not(), func() { b.returnAll(b.callAs(b.defineWASI(x.Import), *sig, args...)) })
		}
		context, buffer := b.context(), b.newBuffer(args, sig)
		top := context.get(guestStackField)
		status := b.switchStacks(context, hostStackField, guestStackField, b.addressOf(outside), buffer)
		context.put(guestStackField, top)
		b.when(status, func() { b.unwind(status) })
		b.returnAll(buffer.loadCells(n, sig.Results))
	})
}

// create is the function that makes an instance.
func (b *body) create(p []val) {
	result := p[1]
	result.store(0, 0)
	imports := p[0].choose(p[0], b.static("no_imports", uint64(b.importsBytes)))
	var needed [][]int64
	for _, x := range b.members {
		if x.Kind == ssa.OfFunc && wasiFuncOf(x.Import) == nil || x.Kind == ssa.OfGlobal && b.module.Globals[x.Index].Mutable {
			needed = append(needed, []int64{int64(x.offset)})
		}
	}
	b.eachRow(needed, func(row []val) { b.retIf(imports.add(row[0]).load(0).not(), statusNoImport) })
	b.libc("pthread_once", b.static("once", 8), b.addressOf(b.define(namePrefix+"prepare", words(0), (*body).prepareProcess)))
	b.retIf(b.static("ready", 8).load(0).not(), statusOldCPU)

	instance := b.newInstance()
	b.retIf(instance.negative(), statusNoMemory)
	b.copy(instance.add(b.importsOffset()), imports, b.importsBytes)
	for _, x := range b.members {
		if x.Kind == ssa.OfGlobal {
			t := b.module.Globals[x.Index].Type
			if b.module.Globals[x.Index].Mutable {
				t = ssa.I64
			}
			instance.storeValue(int(b.fields.Globals[x.Index]), imports.loadAs(t, x.offset))
		}
	}
	status := b.enter(instance, b.define(namePrefix+"initialize", words(1), func(b *body, _ []val) {
		b.startWASI()
		b.initialize(initializers(b.module, false))
	}), 0)
	b.either(status, func() { b.freeInstance(instance) }, func() { result.store(0, instance) })
	b.ret(status)
}

func (b *body) describeStatus(p []val) {
	status := p[0].signed32()
	for _, s := range statuses(b.throws()) {
		b.retIf(status.eq(s.code), b.text(s.message))
	}
	b.ret(b.text("stopped by an import"))
}

// The fields of the C library's struct sigaction.
const (
	actionHandler, actionFlags, actionBytes = 0, 136, 152

	defaultAction, ignoreAction = 0, 1
)

// previousAction returns where the library keeps what a signal did before.
func (b *body) previousAction(signal any) val {
	return b.static("previous_actions", (sigSegv+1)*actionBytes).add(b.word(signal).mul(actionBytes))
}

// prepareProcess runs once. The handler takes on the mask and the manner of the one that it
// replaces, so that it can call that directly.
func (b *body) prepareProcess([]val) {
	if b.cpu.Unsupported != "" {
		b.retIf(b.cpuIsSupported().not(), 0)
	}
	handler, action := b.define(namePrefix+"signal", words(3), (*body).onSignal), b.slot(actionBytes)
	for _, signal := range trapSignals {
		b.libc("sigaction", signal, 0, b.previousAction(signal))
		b.copy(action, b.previousAction(signal), actionBytes)
		action.store(actionHandler, b.addressOf(handler))
		action.store32(actionFlags, action.load32(actionFlags).and(actionRestart|actionNoDefer).or(actionInfo|actionOnStack))
		b.libc("sigaction", signal, action, 0)
	}
	b.static("ready", 8).store(0, 1)
}

func (b *body) onSignal(p []val) {
	signal, info := p[0].signed32(), p[1]
	b.retIf(b.takeTrap(signal, info, p[2]), 0)
	previous := b.previousAction(signal)
	handler := previous.load(actionHandler)
	b.when(handler.above(ignoreAction), func() {
		b.when(previous.load32(actionFlags).and(int64(actionOnce)), func() { previous.store(actionHandler, defaultAction) })
		b.callPointer(words(3), handler, p...)
		b.ret(0)
	})
	// With the old action back, a fault recurs and ends the process. A signal that was sent must be sent again.
	wasSent := causedByCode(info).not()
	b.retIf(wasSent.and(handler.eq(ignoreAction)), 0)
	b.libc("sigaction", signal, previous, 0)
	b.when(wasSent, func() { b.libc("raise", signal) })
}

// takeTrap returns 1 if a signal is a trap of the guest, and then has the thread go on by unwinding.
func (b *body) takeTrap(signal, info, machine val) val {
	return b.routine("take_trap", func(b *body, p []val) {
		signal, machine, registers := p[0].signed32(), p[2], &b.cpu.Signal
		isFault := b.word(0)
		for _, s := range trapSignals {
			isFault = isFault.or(signal.eq(s))
		}
		b.retIf(isFault.not(), 0)
		b.retIf(causedByCode(p[1]).not(), 0)
		kind := b.trapKind(signal, machine.load(registers.PC))
		b.retIf(kind.not(), 0)
		machine.store(registers.Args[0], machine.load(registers.Context).get(hostStackField))
		machine.store(registers.Args[1], kind)
		machine.store(registers.PC, b.addressOf(b.unwinder()))
		b.ret(1)
	}, signal, info, machine)
}
