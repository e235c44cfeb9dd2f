package text

import (
	"encoding/binary"
	"slices"

	"github.com/sinter/sinter/internal/wasm/encode"
)

// buffer is a piece of the binary format, with marks relative to its start.
type buffer struct {
	encode.Bytes
	marks []mark
	count int // entries, if the buffer is the body of a list
}

func (b *buffer) reset() { *b = buffer{Bytes: b.Bytes[:0], marks: b.marks[:0]} }

// mark credits the bytes that follow to the text at offset.
func (b *buffer) mark(offset int) {
	b.marks = append(b.marks, mark{int32(len(b.Bytes)), int32(offset)})
}

// entry starts an entry of a list.
func (b *buffer) entry(offset int) {
	b.count++
	b.mark(offset)
}

func (b *buffer) append(other *buffer) {
	b.marks = slices.Grow(b.marks, len(other.marks))
	for _, m := range other.marks {
		b.marks = append(b.marks, mark{m.binary + int32(len(b.Bytes)), m.text})
	}
	b.Raw(other.Bytes...)
}

// list appends a count and the entries.
func (b *buffer) list(entries *buffer) {
	b.Uint(entries.count)
	b.append(entries)
}

// section appends an id, a size and the contents.
func (b *buffer) section(id encode.Section, contents *buffer) {
	b.Raw(byte(id))
	b.Uint(len(contents.Bytes))
	b.append(contents)
}

// listSection appends a section that holds a list, unless the list is empty.
func (b *buffer) listSection(id encode.Section, entries *buffer) {
	if entries.count == 0 {
		return
	}
	count := binary.AppendUvarint(nil, uint64(entries.count))
	if len(entries.marks) > 0 {
		b.mark(int(entries.marks[0].text))
	}
	b.Raw(byte(id))
	b.Uint(len(count) + len(entries.Bytes))
	b.list(entries)
}
