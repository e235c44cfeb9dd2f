package wasip1

// Reads and writes that may block run in a goroutine of their own, on a
// private buffer, so that a cancelled guest can walk away from them. What a
// read delivers late is kept for the next one. The same read tells poll_oneoff
// and non-blocking descriptors when there is input.

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"strings"
)

const (
	// chunkSize is the most that one background operation transfers.
	chunkSize = 64 << 10
	// atomicWrite is how much a pipe that polls as writable takes without
	// blocking, on every POSIX system.
	atomicWrite = 512
)

// background is an operation in progress, and its result once done is closed.
type background[T any] struct {
	done  chan struct{}
	value T
	err   error
}

func start[T any](s *System, op func() (T, error)) *background[T] {
	b := &background[T]{done: make(chan struct{})}
	go func() {
		b.value, b.err = op()
		close(b.done)
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}()
	return b
}

func (b *background[T]) finished() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}

func (b *background[T]) wait(ctx context.Context) error {
	select {
	case <-b.done:
		return nil
	case <-ctx.Done():
		return stop{ctx.Err()}
	}
}

// discard has a result that nobody will collect released when it arrives.
func (b *background[T]) discard(release func(T)) {
	go func() {
		if <-b.done; b.err == nil {
			release(b.value)
		}
	}()
}

type input struct {
	r       io.Reader
	blocks  bool
	reading *background[[]byte]
	unread  []byte
	err     error // to report after unread
	buf     []byte
}

type output struct {
	w       io.Writer
	blocks  bool
	writing *background[int] // left behind by a cancelled call
}

func standardInput(r io.Reader) *descriptor {
	d := &descriptor{rights: streamRights | canRead, input: input{r: r}}
	switch r := r.(type) {
	case nil:
		d.input.r = strings.NewReader("")
	case *bytes.Reader, *bytes.Buffer, *strings.Reader:
	case *os.File:
		d.attach(r)
	default:
		d.input.blocks = true
	}
	return d
}

func standardOutput(w io.Writer) *descriptor {
	d := &descriptor{rights: streamRights | canWrite, output: output{w: w}}
	switch w := w.(type) {
	case nil:
		d.output.w = io.Discard
	case *bytes.Buffer, *strings.Builder:
	case *os.File:
		d.attach(w)
	default:
		d.output.blocks = w != io.Discard
	}
	return d
}

// attach makes d a descriptor of f. A guest takes a character device that
// cannot seek for a terminal.
func (d *descriptor) attach(f *os.File) {
	d.file, d.input.r, d.output.w = f, f, f
	if info, err := f.Stat(); err == nil {
		d.kind = kindOf(info.Mode())
	}
	switch d.kind {
	case kindRegular, kindBlockDevice:
		d.seekable = true
	case kindCharacterDevice:
		d.seekable = !isTerminal(f)
	}
	if d.seekable {
		d.rights |= seekRights
	}
	d.input.blocks = d.kind != kindRegular
	d.output.blocks = d.input.blocks
}

// idle reports that no input is buffered or on its way.
func (in *input) idle() bool { return in.reading == nil && len(in.unread) == 0 && in.err == nil }

// direct reports that the next read can go straight to the reader without blocking.
func (d *descriptor) direct() bool {
	return d.input.idle() && (!d.input.blocks || d.file != nil && ready(d.file, false))
}

// buffered reports whether input, or its end, has arrived. If not, it sees to
// it that a read of up to size bytes is under way.
func (s *System) buffered(in *input, size int) bool {
	if in.idle() {
		in.buf = slices.Grow(in.buf[:0], size)[:size]
		r, buf := in.r, in.buf
		in.reading = start(s, func() ([]byte, error) {
			n, err := readSome(r, buf)
			return buf[:n], err
		})
	}
	if in.reading != nil && in.reading.finished() {
		in.unread, in.err, in.reading = in.reading.value, in.reading.err, nil
	}
	return in.reading == nil
}

// readSome reads at least a byte, since a guest takes none for the end.
func readSome(r io.Reader, p []byte) (int, error) {
	for range 100 {
		if n, err := r.Read(p); n > 0 || err != nil {
			return n, err
		}
	}
	return 0, io.ErrNoProgress
}

// fill waits, if d is allowed to, until input or its end is buffered.
func (s *System) fill(ctx context.Context, d *descriptor, size int) error {
	for !s.buffered(&d.input, min(size, chunkSize)) {
		if d.flags&flagNonblock != 0 {
			return errAgain
		}
		if err := d.input.reading.wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// read reads into p, which is not empty, like an io.Reader.
func (s *System) read(ctx context.Context, d *descriptor, p []byte) (int, error) {
	in := &d.input
	uninterrupted := ctx.Done() == nil && d.flags&flagNonblock == 0
	if uninterrupted && in.idle() || d.direct() {
		return readSome(in.r, p)
	}
	if err := s.fill(ctx, d, len(p)); err != nil {
		return 0, err
	}
	if len(in.unread) == 0 {
		err := in.err
		in.err = nil
		return 0, err
	}
	n := copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

// write writes p like an io.Writer. It waits even on a non-blocking descriptor.
func (s *System) write(ctx context.Context, d *descriptor, p []byte) (int, error) {
	out := &d.output
	if out.writing != nil {
		if err := out.writing.wait(ctx); err != nil {
			return 0, err
		}
		out.writing = nil
	}
	if !out.blocks || ctx.Done() == nil || len(p) <= atomicWrite && d.file != nil && ready(d.file, true) {
		return out.w.Write(p)
	}
	total := 0
	for chunk := range slices.Chunk(p, chunkSize) {
		w, private := out.w, bytes.Clone(chunk)
		b := start(s, func() (int, error) { return w.Write(private) })
		if err := b.wait(ctx); err != nil {
			out.writing = b
			return total, err
		}
		if total += b.value; b.err != nil {
			return total, b.err
		}
	}
	return total, nil
}
