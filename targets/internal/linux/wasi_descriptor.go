package linux

// The guest's descriptors index a table, so that its preopened folders can follow the
// standard streams whatever else the process has open.

// The fields of an entry.
const (
	entryHost       = 0  // 32 bits: the process's descriptor
	entryFlags      = 4  // 32 bits
	entryName       = 8  // of a preopened folder: a C string
	entryDropped    = 16 // the rights that the guest has given up
	entryNotPassed  = 24 // those that it has given up for what it opens through this one
	descriptorBytes = 32

	maxDescriptors = 1 << 16
)

// The flags of an entry.
const (
	isOpen = 1 << iota
	// isInherited marks a standard stream. Other processes may share it, so the guest only
	// seems to make it non-blocking, which seemsNonblocking records.
	isInherited
	seemsNonblocking // equal to fdNonblock
	// isEitherRoot marks the folder whose paths may be meant as relative or as absolute.
	isEitherRoot
)

type rights = int

const (
	rightDatasync rights = 1 << iota
	rightRead
	rightSeek
	rightSetFlags
	rightSync
	rightTell
	rightWrite
	rightAdvise
	rightAllocate
	rightCreateDirectory
	rightCreateFile
	rightLinkSource
	rightLinkTarget
	rightOpen
	rightReaddir
	rightReadlink
	rightRenameSource
	rightRenameTarget
	rightPathStat
	rightPathSetSize
	rightPathSetTimes
	rightStat
	rightSetSize
	rightSetTimes
	rightSymlink
	rightRemoveDirectory
	rightUnlink
	rightPoll
	rightShutdown
	rightAccept
	allRights = 1<<iota - 1

	readingRights = rightRead | rightReaddir
	writingRights = rightWrite | rightAllocate | rightSetSize
	folderRights  = rightStat - rightCreateDirectory | rightSymlink | rightRemoveDirectory | rightUnlink
)

// The flags of a descriptor, in WASI and in Linux.
const (
	fdAppend, fdDataSync, fdNonblock, fdReadSync, fdSync = 1, 2, 4, 8, 16

	openWriteOnly, openReadWrite, openAccess = 1, 2, 3

	openCreate    = 0x40
	openExclusive = 0x80
	openNoTTY     = 0x100
	openTruncate  = 0x200
	openAppend    = 0x400
	openNonblock  = 0x800
	openDataSync  = 0x1000
	openCloseExec = 0x80000
	openSync      = 0x100000 // with openDataSync
	openPathOnly  = 0x200000

	getFlags, setFlags = 3, 4
)

// bitMap pairs flags of WASI with those of Linux.
type bitMap [][2]int

var fdFlags = bitMap{{fdAppend, openAppend}, {fdDataSync, openDataSync}, {fdNonblock, openNonblock}, {fdReadSync | fdSync, openSync}}

func (m bitMap) toLinux(flags val) val { return m.convert(flags, 0, 1) }
func (m bitMap) toWASI(flags val) val  { return m.convert(flags, 1, 0) }

func (m bitMap) convert(flags val, from, to int) val {
	result := flags.b.word(0)
	for _, pair := range m {
		result = result.or(flags.and(pair[from]).choose(pair[to], 0))
	}
	return result
}

func (x val) without(bits any) val { return x.sub(x.and(bits)) }

func (entry val) host() val        { return entry.load32(entryHost) }
func (entry val) has(flag int) val { return entry.load32(entryFlags).and(flag) }

func (b *body) entry(context val, number any) val {
	return context.add(b.word(number).mul(descriptorBytes)).add(b.descriptorsOffset())
}

// descriptor returns the entry of an open descriptor that has some rights, or an error.
func (b *body) descriptor(number val, needs rights) val {
	return b.routine("descriptor", func(b *body, p []val) {
		b.retIf(p[0].below(b.context().get(descriptorsField)).not(), errBadF)
		entry := b.entry(b.context(), p[0])
		b.retIf(entry.has(isOpen).not(), errBadF)
		b.ret(entry.load(entryDropped).and(p[1]).choose(errNotCapable, entry))
	}, number, needs)
}

// addDescriptor takes over a descriptor of the process, or passes on an error. It returns the lowest free number.
func (b *body) addDescriptor(host val, flags, name, dropped any) val {
	return b.routine("add_descriptor", func(b *body, p []val) {
		context, host := b.context(), b.try(p[0])
		b.times(maxDescriptors, func(number val) {
			entry := b.entry(context, number)
			b.when(entry.has(isOpen).not(), func() {
				entry.store32(entryHost, host)
				entry.store32(entryFlags, p[1].or(isOpen))
				entry.store(entryName, p[2], p[3], p[3])
				b.when(number.eq(context.get(descriptorsField)), func() { context.put(descriptorsField, number.add(1)) })
				b.ret(number)
			})
		})
		b.sys("close", host)
		b.ret(errMFile)
	}, host, flags, name, dropped)
}

func (b *body) inheritStreams() {
	dropped := 0
	if !b.Executable {
		dropped = folderRights // any descriptor would do for an absolute path
	}
	b.times(3, func(stream val) { b.addDescriptor(stream, isInherited, 0, dropped) })
}

// release closes an entry. A library leaves the standard streams to its program, and
// an executable keeps the standard error for a trap.
func (b *body) release(entry val) val {
	return b.routine("release", func(b *body, p []val) {
		keep := p[0].has(isInherited)
		if b.Executable {
			keep = keep.choose(p[0].host().eq(2), 0)
		}
		p[0].store32(entryFlags, 0)
		b.retIf(keep, 0)
		b.ret(b.sys("close", p[0].host()))
	}, entry)
}

func (b *body) closeDescriptors(context val) {
	if b.importsWASI() {
		b.each(b.entry(context, 0), context.get(descriptorsField), descriptorBytes, func(entry val) {
			b.when(entry.has(isOpen), func() { b.release(entry) })
		})
	}
}

func (b *body) fdClose(p []val) { b.ret(b.release(p[0])) }

func (b *body) fdRenumber(p []val) {
	from, to := p[0], p[1]
	b.retIf(from.eq(to), 0)
	b.release(to)
	b.copy(to, from, descriptorBytes)
	from.store32(entryFlags, 0)
}

func (b *body) fdFdstatGet(p []val) {
	const getTerminal, socketLevel, socketType, datagrams = 0x5401, 1, 3, 2
	entry, result, stat := p[0], p[1], b.slot(statBytes)
	host := entry.host()
	b.try(b.sys("fstat", host, stat))
	kind, flags := b.variable(b.kindOfStat(stat)), b.try(b.sys("fcntl", host, getFlags))
	access := flags.and(openAccess)
	lacks := b.variable(access.choose(access.eq(openWriteOnly).choose(readingRights, 0), writingRights))
	// A C library takes a device that cannot seek for a terminal.
	b.when(kind.eq(kindCharacters), func() {
		b.when(b.sys("ioctl", host, getTerminal, stat).not(), func() { lacks.set(lacks.or(rightSeek | rightTell)) })
	})
	b.when(kind.eq(kindStream), func() {
		typ := b.record(0)
		b.sys("getsockopt", host, socketLevel, socketType, typ, b.record(4))
		kind.set(typ.load(0).eq(datagrams).choose(kindDatagrams, kind))
	})
	all := b.word(allRights)
	result.store(0, kind.or(fdFlags.toWASI(flags).or(entry.has(seemsNonblocking)).shl(16)),
		all.without(lacks.or(entry.load(entryDropped))),
		kind.eq(kindFolder).choose(all.without(entry.load(entryNotPassed)), 0))
}

func (b *body) fdFdstatSetFlags(p []val) {
	entry, wanted := p[0], b.variable(fdFlags.toLinux(p[1]))
	old := b.try(b.sys("fcntl", entry.host(), getFlags))
	b.when(entry.has(isInherited), func() {
		entry.store32(entryFlags, entry.has(^seemsNonblocking).or(p[1].and(fdNonblock)))
		wanted.set(wanted.without(openNonblock).or(old.and(openNonblock)))
	})
	b.retIf(wanted.without(old).and(openDataSync|openSync), errNotSup) // Linux would ignore them
	b.ret(b.sys("fcntl", entry.host(), setFlags, old.without(openAppend|openNonblock).or(wanted)))
}

func (b *body) fdFdstatSetRights(p []val) {
	entry, all := p[0], b.word(allRights)
	b.retIf(entry.load(entryDropped).and(p[1]).or(entry.load(entryNotPassed).and(p[2])), errNotCapable)
	entry.store(entryDropped, all.without(p[1]), all.without(p[2]))
}

func (b *body) preopenName(entry val) (name, length val) {
	name = entry.load(entryName)
	b.retIf(name.not(), errBadF)
	return name, b.length(name)
}

func (b *body) fdPrestatGet(p []val) {
	_, length := b.preopenName(p[0])
	p[1].store(0, length.shl(32))
}

func (b *body) fdPrestatDirName(p []val) {
	name, length := b.preopenName(p[0])
	b.retIf(p[2].below(length), errNameTooLong)
	b.copy(p[1], name, length)
}
