package trial

// Plans and outcomes travel to engines in other address spaces in a plain binary
// form. Those engines are slow at reflection, and most of a memory is zero.

import (
	"context"
	"encoding/binary"
	"errors"
)

// Encode returns the plan as a message for [RunEncoded].
func (p *Plan) Encode() []byte { return encode(p.transfer) }

// RunEncoded carries out an encoded plan, and returns a message for [DecodeOutcome].
func RunEncoded(ctx context.Context, message []byte, e Engine) ([]byte, error) {
	var plan Plan
	if err := decode(message, plan.transfer); err != nil {
		return nil, err
	}
	outcome, err := plan.Run(ctx, e)
	if err != nil {
		return nil, err
	}
	return encode(outcome.transfer), nil
}

// DecodeOutcome reads what [RunEncoded] returned.
func DecodeOutcome(message []byte) (*Outcome, error) {
	outcome := new(Outcome)
	return outcome, decode(message, outcome.transfer)
}

// wire writes values, or reads them, so that one function describes both ways.
type wire struct {
	bytes   []byte
	reading bool
	broken  bool
}

func encode(transfer func(*wire)) []byte {
	var w wire
	transfer(&w)
	return w.bytes
}

// decode fails if the message is cut short, or too long. The result may refer to it.
func decode(message []byte, transfer func(*wire)) error {
	w := wire{bytes: message, reading: true}
	transfer(&w)
	if w.broken || len(w.bytes) > 0 {
		return errors.New("a damaged message")
	}
	return nil
}

// transferNumber transfers an integer.
func transferNumber[T ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](w *wire, x *T) {
	if !w.reading {
		w.bytes = binary.AppendUvarint(w.bytes, uint64(*x))
		return
	}
	n, size := binary.Uvarint(w.bytes)
	if size <= 0 {
		w.broken = true
		return
	}
	*x, w.bytes = T(n), w.bytes[size:]
}

// length transfers the number of things that follow, each in at least a byte.
func (w *wire) length(n int) int {
	transferNumber(w, &n)
	if w.reading && (n < 0 || n > len(w.bytes)) {
		w.broken = true
		return 0
	}
	return n
}

// transferText transfers a string, or bytes.
func transferText[T string | []byte](w *wire, x *T) {
	if n := w.length(len(*x)); w.reading {
		*x, w.bytes = T(w.bytes[:n:n]), w.bytes[n:]
	} else {
		w.bytes = append(w.bytes, *x...)
	}
}

// transferList transfers a slice.
func transferList[T any](w *wire, list *[]T, each func(*wire, *T)) {
	if n := w.length(len(*list)); w.reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		each(w, &(*list)[i])
	}
}

// transferSparse transfers bytes as their length and the runs of them that are not zero.
func transferSparse(w *wire, x *[]byte) {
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
	transferNumber(w, &size)
	transferList(w, &runs, func(w *wire, r *run) {
		transferNumber(w, &r.at)
		transferText(w, &r.bytes)
	})
	if w.reading && !w.broken {
		*x = make([]byte, size)
		for _, r := range runs {
			copy((*x)[r.at:], r.bytes)
		}
	}
}

// transfer writes or reads the plan.
func (p *Plan) transfer(w *wire) {
	transferList(w, &p.Sessions, func(w *wire, s *Session) {
		transferList(w, &s.Calls, func(w *wire, c *Call) {
			transferText(w, &c.Export)
			transferList(w, &c.Args, transferNumber)
			transferList(w, &c.Argv, transferText)
		})
		transferList(w, &s.Tape, func(w *wire, e *Event) {
			transferText(w, &e.Func)
			transferList(w, &e.Args, transferNumber)
			transferNumber(w, &e.Errno)
			transferList(w, &e.Reads, func(w *wire, s *Span) {
				transferNumber(w, &s.Address)
				transferNumber(w, &s.Size)
			})
			transferList(w, &e.Writes, func(w *wire, p *Patch) {
				transferNumber(w, &p.Address)
				transferText(w, &p.Bytes)
			})
		})
	})
}

// transfer writes or reads the outcome.
func (o *Outcome) transfer(w *wire) {
	transferText(w, &o.Unfinished)
	transferList(w, &o.Facts, func(w *wire, f *Fact) {
		transferNumber(w, &f.Kind)
		transferNumber(w, &f.Session)
		transferNumber(w, &f.Index)
		transferText(w, &f.Note)
		transferSparse(w, &f.Bytes)
	})
}
