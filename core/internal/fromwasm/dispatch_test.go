package fromwasm_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
)

// stateMachine returns a function that jumps at random through a dispatch loop
// until it runs out of fuel, and returns a hash of its path. HEADER marks the
// start of the loop.
func stateMachine(r *rand.Rand) string {
	var b strings.Builder
	n := 1 + r.IntN(6)
	b.WriteString(`(param $pc i32) (result i32) (local $hash i32) (local $steps i32) block $out loop $top HEADER `)
	b.WriteString(strings.Repeat("block ", n) + "local.get $pc br_table ")
	for range n + 2 {
		fmt.Fprint(&b, []any{r.IntN(n), r.IntN(n), r.IntN(n), "$out"}[r.IntN(4)], " ")
	}
	const coin = "(i32.and (local.get $hash) (i32.const 4))"
	for i := range n {
		fmt.Fprintf(&b, `end (local.set $hash (i32.add (i32.mul (local.get $hash) (i32.const 31)) (i32.add (local.get $pc) (i32.const %d))))
			(br_if $out (i32.gt_u (local.tee $steps (i32.add (local.get $steps) (i32.const 1))) (i32.const 40))) `, i)
		for range r.IntN(3) {
			set := fmt.Sprintf("(local.set $pc (i32.const %d))", r.IntN(n+4)-1)
			b.WriteString([]string{
				set,
				set + "(br $top)",
				set + "(br_if $top " + coin + ")",
				"(if " + coin + "(then " + set + "(br $top)))",
				"(if " + coin + "(then (br $top)) (else " + set + "))",
				"(local.set $pc (i32.and (local.get $hash) (i32.const 3))) (br $top)",
			}[r.IntN(6)])
		}
	}
	return b.String() + " end end local.get $hash"
}

func TestThreadingKeepsThePath(t *testing.T) {
	store := host.NewStore(host.Interpreted())
	defer store.Close()
	for seed := range uint64(300) {
		body := stateMachine(rand.New(rand.NewPCG(seed, 0)))
		source := `(func (export "threaded") ` + strings.Replace(body, "HEADER", "", 1) + ")\n" +
			`(func (export "literal") ` + strings.Replace(body, "HEADER", "nop", 1) + ")"
		m, err := host.Compile(t.Context(), []byte(source), host.WithInterpreter(), host.WithOptions(core.Options{Level: core.O0, Verify: true}))
		if err != nil {
			t.Fatal(err)
		}
		inst, err := store.Instantiate(t.Context(), m, nil)
		if err != nil {
			t.Fatal(err)
		}
		for pc := range 4 {
			got, err1 := inst.Call(t.Context(), "threaded", pc)
			want, err2 := inst.Call(t.Context(), "literal", pc)
			if err1 != nil || err2 != nil || got[0] != want[0] {
				t.Fatalf("from %d: got %v, %v; want %v, %v\n%s", pc, got, err1, want, err2, source)
			}
		}
	}
}
