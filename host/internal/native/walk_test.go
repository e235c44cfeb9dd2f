//go:build linux && (amd64 || arm64)

package native

import (
	"testing"

	"github.com/sinter/sinter/internal/ssa"
)

func TestRoutinesFitTheirStack(t *testing.T) {
	if err := Probe(); err != nil {
		t.Skip(err)
	}
	for _, m := range []*ssa.Module{tracerModule(), unwinderModule()} {
		p, err := loadRuntime(m)
		if err != nil {
			t.Fatal(err)
		}
		defer p.Release()
		for i, routine := range m.Funcs {
			if size := p.image.Func(uint32(i)).Frame.Whole().Size; size == 0 || size > walkerStackBytes/2 {
				t.Errorf("%s has a frame of %d bytes", routine.Name, size)
			}
		}
	}
}

// BenchmarkLoadTracer measures what a process pays once, before its first call.
func BenchmarkLoadTracer(b *testing.B) {
	for b.Loop() {
		p, err := loadRuntime(tracerModule())
		if err != nil {
			b.Fatal(err)
		}
		p.Release()
	}
}
