package compiled

import (
	"testing"

	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/ssa"
)

func TestLocateAgreesWithErrors(t *testing.T) {
	text := diag.BOM + "one\r\n\té two\n\nend"
	source := &Source{Bytes: []byte(text), IsText: true}
	for offset := range text + " " {
		want := diag.InText(source.Bytes, offset, "")
		if line, column := source.Locate(ssa.Pos{Offset: uint32(offset)}); line != want.Line || column != want.Column {
			t.Errorf("offset %d is at %d:%d, want %d:%d", offset, line, column, want.Line, want.Column)
		}
	}
}
