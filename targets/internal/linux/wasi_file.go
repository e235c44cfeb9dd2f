package linux

// WASI's kinds of file.
const (
	kindBlocks = 1 + iota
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

// The fields of struct stat that are the same on every CPU.
const (
	statDevice, statInode, statSize       = 0, 8, 48
	statAccessed, statModified, statMoved = 72, 88, 104
)

func (b *body) putFilestat(result, stat val) {
	b.routine("put_filestat", func(b *body, p []val) {
		stat := p[1]
		p[0].store(0, stat.load(statDevice), stat.load(statInode), b.kindOfStat(stat), stat.load32(b.cpu.StatLinks), stat.load(statSize),
			nanoseconds(stat, statAccessed), nanoseconds(stat, statModified), nanoseconds(stat, statMoved))
	}, result, stat)
}

func (b *body) fdFilestatGet(p []val) {
	stat := b.slot(statBytes)
	b.try(b.sys("fstat", p[0].host(), stat))
	b.putFilestat(p[1], stat)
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

func (b *body) fdAllocate(p []val) { b.ret(b.sys("fallocate", p[0].host(), 0, p[1], p[2])) }

const seekStart, seekCurrent, seekEnd = 0, 1, 2

func (b *body) fdSeek(p []val) {
	b.retIf(p[2].above(seekEnd), errInval)
	p[3].store(0, b.try(b.sys("lseek", p[0].host(), p[1], p[2])))
}

func (b *body) fdTell(p []val) { p[1].store(0, b.try(b.sys("lseek", p[0].host(), 0, seekCurrent))) }

// timesFor returns the argument of utimensat. Each time has two flags: to set it, and to set it to now.
func (b *body) timesFor(accessed, modified, flags val) val {
	const given, now, utimeNow, utimeOmit = 1, 2, 1<<30 - 1, 1<<30 - 2
	times := b.slot(32)
	for i, time := range []val{accessed, modified} {
		how := flags.shr(2 * i).and(given | now)
		b.retIf(how.eq(given|now), errInval)
		times.store(16*i, time.div(nanoPerSecond), how.eq(given).choose(time.rem(nanoPerSecond), how.choose(utimeNow, utimeOmit)))
	}
	return times
}

func (b *body) fdFilestatSetTimes(p []val) {
	b.ret(b.sys("utimensat", p[0].host(), 0, b.timesFor(p[1], p[2], p[3]), 0))
}

// vectors converts the guest's iovecs. Those beyond Linux's limit wait for the guest's next call.
func (b *body) vectors(array, count val) (converted, n val) {
	const maxVectors = 1024
	converted, n = b.slot(16*maxVectors), count.min(maxVectors)
	b.try(b.routine("vectors", func(b *body, p []val) {
		b.times(p[2], func(i val) {
			from := p[1].add(i.mul(8))
			size := from.load32(4)
			p[0].add(i.mul(16)).store(0, b.try(b.pointer(from.load32(0), size)), size)
		})
	}, converted, array, n))
	return converted, n
}

// transfer is a function that reads or writes, and may take an offset.
func transfer(call string) func(*body, []val) {
	return func(b *body, p []val) {
		vectors, n := b.vectors(p[1], p[2])
		args := []any{p[0].host(), vectors, n}
		if len(p) == 5 {
			args = append(args, p[3], 0)
		}
		p[len(p)-1].store32(0, b.try(b.sys(call, args...)))
	}
}

// failUnlessReady makes a stream that only seems non-blocking act like one that is.
func (b *body) failUnlessReady(entry val) {
	b.when(entry.has(seemsNonblocking), func() {
		b.retIf(b.try(b.sys("ppoll", b.record(entry.host().or(int64(pollIn<<32))), 1, b.record(0, 0), 0, 0)).not(), errAgain)
	})
}

func (b *body) fdRead(p []val) {
	b.failUnlessReady(p[0])
	transfer("readv")(b, p)
}

// fdReaddir uses the kernel's offsets as cookies, so a listing survives changes to its folder.
func (b *body) fdReaddir(p []val) {
	const (
		chunkBytes, headerBytes                                = 4096, 24
		direntInode, direntNext, direntSize, direntType, named = 0, 8, 16, 18, 19
	)
	host, into, room, cookie, result := p[0].host(), p[1], p[2], p[3], p[4]
	chunk, used := b.slot(chunkBytes), b.variable(0)
	b.try(b.sys("fstat", host, chunk))
	b.retIf(b.kindOfStat(chunk).ne(kindFolder), errNotDir)
	b.try(b.sys("lseek", host, cookie, seekStart))
	add := func(from val, size any) {
		n := room.sub(used).min(size)
		b.copy(into.add(used), from, n)
		used.set(used.add(n))
	}
	b.loop(func(proceed func(val)) {
		proceed(used.below(room))
		size, at := b.try(b.sys("getdents64", host, chunk, chunkBytes)), b.variable(chunk)
		proceed(size)
		b.loop(func(proceed func(val)) {
			proceed(at.below(chunk.add(size)))
			length := b.length(at.add(named))
			add(b.record(at.load(direntNext), at.load(direntInode), length.or(b.kindOf(at.load8(direntType)).shl(32))), headerBytes)
			add(at.add(named), length)
			at.set(at.add(at.load16(direntSize)))
		})
	})
	result.store32(0, used)
}

func (b *body) sockAccept(p []val) {
	b.failUnlessReady(p[0])
	host := b.sys("accept4", p[0].host(), 0, 0, p[1].and(fdNonblock).choose(openCloseExec|openNonblock, openCloseExec))
	p[2].store32(0, b.try(b.addDescriptor(host, 0, 0, p[0].load(entryNotPassed))))
}

// message returns a struct msghdr for the guest's iovecs.
func (b *body) message(array, count val) val {
	vectors, n := b.vectors(array, count)
	return b.record(0, 0, vectors, n, 0, 0, 0)
}

func (b *body) sockRecv(p []val) {
	const peek, waitAll, truncated, messageFlags = 2, 0x100, 0x20, 48
	b.failUnlessReady(p[0])
	message := b.message(p[1], p[2])
	p[4].store32(0, b.try(b.sys("recvmsg", p[0].host(), message, bitMap{{1, peek}, {2, waitAll}}.toLinux(p[3]))))
	p[5].store16(0, message.load32(messageFlags).and(truncated).ne(0))
}

func (b *body) sockSend(p []val) {
	const noSignal = 0x4000
	p[4].store32(0, b.try(b.sys("sendmsg", p[0].host(), b.message(p[1], p[2]), noSignal)))
}

func (b *body) sockShutdown(p []val) { b.ret(b.sys("shutdown", p[0].host(), p[1].sub(1))) }
