package linux

// lastClock is the last of WASI's clocks, which have Linux's numbers.
const lastClock = 3

func nanoseconds(timespec val, offset int) val {
	return timespec.load(offset).mul(nanoPerSecond).add(timespec.load(offset + 8))
}

func (b *body) clockResGet(p []val) {
	b.retIf(p[0].above(lastClock), errInval)
	time := b.slot(16)
	b.try(b.sys("clock_getres", p[0], time))
	p[1].store(0, nanoseconds(time, 0))
}

func (b *body) clockTimeGet(p []val) { p[2].store(0, b.try(b.now(p[0]))) }

// now returns the time in nanoseconds, or an error.
func (b *body) now(clock val) val {
	return b.routine("now", func(b *body, p []val) {
		b.retIf(p[0].above(lastClock), errInval)
		time, fast := b.slot(16), b.context().get(clockField)
		b.either(fast,
			func() { b.try(b.callPointer(words(2), fast, p[0], time)[0].signed32()) },
			func() { b.try(b.sys("clock_gettime", p[0], time)) })
		b.ret(nanoseconds(time, 0))
	}, clock)
}

// findFastClock looks for the clock_gettime that needs no system call. The kernel maps a
// small library for that, linked at address 0, and gives its place after the environment.
func (b *body) findFastClock() {
	const (
		kernelLibrary                                        = 33
		sectionsAt, sectionCount                             = 40, 60
		sectionType, sectionOffset, sectionSize, sectionLink = 4, 24, 32, 40
		sectionBytes, dynamicSymbols                         = 64, 11
		symbolName, symbolValue, symbolBytes                 = 0, 8, 24
	)
	b.routine("find_clock", func(b *body, _ []val) {
		count, _ := b.measureStrings(envField)
		pair := b.variable(b.context().get(envField).add(count.add(1).mul(8)))
		b.loop(func(proceed func(val)) {
			b.retIf(pair.load(0).not(), 0)
			proceed(pair.load(0).ne(kernelLibrary))
			pair.set(pair.add(16))
		})
		base, wanted := pair.load(8), b.cpu.FastClock
		b.retIf(base.not(), 0)
		sections := base.add(base.load(sectionsAt))
		b.each(sections, base.load16(sectionCount), sectionBytes, func(section val) {
			b.when(section.load32(sectionType).eq(dynamicSymbols), func() {
				names := base.add(sections.add(section.load32(sectionLink).mul(sectionBytes)).load(sectionOffset))
				b.each(base.add(section.load(sectionOffset)), section.load(sectionSize).div(symbolBytes), symbolBytes, func(symbol val) {
					name := names.add(symbol.load32(symbolName))
					b.when(b.shared(name, b.text(wanted)).eq(len(wanted)).and(b.length(name).eq(len(wanted))), func() {
						b.context().put(clockField, base.add(symbol.load(symbolValue)))
					})
				})
			})
		})
	})
}
