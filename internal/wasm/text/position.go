package text

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/sinter/sinter/internal/diag"
)

// Position is a place in a text.
type Position struct {
	Offset int // in bytes
	Line   int // from 1
	Column int // from 1, in characters
}

// lineIndex holds the positions of each line's start, and of a character every
// so often within a long line, so that finding a position takes little time.
type lineIndex []Position

func newLineIndex(src []byte) lineIndex {
	const stride = 256
	at := Position{Line: 1, Column: 1}
	if bytes.HasPrefix(src, []byte(diag.BOM)) {
		at.Offset = len(diag.BOM)
	}
	index := lineIndex{at}
	for at.Offset < len(src) {
		c := src[at.Offset]
		if utf8.RuneStart(c) {
			if at.Column%stride == 0 {
				index = append(index, at)
			}
			at.Column++
		}
		at.Offset++
		if c == '\n' {
			at.Line, at.Column = at.Line+1, 1
			index = append(index, at)
		}
	}
	return index
}

func (index lineIndex) position(src []byte, offset int) Position {
	after, _ := slices.BinarySearchFunc(index, offset+1, func(p Position, offset int) int { return p.Offset - offset })
	from := index[max(after-1, 0)]
	return Position{offset, from.Line, from.Column + utf8.RuneCount(src[min(from.Offset, offset):offset])}
}
