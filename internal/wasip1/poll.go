package wasip1

import (
	"context"
	"io"
	"math"
	"runtime"
	"time"
)

const (
	clockRealtime = iota
	clockMonotonic
	clockProcess
	clockThread
)

// clock reads a clock, given the present. The two processor clocks count the
// time since the system was made, as the host has no others for one guest.
func (s *System) clock(id uint32, now time.Time) (uint64, error) {
	elapsed := uint64(max(now.Sub(s.started), 0))
	switch id {
	case clockRealtime:
		return timestamp(now), nil
	case clockMonotonic:
		return elapsed + uint64(time.Second), nil // Go's runtime takes zero for a fault
	case clockProcess, clockThread:
		return elapsed, nil
	}
	return 0, errInval
}

func (s *System) clockResGet(c call) error {
	if c.u32(0) > clockThread {
		return errInval
	}
	c.put64(1, 1)
	return nil
}

func (s *System) clockTimeGet(c call) error {
	t, err := s.clock(c.u32(0), s.now())
	if err == nil {
		c.put64(2, t)
	}
	return err
}

func (s *System) schedYield(call) error {
	runtime.Gosched()
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

const (
	subscriptionSize = 48
	eventSize        = 32
	maxSubscriptions = 1 << 16

	eventClock = 0
	eventRead  = 1
	eventWrite = 2

	forever = time.Duration(math.MaxInt64)
)

type subscription struct {
	userdata uint64
	tag      byte
	after    time.Duration // for a clock, from the start of the call
	d        *descriptor
	err      error // makes it an event at once
}

func (s *System) subscription(b []byte, now time.Time) subscription {
	const absolute = 1
	sub := subscription{userdata: le.Uint64(b), tag: b[8]}
	switch id := le.Uint32(b[16:]); sub.tag {
	case eventClock:
		var present uint64
		present, sub.err = s.clock(id, now)
		timeout := le.Uint64(b[24:])
		if le.Uint16(b[40:])&absolute != 0 {
			timeout -= min(timeout, present)
		}
		sub.after = time.Duration(min(timeout, uint64(forever)))
	case eventRead:
		sub.d, sub.err = s.lookUp(id, canPoll|canRead)
	case eventWrite:
		sub.d, sub.err = s.lookUp(id, canPoll|canWrite)
	}
	return sub
}

func (s *System) pollOneoff(c call) error {
	count := uint64(c.u32(2))
	in, ok1 := c.span(c.u32(0), count*subscriptionSize)
	events, ok2 := c.span(c.u32(1), count*eventSize)
	if !ok1 || !ok2 {
		return errFault
	}
	if count == 0 || count > maxSubscriptions {
		return errInval
	}
	began := s.now()
	subs := make([]subscription, count)
	timeout, watching := forever, false
	for i := range subs {
		switch subs[i] = s.subscription(in[i*subscriptionSize:], began); subs[i].tag {
		case eventClock:
			timeout = min(timeout, subs[i].after)
		case eventRead, eventWrite:
			watching = true
		default:
			return errInval
		}
	}
	for elapsed := time.Duration(0); ; {
		n := 0
		for _, sub := range subs {
			if s.putEvent(events[n*eventSize:], sub, elapsed) {
				n++
			}
		}
		if n > 0 {
			c.put32(3, uint32(n))
			return nil
		}
		var timedOut bool
		if watching {
			timedOut = s.awaitInput(c.ctx, timeout, elapsed)
		} else if err := s.sleep(c.ctx, timeout); err != nil {
			return stop{err}
		} else {
			timedOut = true
		}
		if err := c.ctx.Err(); err != nil {
			return stop{err}
		}
		if elapsed = s.now().Sub(began); timedOut {
			elapsed = max(elapsed, timeout)
		}
	}
}

// awaitInput waits for a background operation to end, or for the rest of the timeout.
func (s *System) awaitInput(ctx context.Context, timeout, elapsed time.Duration) (timedOut bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	slept := make(chan error, 1)
	if timeout != forever {
		go func() { slept <- s.sleep(ctx, timeout-elapsed) }()
	}
	select {
	case err := <-slept:
		return err == nil
	case <-s.wake:
	case <-ctx.Done():
	}
	cancel()
	return timeout != forever && <-slept == nil
}

// putEvent stores the event for sub if it has occurred.
func (s *System) putEvent(b []byte, sub subscription, elapsed time.Duration) bool {
	const hangUp = 1
	var errno Errno
	var available, flags uint64
	switch d := sub.d; {
	case sub.err != nil:
		errno = errnoOf(sub.err)
	case sub.tag == eventClock:
		if elapsed < sub.after {
			return false
		}
	case sub.tag == eventWrite: // a write never fails for want of room
	case d.listener != nil:
		if !s.accepting(d).finished() {
			return false
		}
	case d.direct():
		available = d.remaining()
	case !s.buffered(&d.input, chunkSize):
		return false
	default:
		if available = uint64(len(d.input.unread)); d.input.err == io.EOF {
			flags = hangUp
		}
	}
	le.PutUint64(b[0:], sub.userdata)
	le.PutUint64(b[8:], uint64(errno)|uint64(sub.tag)<<16)
	le.PutUint64(b[16:], available)
	le.PutUint64(b[24:], flags)
	return true
}

// remaining returns how many bytes can be read at once: 1 if that is not known.
func (d *descriptor) remaining() uint64 {
	if r, ok := d.input.r.(interface{ Len() int }); ok {
		return uint64(r.Len())
	}
	if d.kind == kindRegular {
		info, err1 := d.file.Stat()
		position, err2 := d.file.Seek(0, io.SeekCurrent)
		if err1 == nil && err2 == nil {
			return uint64(max(info.Size()-position, 0))
		}
	}
	return 1
}
