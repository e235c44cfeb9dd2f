package trial

// Plans and outcomes travel to engines in other address spaces in a plain binary
// form. Those engines are slow at reflection, and most of a memory is zero.

import (
	"encoding/binary"
	"errors"
)

// Wire writes values, or reads them, so that one function describes both ways.
type Wire struct {
	Bytes   []byte
	Reading bool
	broken  bool
}

// Err returns an error if what was read was cut short, or was not all.
func (w *Wire) Err() error {
	if w.broken || w.Reading && len(w.Bytes) > 0 {
		return errors.New("a damaged message")
	}
	return nil
}

// Number transfers an integer.
func Number[T ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](w *Wire, x *T) {
	if !w.Reading {
		w.Bytes = binary.AppendUvarint(w.Bytes, uint64(*x))
		return
	}
	n, size := binary.Uvarint(w.Bytes)
	*x, w.Bytes, w.broken = T(n), w.Bytes[max(size, 0):], w.broken || size <= 0
}

// length transfers the number of things that follow, each in at least a byte.
func (w *Wire) length(n int) int {
	if Number(w, &n); w.Reading && (n < 0 || n > len(w.Bytes)) {
		w.broken = true
		return 0
	}
	return n
}

// Text transfers a string, or bytes.
func Text[T string | []byte](w *Wire, x *T) {
	if n := w.length(len(*x)); w.Reading {
		*x, w.Bytes = T(w.Bytes[:n:n]), w.Bytes[n:]
	} else {
		w.Bytes = append(w.Bytes, *x...)
	}
}

// List transfers a slice.
func List[T any](w *Wire, list *[]T, each func(*Wire, *T)) {
	if n := w.length(len(*list)); w.Reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		each(w, &(*list)[i])
	}
}

// sparse transfers bytes as their length and the runs of them that are not zero.
func sparse(w *Wire, x *[]byte) {
	const chunk = 32
	type run struct {
		at    int
		bytes []byte
	}
	var runs []run
	all, size := *x, len(*x)
	isZero := func(at int) bool {
		b, le := all[at:], binary.LittleEndian
		return len(b) >= chunk && le.Uint64(b)|le.Uint64(b[8:])|le.Uint64(b[16:])|le.Uint64(b[24:]) == 0
	}
	for at := 0; at < size; at += chunk {
		start := at
		for at < size && !isZero(at) {
			at += chunk
		}
		if at > start {
			runs = append(runs, run{start, all[start:min(at, size)]})
		}
	}
	Number(w, &size)
	List(w, &runs, func(w *Wire, r *run) {
		Number(w, &r.at)
		Text(w, &r.bytes)
	})
	if w.Reading && !w.broken {
		*x = make([]byte, size)
		for _, r := range runs {
			copy((*x)[r.at:], r.bytes)
		}
	}
}

// Transfer writes or reads the plan.
func (p *Plan) Transfer(w *Wire) {
	List(w, &p.Sessions, func(w *Wire, s *Session) {
		List(w, &s.Calls, func(w *Wire, c *Call) {
			Text(w, &c.Export)
			List(w, &c.Args, Number)
			List(w, &c.Argv, Text)
		})
		List(w, &s.Tape, func(w *Wire, e *Event) {
			Text(w, &e.Func)
			List(w, &e.Args, Number)
			Number(w, &e.Errno)
			List(w, &e.Reads, func(w *Wire, s *Span) {
				Number(w, &s.Address)
				Number(w, &s.Size)
			})
			List(w, &e.Writes, func(w *Wire, p *Patch) {
				Number(w, &p.Address)
				Text(w, &p.Bytes)
			})
		})
	})
}

// Transfer writes or reads the outcome.
func (o *Outcome) Transfer(w *Wire) {
	Text(w, &o.Unfinished)
	List(w, &o.Facts, func(w *Wire, f *Fact) {
		Number(w, &f.Kind)
		Number(w, &f.Session)
		Number(w, &f.Index)
		Text(w, &f.Note)
		sparse(w, &f.Bytes)
	})
}

// Encode returns what a Transfer method writes.
func Encode(transfer func(*Wire)) []byte {
	var w Wire
	transfer(&w)
	return w.Bytes
}

// Decode gives a Transfer method what Encode returned. The result may refer to bytes.
func Decode(bytes []byte, transfer func(*Wire)) error {
	w := Wire{Bytes: bytes, Reading: true}
	transfer(&w)
	return w.Err()
}
