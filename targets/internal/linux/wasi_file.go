package linux

// WASI's kinds of file.
const (
	kindOther = iota // such as a pipe
	kindBlocks
	kindCharacters
	kindFolder
	kindRegular
	kindDatagrams
	kindStream
	kindLink
)

// kindOf converts the type in a mode or in a folder's entry.
func (b *body) kindOf(linuxType val) val {
	kinds := [16]byte{2: kindCharacters, 4: kindFolder, 6: kindBlocks, 8: kindRegular, 10: kindLink, 12: kindStream}
	return b.constant(string(kinds[:])).add(linuxType.and(15)).load8(0)
}

func (b *body) kindOfStat(stat val) val { return b.kindOf(stat.load32(b.cpu.StatMode).shr(12)) }

// kindOfHost returns the kind of an open file, or an error.
func (b *body) kindOfHost(host val) val {
	return b.routine("kind", func(b *body, p []val) {
		stat := b.slot(statBytes)
		b.try(b.sys("fstat", p[0], stat))
		b.ret(b.kindOfStat(stat))
	}, host)
}

// The fields of struct stat that are the same on every CPU.
const (
	statDevice, statInode, statSize       = 0, 8, 48
	statAccessed, statModified, statMoved = 72, 88, 104
)

// putFilestat converts a struct stat. WASI has no times before 1970.
func (v *wasiVersion) putFilestat(b *body, result, stat val) {
	b.routine(v.module+".put_filestat", func(b *body, p []val) {
		result, stat := p[0], p[1]
		time := func(field int) val { return stat.load(field).negative().choose(0, nanoseconds(stat, field)) }
		result.store(0, stat.load(statDevice), stat.load(statInode), b.kindOfStat(stat), 0)
		result.store32(v.filestatLinks, stat.load32(b.cpu.StatLinks))
		result.store(v.filestatSize, stat.load(statSize), time(statAccessed), time(statModified), time(statMoved))
	}, result, stat)
}

func (v *wasiVersion) fdFilestatGet(b *body, p []val) {
	stat := b.slot(statBytes)
	b.try(b.sys("fstat", p[0].host(), stat))
	v.putFilestat(b, p[1], stat)
}

// onFile is a function that is a system call with the same arguments.
func onFile(call string) func(*body, []val) {
	return func(b *body, p []val) {
		args := []any{p[0].host()}
		for _, x := range p[1:] {
			args = append(args, x)
		}
		b.ret(b.sys(call, args...))
	}
}

func (b *body) fdAdvise(p []val) {
	advice := []byte{0, 2, 1, 3, 4, 5}
	b.retIf(p[3].above(len(advice)-1), errInval)
	b.ret(b.sys("fadvise64", p[0].host(), p[1], p[2], b.constant(string(advice)).add(p[3]).load8(0)))
}

// fdAllocate only extends the file where the file system cannot set room aside.
func (b *body) fdAllocate(p []val) {
	host, end, stat := p[0].host(), p[1].add(p[2]), b.slot(statBytes)
	result := b.sys("fallocate", host, 0, p[1], p[2])
	b.retIf(result.ne(errNotSup), result)
	b.try(b.sys("fstat", host, stat))
	b.when(stat.load(statSize).below(end), func() { b.ret(b.sys("ftruncate", host, end)) })
}

const seekStart, seekCurrent, seekEnd = 0, 1, 2

func (v *wasiVersion) fdSeek(b *body, p []val) {
	entry, offset := p[0], p[1]
	b.retIf(p[2].above(len(v.whence)-1), errInval)
	whence := b.constant(string(v.whence[:])).add(p[2]).load8(0)
	onlyTells := offset.not().and(whence.eq(seekCurrent)).and(entry.load(entryDropped).and(rightTell).not())
	b.try(b.require(entry, onlyTells.choose(rightTell, rightSeek)))
	p[3].store(0, b.try(b.sys("lseek", entry.host(), offset, whence)))
}

func (b *body) fdTell(p []val) { p[1].store(0, b.try(b.sys("lseek", p[0].host(), 0, seekCurrent))) }

// timesFor returns the argument of utimensat. Each time has two flags: to set it, and to set it to now.
func (b *body) timesFor(accessed, modified, flags val) val {
	const given, now, utimeNow, utimeOmit = 1, 2, 1<<30 - 1, 1<<30 - 2
	times := b.slot(32)
	b.retIf(flags.shr(4), errInval)
	for i, time := range []val{accessed, modified} {
		how := flags.shr(2 * i).and(given | now)
		b.retIf(how.eq(given|now), errInval)
		times.store(16*i, time.div(nanoPerSecond), how.eq(given).choose(time.rem(nanoPerSecond), how.choose(utimeNow, utimeOmit)))
	}
	return times
}

func (b *body) fdFilestatSetTimes(p []val) {
	name := p[0].has(isUnlistable).choose(b.text("."), 0)
	b.ret(b.sys("utimensat", p[0].host(), name, b.timesFor(p[1], p[2], p[3]), 0))
}

// The fields of struct iovec.
const vectorBase, vectorLength, vectorBytes = 0, 8, 16

// vectors converts the guest's iovecs. Those beyond Linux's limit wait for the guest's next call.
func (b *body) vectors(array, count val) (converted, n val) {
	const maxVectors = 1024
	converted, n = b.slot(vectorBytes*maxVectors), count.min(maxVectors)
	b.try(b.routine("vectors", func(b *body, p []val) {
		b.times(p[2], func(i val) {
			from := p[1].add(i.mul(8))
			size := from.load32(4)
			p[0].add(i.mul(vectorBytes)).store(vectorBase, b.try(b.pointer(from.load32(0), size)), size)
		})
	}, converted, array, n))
	return converted, n
}

// transferAt is a function that reads or writes at an offset.
func transferAt(call string) func(*body, []val) {
	return func(b *body, p []val) {
		vectors, n := b.vectors(p[1], p[2])
		p[4].store32(0, b.try(b.sys(call, p[0].host(), vectors, n, p[3], 0)))
	}
}

func (b *body) fdRead(p []val) {
	vectors, n := b.vectors(p[1], p[2])
	b.failUnlessReadable(p[0])
	p[3].store32(0, b.try(b.sys("readv", p[0].host(), vectors, n)))
}

func (b *body) fdWrite(p []val) {
	entry, result := p[0], p[3]
	vectors, n := b.vectors(p[1], p[2])
	if b.importsWASI("fd_fdstat_set_flags") {
		b.when(entry.has(mustNotWait), func() {
			result.store32(0, b.try(b.writeWithoutWaiting(entry, vectors, n)))
			b.ret(0)
		})
	}
	result.store32(0, b.try(b.sys("writev", entry.host(), vectors, n)))
}
