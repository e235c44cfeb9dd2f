package host_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sinter/sinter/host"
)

// Copies and fills of every short length, constant or not, are compared with Go's own. They lie
// at the end of the memory, so that many are partly out of bounds, and then nothing may change.
func TestCopyAndFill(t *testing.T) {
	const constants, longest, window = 131, 300, 700
	for name, memory := range map[string]string{"own": `(memory (export "memory") 1)`, "imported": `(memory (export "memory") (import "env" "memory") 1)`} {
		var text strings.Builder
		text.WriteString("(module " + memory)
		add := func(suffix any, length string) {
			fmt.Fprintf(&text, `
				(func (export "copy%[1]v") (param i32 i32 i32) (memory.copy (local.get 0) (local.get 1) (%[2]s)))
				(func (export "fill%[1]v") (param i32 i32 i32) (memory.fill (local.get 0) (local.get 1) (%[2]s)))
				(func (export "mark%[1]v") (param i32 i32 i32) (memory.fill (local.get 0) (i32.const 0x1a5) (%[2]s)))`, suffix, length)
		}
		add("", "local.get 2")
		for n := range constants {
			add(n, fmt.Sprint("i32.const ", n))
		}
		t.Run(name, func(t *testing.T) {
			onEngines(t, func(e engine) {
				s, r := e.store(), rand.New(rand.NewPCG(5, 6))
				inst := e.instantiate(s, text.String()+")", externs{"memory": must(s.NewMemory(host.MemoryType{Min: 1}))})
				const start = host.PageSize - window
				got, want, noise := inst.Memory("memory").UnsafeBytes()[start:], make([]byte, window), make([]byte, window)
				rand.NewChaCha8([32]byte{}).Read(noise)
				for range 40_000 {
					n, to := r.IntN(longest), r.IntN(window+2)
					from := []int{r.IntN(window + 2), max(0, to+r.IntN(140)-70)}[r.IntN(2)]
					op := []string{"copy", "copy", "fill", "mark"}[r.IntN(4)]
					copy(got, noise)
					copy(want, noise)
					fits := to+n <= window && (op != "copy" || from+n <= window)
					if fits {
						copy(want[to:], map[string][]byte{
							"copy": noise[min(from, window-n):][:n], "fill": bytes.Repeat([]byte{byte(start + from)}, n), "mark": bytes.Repeat([]byte{0xa5}, n),
						}[op])
					}
					if n < constants && r.IntN(2) == 0 {
						op += fmt.Sprint(n)
					}
					err := inst.Func(op).CallStack(background, []uint64{uint64(start + to), uint64(start + from), uint64(n)})
					if fits != (err == nil) || !bytes.Equal(got, want) {
						e.Fatalf("%s(%d, %d, %d) returned %v; memory is right: %v", op, to, from, n, err, bytes.Equal(got, want))
					}
				}
				e.traps(e.try(inst, "copy", 1, 0, -1), host.TrapMemory)
				e.traps(e.try(inst, "fill16", -8, 0, 0), host.TrapMemory)
			})
		})
	}
}

func TestWideAndSecondMemories(t *testing.T) {
	onEngines(t, func(e engine) {
		inst := e.instantiate(e.store(), `memory @wide i64 1
memory @small 1
segment @s in @small at 8 = "abcdefgh"
export func @copy(%to: i64, %n: i32) {
  memory_copy @wide, @small, %to, 8, %n
  return
}
export func @load(%p: i64) -> i32 {
  %x = load16_u.i32 @wide[%p + 1]
  return %x
}
export func @grow(%n: i64) -> i64 {
  %old = memory_grow @wide, %n
  return %old
}`, nil)
		e.call(inst, "copy", host.PageSize-8, 8)
		e.equal(e.call(inst, "load", host.PageSize-3), int32('g'|'h'<<8))
		for _, address := range []int64{host.PageSize - 2, 1 << 32, -1, -3} {
			e.traps(e.try(inst, "load", address), host.TrapMemory)
			e.traps(e.try(inst, "copy", address, 8), host.TrapMemory)
		}
		e.equal(e.call(inst, "grow", -1), int64(-1))
		e.equal(e.call(inst, "grow", 1), int64(1))
		e.equal(e.call(inst, "load", host.PageSize-2), int32('h'))
	})
}

func TestSegmentsAreCopiedInOrderUntilOneDoesNotFit(t *testing.T) {
	onEngines(t, func(e engine) {
		s := e.store()
		memory, base := must(s.NewMemory(host.MemoryType{Min: 1})), must(s.NewGlobal(host.GlobalType{Type: host.I32}, 2))
		m := e.compile(`(module (import "env" "memory" (memory 1)) (import "env" "base" (global i32))
			(data (i32.const 0) "aaaaaa") (data (i32.const 1) "bbbbb") (data "passive") (data (global.get 0) "cccc")
			(data (i32.const 3) "ddd") (data (i32.const 0) "") (data (i32.const 4) "e") (data (i32.const 65535) "xx") (data (i32.const 5) "f"))`)
		e.traps(errorOf(s.Instantiate(background, m, host.Imports{"env": {"memory": memory, "base": base}})), host.TrapMemory)
		e.equal(string(memory.UnsafeBytes()[:6]), "abcded")
		e.equal(memory.UnsafeBytes()[65535], byte(0))
	})
}
