package text

import (
	"encoding/binary"
	"slices"

	"github.com/sinter/sinter/internal/wasm"
)

// buffer is a piece of the binary format, with marks relative to its start.
type buffer struct {
	bytes []byte
	marks []mark
	count int // entries, if the buffer is the body of a list
}

func (b *buffer) reset() { *b = buffer{bytes: b.bytes[:0], marks: b.marks[:0]} }

// mark credits the bytes that follow to the text at offset.
func (b *buffer) mark(offset int) {
	b.marks = append(b.marks, mark{int32(len(b.bytes)), int32(offset)})
}

// entry starts an entry of a list.
func (b *buffer) entry(offset int) {
	b.count++
	b.mark(offset)
}

func (b *buffer) put(bytes ...byte) { b.bytes = append(b.bytes, bytes...) }
func (b *buffer) uint(n uint64)     { b.bytes = binary.AppendUvarint(b.bytes, n) }
func (b *buffer) index(i uint32)    { b.uint(uint64(i)) }
func (b *buffer) length(n int)      { b.uint(uint64(n)) }
func (b *buffer) int(n int64)       { b.bytes = wasm.AppendSigned(b.bytes, n) }

func (b *buffer) name(s string) {
	b.length(len(s))
	b.bytes = append(b.bytes, s...)
}

func (b *buffer) append(other *buffer) {
	b.marks = slices.Grow(b.marks, len(other.marks))
	for _, m := range other.marks {
		b.marks = append(b.marks, mark{m.binary + int32(len(b.bytes)), m.text})
	}
	b.put(other.bytes...)
}

// list appends a count and the entries.
func (b *buffer) list(entries *buffer) {
	b.length(entries.count)
	b.append(entries)
}

// section appends an id, a size and the contents.
func (b *buffer) section(id byte, contents *buffer) {
	b.put(id)
	b.length(len(contents.bytes))
	b.append(contents)
}

// listSection appends a section that holds a list, unless the list is empty.
func (b *buffer) listSection(id byte, entries *buffer) {
	if entries.count == 0 {
		return
	}
	count := binary.AppendUvarint(nil, uint64(entries.count))
	if len(entries.marks) > 0 {
		b.mark(int(entries.marks[0].text))
	}
	b.put(id)
	b.length(len(count) + len(entries.bytes))
	b.list(entries)
}
