package fromwasm

import (
	"os"
	"testing"

	"github.com/sinter/sinter/internal/ssa"
)

// BenchmarkModule measures the module that SINTER_BENCH_MODULE names, on one core.
func BenchmarkModule(b *testing.B) {
	binary, err := os.ReadFile(os.Getenv("SINTER_BENCH_MODULE"))
	if err != nil {
		b.Skip("SINTER_BENCH_MODULE does not name a WebAssembly module")
	}
	read := func() *ssa.Module {
		m, err := Read(b.Context(), binary, Config{Jobs: 1})
		if err != nil {
			b.Fatal(err)
		}
		return m
	}
	b.Run("validate", func(b *testing.B) {
		b.SetBytes(int64(len(binary)))
		for b.Loop() {
			read()
		}
	})
	b.Run("translate", func(b *testing.B) {
		b.SetBytes(int64(len(binary)))
		benchmarkBodies(b, read())
	})
}

func benchmarkBodies(b *testing.B, m *ssa.Module) {
	bodies, f := ssa.Bodies{Module: m}, new(ssa.Func)
	for b.Loop() {
		for i := range m.Funcs {
			if !m.Funcs[i].Imported {
				bodies.Read(f, uint32(i))
			}
		}
	}
}
