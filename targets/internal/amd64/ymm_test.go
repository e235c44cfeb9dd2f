package amd64

import (
	"slices"
	"testing"

	"github.com/sinter/sinter/internal/mach"
)

// A loop that tests at its top is left by a block that comes before the one with the 256-bit store.
func TestUpperHalvesAreDirtyAfterALoopThatExitsAtItsHeader(t *testing.T) {
	f := new(mach.Func)
	for b, block := range []struct {
		op    mach.Op
		succs []int32
	}{{mach.Jump, []int32{1}}, {mach.Branch, []int32{2, 3}}, {opFillLine, []int32{1}}, {mach.Return, nil}} {
		start := int32(len(f.Edges))
		f.Edges = append(f.Edges, block.succs...)
		f.Insts = append(f.Insts, mach.Inst{Op: block.op})
		f.Blocks = append(f.Blocks, mach.Block{
			Insts: mach.Range{Start: int32(b), End: int32(b + 1)},
			Succs: mach.Range{Start: start, End: int32(len(f.Edges))},
		})
	}
	var e emitter
	e.findDirtyBlocks(f)
	if want := []bool{false, true, true, true}; !slices.Equal(e.upperDirty, want) {
		t.Errorf("dirty blocks: got %v, want %v", e.upperDirty, want)
	}
}
