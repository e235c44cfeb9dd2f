package linux

// Pipes, terminals and sockets. The flag O_NONBLOCK belongs to all the processes that share a
// stream, so an inherited one never gets it. Instead the runtime asks whether the stream is ready,
// and then moves no more than it can without waiting.

// The requests of ioctl and fcntl.
const getTerminal, bytesWaiting, getPipeSize = 0x5401, 0x541b, 1032

// The flags of sendmsg and recvmsg.
const messagePeek, messageTruncated, messageNoWait, messageWaitAll, messageNoSignal = 2, 0x20, 0x40, 0x100, 0x4000

func (b *body) isTerminal(host, kind val) val {
	const settingsBytes = 64
	return b.routine("is_terminal", func(b *body, p []val) {
		b.retIf(p[1].ne(kindCharacters), 0)
		b.ret(b.sys("ioctl", p[0], getTerminal, b.slot(settingsBytes)).not())
	}, host, kind)
}

// seemNonblocking sets fdNonblock, or with 0 clears it, for an inherited stream.
func (b *body) seemNonblocking(entry, flag val) {
	entry.setFlags(fdNonblock|mustNotWait|isSocket, flag)
	b.when(flag, func() {
		if b.isGo { // which asks this for every stream, and whose runtime dies if it cannot print at once
			b.retIf(entry.host().eq(2), 0)
		}
		kind := b.try(b.kindOfHost(entry.host()))
		b.when(kind.eq(kindStream), func() { entry.setFlags(0, mustNotWait|isSocket) })
		b.when(kind.eq(kindOther).or(b.isTerminal(entry.host(), kind)), func() { entry.setFlags(0, mustNotWait) })
	})
}

// isReady returns 1 if a stream is ready for an event, 0 if it is not, or an error.
func (b *body) isReady(host val, event int) val {
	return b.sys("ppoll", b.record(host.or(int64(event)<<(8*pollWanted))), 1, b.record(0, 0), 0, 0)
}

func (b *body) failUnlessReadable(entry val) {
	b.when(entry.has(mustNotWait), func() { b.retIf(b.try(b.isReady(entry.host(), pollIn)).not(), errAgain) })
}

// writeWithoutWaiting writes what fits, and returns how much that was, or an error. It uses up the vectors.
func (b *body) writeWithoutWaiting(entry, vectors, n val) val {
	return b.routine("write_without_waiting", func(b *body, p []val) {
		host, vector, left := p[0].host(), b.variable(p[1]), b.variable(p[2])
		b.when(p[0].has(isSocket), func() { b.ret(b.sys("sendmsg", host, b.message(vector, left), messageNoWait)) })
		total, done := b.variable(0), b.variable(0)
		b.each(vector, left, vectorBytes, func(v val) { total.set(total.add(v.load(vectorLength))) })
		check := func(result val) val {
			b.retIf(result.negative(), done.choose(done, result))
			return result
		}
		b.while(func() val { return done.below(total) }, func() {
			room := check(b.roomIn(host, total.sub(done)))
			count, size := b.variable(0), b.variable(0) // of the whole vectors that fit
			b.loop(func(proceed func(val)) {
				proceed(count.below(left))
				more := size.add(vector.add(count.mul(vectorBytes)).load(vectorLength))
				proceed(more.above(room).not())
				count.set(count.add(1))
				size.set(more)
			})
			b.either(count, func() {
				written := check(b.sys("writev", host, vector, count))
				done.set(done.add(written))
				b.retIf(written.below(size), done)
				vector.set(vector.add(count.mul(vectorBytes)))
				left.set(left.sub(count))
			}, func() {
				written := check(b.sys("write", host, vector.load(vectorBase), room))
				done.set(done.add(written))
				vector.store(vectorBase, vector.load(vectorBase).add(written), vector.load(vectorLength).sub(written))
			})
		})
		b.ret(done)
	}, entry, vectors, n)
}

// roomIn returns how many bytes a pipe is sure to take at once, or an error. One that is ready
// takes PIPE_BUF, and one that is empty its whole size.
func (b *body) roomIn(host, wanted val) val {
	const pipeBuf = 4096
	return b.routine("room", func(b *body, p []val) {
		host, wanted, waiting := p[0], p[1], b.record(0)
		b.retIf(b.try(b.isReady(host, pollOut)).not(), errAgain)
		b.retIf(wanted.above(pipeBuf).not(), pipeBuf)
		failed := b.sys("ioctl", host, bytesWaiting, waiting)
		b.retIf(failed.or(waiting.load(0)), pipeBuf)
		size := b.sys("fcntl", host, getPipeSize)
		b.ret(size.negative().choose(pipeBuf, size))
	}, host, wanted)
}

func (b *body) sockAccept(p []val) {
	listener, flags := p[0], p[1]
	b.retIf(flags.above(allFdFlags), errInval)
	b.failUnlessReadable(listener)
	host := b.sys("accept4", listener.host(), 0, 0, flags.and(fdNonblock).choose(openCloseExec|openNonblock, openCloseExec))
	p[2].store32(0, b.try(b.addDescriptor(host, 0, 0, listener.load(entryNotPassed))))
}

// message returns a struct msghdr.
func (b *body) message(vectors, n val) val { return b.record(0, 0, vectors, n, 0, 0, 0) }

// waitFlag returns the flag that keeps a call on a socket from waiting, if it must not.
func (entry val) waitFlag() val { return entry.has(mustNotWait).choose(messageNoWait, 0) }

func (b *body) sockRecv(p []val) {
	const messageFlags = 48
	message := b.message(b.vectors(p[1], p[2]))
	flags := bitMap{{1, messagePeek}, {2, messageWaitAll}}.toLinux(p[3])
	p[4].store32(0, b.try(b.sys("recvmsg", p[0].host(), message, flags.or(p[0].waitFlag()))))
	p[5].store16(0, message.load32(messageFlags).and(messageTruncated).ne(0))
}

func (b *body) sockSend(p []val) {
	message := b.message(b.vectors(p[1], p[2]))
	p[4].store32(0, b.try(b.sys("sendmsg", p[0].host(), message, p[0].waitFlag().or(messageNoSignal))))
}

func (b *body) sockShutdown(p []val) { b.ret(b.sys("shutdown", p[0].host(), p[1].sub(1))) }
