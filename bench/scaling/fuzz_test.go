package main

// The fuzzer grows modules that are large in several dimensions at once. A seed picks
// a few motifs, each a handful of random fragments, and each motif is repeated n times.
// A motif that opens blocks leaves them open for the motifs that follow.

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	fuzzFor    = flag.Duration("grow.for", 0, "grow random shapes for this long, instead of a fixed few")
	firstSeed  = flag.Uint64("grow.seed", 1, "the first seed")
	repeatsArg = flag.Int("grow.size", 400, "how often each motif is repeated")
)

const (
	quickSeeds = 12
	fewValues  = 12 // that $few takes and gives
)

// In a fragment $a and $b are locals, ? is a condition, ! a label, and ... a list of labels.
var (
	statements = []string{
		`(local.set $a (i32.add (local.get $a) (local.get $b)))`,
		`(local.set $a (i32.load offset=# (local.get $b)))`,
		`(local.set $a (local.get $b))`,
		`(local.set $a (i32.const #))`,
		`(local.set $a (select (local.get $a) (local.get $b) ?))`,
		`(local.set $a (if (result i32) ? (then (i32.const 0)) (else (local.get $b))))`,
		`(i32.store offset=# (local.get $a) (local.get $b))`,
		`(global.set $g (local.get $a))`,
		`(call $imported)`,
		`(local.set $a (call $small (local.get $b)))`,
		`(call $throws ?)`,
		`(local.set $a (call $few ` + repeat(fewValues, `(local.get $b)`) + `)` + repeat(fewValues-1, `(i32.add)`) + `)`,
		`(br_if ! ?)`,
		`(br_if ! ?)`,
		`(if ? (then (local.set $a (i32.const #)) (br !)))`,
		`(if ? (then (br_table ... (local.get $a))))`,
		`(if ? (then (return (local.get $a))))`,
		`(if ? (then unreachable))`,
		`(if ? (then (throw $t)))`,
	}
	openers    = []string{`block`, `block`, `loop`, `loop`, `? if`, `? if (call $imported) else`, `try_table (catch $t !)`, `try_table (catch_all !)`}
	conditions = []string{`(local.get $a)`, `(local.get $x)`, `(i32.load offset=# (local.get $p))`, `(i32.lt_u (local.get $a) (local.get $b))`}
)

// grower writes one function.
type grower struct {
	*rand.Rand
	n      int
	depth  int // of the blocks that are open
	labels int // that may still go into long lists
	body   strings.Builder
}

func (g *grower) pick(from []string) string { return from[g.IntN(len(from))] }

// chooser returns a rule that picks one of count things for the i'th repeat.
func (g *grower) chooser() func(i, count int) int {
	switch g.IntN(6) {
	case 0:
		return func(_, _ int) int { return 0 }
	case 1:
		return func(_, count int) int { return count - 1 }
	case 2:
		return func(i, count int) int { return count - 1 - i%count }
	case 3:
		return func(_, count int) int { return g.IntN(count) }
	}
	return func(i, count int) int { return i % count }
}

// fragment fixes the choices in a text, and returns a function that writes its i'th repeat.
func (g *grower) fragment(text string) func(i int) {
	text = strings.ReplaceAll(text, "?", g.pick(conditions))
	a, b, label := g.chooser(), g.chooser(), g.chooser()
	return func(i int) {
		list := "!"
		if strings.Contains(text, "...") && g.labels > 0 {
			g.labels -= g.depth
			list = repeat(g.depth, "#")
		}
		filled := strings.ReplaceAll(text, "...", list)
		filled = strings.ReplaceAll(filled, "$a", "$v"+strconv.Itoa(a(i, g.n)))
		filled = strings.ReplaceAll(filled, "$b", "$v"+strconv.Itoa(b(i+1, g.n)))
		filled = strings.ReplaceAll(filled, "!", strconv.Itoa(label(i, g.depth)))
		fmt.Fprintln(&g.body, strings.ReplaceAll(filled, "#", strconv.Itoa(i)))
	}
}

// motif writes a few statements n times. Each time first opens a block if nesting is 1, or closes one if it is -1.
func (g *grower) motif(nesting int) {
	edge := g.fragment([]string{"end", "", g.pick(openers)}[nesting+1])
	var parts []func(int)
	for range g.IntN(4) {
		parts = append(parts, g.fragment(g.pick(statements)))
	}
	for i := range g.n {
		edge(i)
		g.depth += nesting
		for _, part := range parts {
			part(i)
		}
	}
}

func grow(seed uint64, n int) string {
	g := grower{Rand: rand.New(rand.NewPCG(seed, 0)), n: n, depth: 1, labels: 4 * n}
	for range 2 + g.IntN(3) {
		if nesting := g.IntN(3) - 1; nesting >= 0 || g.depth > n {
			g.motif(nesting)
		} else {
			g.motif(1)
		}
	}
	for g.depth > 1 {
		g.motif(-1)
	}
	values := repeat(fewValues, "i32")
	return `(import "m" "g" (func $imported)) (import "m" "few" (func $few (param ` + values + `) (result ` + values + `)))
		(tag $t) (global $g (mut i32) (i32.const 0))
		(func $small (param i32) (result i32) (if (result i32) (local.get 0) (then (i32.const 1)) (else (global.get $g))))
		(func $throws (param i32) (if (local.get 0) (then (throw $t))))` + withLocals(n, "loop "+g.body.String()+" end")
}

func TestRandomShapesAreLinear(t *testing.T) {
	ways, start := ways(t), time.Now()
	for seed := *firstSeed; seed < *firstSeed+quickSeeds || time.Since(start) < *fuzzFor; seed++ {
		m, way := mustModule(t, grow(seed, *repeatsArg)), ways[seed%uint64(len(ways))]
		took, err := m.compile(way.options, linearCap(m))
		t.Logf("seed %d, %s, %d bytes: %+v", seed, way.name, len(m.bytes), took)
		if err != nil {
			t.Errorf("seed %d, %s: %v", seed, way.name, err)
		}
	}
}
