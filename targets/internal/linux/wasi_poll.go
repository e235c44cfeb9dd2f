package linux

// The fields of a subscription, of the clock in it, and of an event.
const (
	subscriptionUser, subscriptionTag, subscriptionDescriptor = 0, 8, 16
	clockID, clockTimeout, clockFlags, clockBytes             = 0, 8, 24, 32

	tagClock, tagRead, tagWrite = 0, 1, 2

	eventBytes = 32
)

// The fields of struct pollfd, and its events.
const (
	pollWanted, pollReady, pollBytes                   = 4, 6, 8
	pollIn, pollOut, pollError, pollHangUp, pollClosed = 1, 4, 8, 0x10, 0x20
)

// forever is the longest wait, in nanoseconds.
const forever = int64(1<<63 - 1)

// pollOneoff waits once for all the descriptors, for as long as the nearest clock allows.
func (v *wasiVersion) pollOneoff(b *body, p []val) {
	const inFrame = 256
	subscriptionBytes := v.subscriptionClock + clockBytes
	n := b.word(p[2])
	b.retIf(n.not(), errInval)
	subscriptions, events := b.try(b.pointer(p[0], n.mul(subscriptionBytes))), b.try(b.pointer(p[1], n.mul(eventBytes)))
	// A long list lies at the end of the room for events, which reach each entry only once it has been read.
	polls := n.above(inFrame).choose(events.add(n.mul(eventBytes-pollBytes)), b.slot(inFrame*pollBytes))
	each := func(code func(subscription, poll val)) {
		b.times(n, func(i val) { code(subscriptions.add(i.mul(subscriptionBytes)), polls.add(i.mul(pollBytes))) })
	}
	count := b.variable(0)
	b.loop(func(proceed func(val)) {
		wait := b.variable(forever)
		each(func(subscription, poll val) {
			b.retIf(subscription.load8(subscriptionTag).above(tagWrite), errInval)
			limit := v.prepareWait(b, subscription, poll)
			wait.set(limit.negative().choose(0, limit.min(wait)))
		})
		timeout, ready := b.record(wait.div(nanoPerSecond), wait.rem(nanoPerSecond)), b.variable(0)
		b.loop(func(proceed func(val)) {
			ready.set(b.sys("ppoll", polls, n, timeout, 0, 0)) // which leaves the time that remains
			proceed(ready.eq(errIntr))
		})
		waited := b.try(ready).choose(0, wait)
		each(func(subscription, poll val) {
			count.set(count.add(v.putEvent(b, events.add(count.mul(eventBytes)), subscription, poll.load16(pollReady), waited)))
		})
		proceed(count.not()) // a clock was set back
	})
	p[3].store32(0, count)
}

// prepareWait fills a struct pollfd. It returns how long a subscription lets the call wait, or an error.
func (v *wasiVersion) prepareWait(b *body, subscription, poll val) val {
	return b.routine(v.module+".prepare_wait", func(b *body, p []val) {
		subscription, poll := p[0], p[1]
		tag, clock := subscription.load8(subscriptionTag), subscription.add(v.subscriptionClock)
		poll.store(0, uint64(1<<32-1)) // no descriptor
		b.when(tag.ne(tagClock), func() {
			poll.store32(0, b.try(b.descriptor(subscription.load32(subscriptionDescriptor), rightPoll)).host())
			poll.store16(pollWanted, tag.eq(tagRead).choose(pollIn, pollOut))
			b.ret(forever)
		})
		id, timeout := clock.load32(clockID), clock.load(clockTimeout).min(forever)
		b.retIf(isAbsolute(clock).not(), id.above(lastClock).choose(errInval, timeout))
		b.ret(timeout.sub(b.try(b.now(id)).min(timeout)))
	}, subscription, poll)
}

func isAbsolute(clock val) val { return clock.load16(clockFlags).and(1) }

// putEvent returns 1 if a subscription has an event, which it writes, and otherwise 0.
func (v *wasiVersion) putEvent(b *body, event, subscription, ready, waited val) val {
	return b.routine(v.module+".put_event", func(b *body, p []val) {
		event, subscription, ready, waited := p[0], p[1], p[2], p[3]
		tag, poll, available := subscription.load8(subscriptionTag), b.slot(pollBytes), b.record(0)
		limit := v.prepareWait(b, subscription, poll)
		b.when(limit.negative().not(), func() {
			isDue := limit.above(isAbsolute(subscription.add(v.subscriptionClock)).choose(0, waited)).not()
			b.retIf(tag.eq(tagClock).choose(isDue, ready).not(), 0)
			b.when(tag.eq(tagRead), func() { b.sys("ioctl", poll.load32(0), bytesWaiting, available) })
		})
		errno := b.errno(ready.and(pollClosed).choose(errBadF, limit))
		event.store(0, subscription.load(subscriptionUser), errno.or(tag.shl(16)), available.load(0), ready.and(pollHangUp|pollError).ne(0))
		b.ret(1)
	}, event, subscription, ready, waited)
}
