//go:build linux && (amd64 || arm64)

package native

import "testing"

func TestRoutinesFitTheirStack(t *testing.T) {
	if err := Probe(); err != nil {
		t.Skip(err)
	}
	if err := needRoutines(); err != nil {
		t.Fatal(err)
	}
	for routine := range uint32(unwindRoutine + 1) {
		if size := routines.program.image.Func(routine).Frame.Whole().Size; size == 0 || size > walkerStackBytes/2 {
			t.Errorf("routine %d has a frame of %d bytes", routine, size)
		}
	}
}

// BenchmarkLoadRoutines measures what a process pays once, before its first call.
func BenchmarkLoadRoutines(b *testing.B) {
	for b.Loop() {
		p, err := loadRuntime(routinesModule())
		if err != nil {
			b.Fatal(err)
		}
		p.Release()
	}
}
