package stream

import (
	"context"
	"errors"
	"io"
)

// DirectReader returns a Reader of r, which never waits.
func DirectReader(r io.Reader) Reader { return directReader{r} }

// DirectWriter returns a Writer to w, which never waits.
func DirectWriter(w io.Writer) Writer { return directWriter{w} }

type directReader struct{ r io.Reader }

func (d directReader) Read(_ context.Context, p []byte, _ bool) (int, error) { return readSome(d.r, p) }

func (d directReader) Peek(context.Context, []byte, bool) (int, error) {
	if d.Poll().Available == 0 {
		return 0, io.EOF
	}
	return 0, errors.ErrUnsupported
}

func (d directReader) Poll() Status {
	status := Status{Ready: true, Available: 1}
	if buffer, ok := d.r.(interface{ Len() int }); ok {
		status.Available = uint64(buffer.Len())
	}
	return status
}

func (directReader) Release() {}

type directWriter struct{ w io.Writer }

func (d directWriter) Write(_ context.Context, p []byte, _ bool) (int, error) { return d.w.Write(p) }

func (directWriter) Poll() Status { return Status{Ready: true} }

func (directWriter) Release() {}

// readSome reads at least a byte, since a guest takes none for the end.
func readSome(r io.Reader, p []byte) (int, error) {
	for range 100 {
		if n, err := r.Read(p); n > 0 || err != nil {
			return n, err
		}
	}
	return 0, io.ErrNoProgress
}
