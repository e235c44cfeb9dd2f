package linux

import (
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/targets/internal/elf"
)

const (
	statusFailure = 1
	statusTrap    = 134
)

// defineProgram defines the runtime of an executable, and returns its entry.
func (l *linker) defineProgram() *elf.Symbol {
	for _, x := range l.module.Imports {
		if wasiFuncOf(x) == nil {
			l.importSymbol(x)
		}
	}
	for _, x := range l.module.Imports { // these must know whether there is a C library
		if wasiFuncOf(x) != nil {
			l.guest.funcs[x.Index] = l.defineWASI(x)
		}
	}
	main := l.define(namePrefix+"main", words(2), func(b *body, p []val) { b.main(p[0].signed32(), p[1]) })
	start := l.stub("_start", &l.cpu.Start)
	start.Global = true
	start.callee = l.define(namePrefix+"start", words(2), func(b *body, p []val) {
		if b.cpu.Unsupported != "" {
			b.when(b.cpuIsSupported().not(), func() { b.fail(b.cpu.Unsupported) })
		}
		stack, finalizer := p[0], p[1]
		argc, argv := stack.load(0), stack.add(8)
		if b.isDynamic() {
			b.libc("__libc_start_main", b.addressOf(main), argc, argv, 0, 0, finalizer, stack)
		} else {
			b.exit(b.call(main, argc, argv))
		}
	})
	return &start.Symbol
}

func (l *linker) isDynamic() bool { return len(l.foreign) > 0 }

func (b *body) exit(status any) {
	if b.isDynamic() {
		b.libc("exit", status)
	} else {
		b.sys("exit_group", status)
	}
}

// fail ends a program that could not start.
func (b *body) fail(message string) {
	message += "\n"
	b.sys("write", 2, b.constant(message), len(message))
	b.sys("exit_group", statusFailure)
}

// main runs the guest and returns its status. One with an instance runs on the instance's stack.
func (b *body) main(argc, argv val) {
	b.catchTraps()
	if !b.HasInstance {
		b.run(argc, argv)
		return
	}
	context := b.newInstance()
	b.when(context.negative(), func() { b.fail("cannot map the memory that the program needs") })
	context.put(argsField, argv)
	context.put(envField, argv.add(argc.shl(3)).add(8))
	run := b.define(namePrefix+"run", words(1), func(b *body, p []val) {
		b.startWASI()
		b.run(p[0], b.context().get(argsField))
	})
	b.ret(b.switchStacks(context, guestStackField, hostStackField, b.addressOf(run), argc))
}

func (b *body) run(argc, argv val) {
	e, _ := entryPoints(b.module)
	b.initialize(e.first)
	if e.main == nil {
		return
	}
	args := []val{argc.as(ssa.I32), argv}
	for _, result := range b.callGuest(e.main.Index, args[:len(b.module.FuncSig(e.main.Index).Params)]...) {
		if e.main.Name == "main" && result.typ() == ssa.I32 {
			b.ret(result)
		}
	}
}

// catchTraps installs a handler, with a stack of its own, for the signals that traps raise.
func (b *body) catchTraps() {
	const handlerStackBytes, unblock, maskBytes = 256 << 10, 1, 8
	b.sys("sigaltstack", b.record(b.reserve(handlerStackBytes, protReadWrite), 0, handlerStackBytes), 0)
	handler := b.define(namePrefix+"trap", words(3), func(b *body, p []val) { b.reportTrap(p[0].signed32(), p[1], p[2]) })
	// The handler never returns, so it needs no code that restores the context.
	action := b.record(b.addressOf(handler), int64(actionInfo|actionOnStack|actionNoDefer|actionOnce|actionRestorer), 0, 0)
	mask := 0
	for _, signal := range trapSignals {
		b.sys("rt_sigaction", signal, action, 0, maskBytes)
		mask |= 1 << (signal - 1)
	}
	b.sys("rt_sigprocmask", unblock, b.record(mask), 0, maskBytes)
}

// reportTrap ends the program. A signal that is no trap does what it would have done.
func (b *body) reportTrap(signal, info, machine val) {
	pc, sp := machine.load(b.cpu.Signal.PC), machine.load(b.cpu.Signal.Stack)
	kind := b.variable(int(ssa.NoTrap))
	b.when(causedByCode(info), func() {
		kind.set(b.trapKind(signal, pc))
		b.when(signal.eq(sigSegv).and(b.isOverflow(info.load(infoAddress), sp, machine)), func() { kind.set(int(ssa.TrapStack)) })
	})
	b.when(kind.not(), func() {
		b.sys("kill", b.sys("getpid"), signal)
		b.sys("exit_group", signal.add(128))
	})
	link := b.word(0)
	if b.cpu.Signal.Link != 0 {
		link = machine.load(b.cpu.Signal.Link)
	}
	b.die(b.choice(kind, trapMessages()), pc, sp, link)
}

// die ends the program with a trap's message and a backtrace.
func (b *body) die(message, pc, sp, link val) {
	if b.isDynamic() {
		b.libc("fflush", 0)
	}
	b.print(b.text("trap: "))
	b.print(message)
	b.printBacktrace(pc, sp, link)
	b.print(b.text("\n"))
	b.sys("exit_group", statusTrap)
}

// isOverflow is true if a fault at an address means that the stack is exhausted.
func (b *body) isOverflow(address, sp, machine val) val {
	if b.HasInstance && !b.isDynamic() { // C may have another use for the context register
		guard := machine.load(b.cpu.Signal.Context).add(b.stackBottom() - guardBytes)
		return address.sub(guard).below(guardBytes)
	}
	near := b.largestFrame + pageSize
	return address.sub(sp).add(near).below(2 * near)
}
