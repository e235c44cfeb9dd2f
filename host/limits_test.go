package host_test

import (
	"testing"

	"github.com/sinter/sinter/host"
)

func TestLimitsHoldForAWholeInstance(t *testing.T) {
	onEngines(t, func(e engine) {
		s := e.store(host.MaxMemory(4*host.PageSize), host.MaxTable(4))
		imports := externs{"memory": must(s.NewMemory(host.MemoryType{Min: 4}))}
		for range 2 { // each instance has limits of its own
			inst := e.instantiate(s, `(module (import "env" "memory" (memory 4))
				(memory $a 1) (memory $b 1) (table $a 1 funcref) (table $b 1 funcref)
				(func (export "memory a") (param i32) (result i32) (memory.grow $a (local.get 0)))
				(func (export "memory b") (param i32) (result i32) (memory.grow $b (local.get 0)))
				(func (export "table a") (param i32) (result i32) (table.grow $a (ref.null func) (local.get 0)))
				(func (export "table b") (param i32) (result i32) (table.grow $b (ref.null func) (local.get 0))))`, imports)
			for _, kind := range []string{"memory", "table"} {
				e.equal(e.call(inst, kind+" a", 3), int32(-1))
				e.equal(e.call(inst, kind+" a", 1), int32(1))
				e.equal(e.call(inst, kind+" b", 2), int32(-1))
				e.equal(e.call(inst, kind+" b", 1), int32(1))
				e.equal(e.call(inst, kind+" a", 1), int32(-1))
				e.equal(e.call(inst, kind+" a", 0), int32(2))
			}
		}
		for _, text := range []string{`(module (memory 3) (memory 2))`, `(module (table 3 funcref) (table 2 externref))`} {
			e.is(errorOf(s.Instantiate(background, e.compile(text), nil)), host.ErrLimit)
		}
	})
}
