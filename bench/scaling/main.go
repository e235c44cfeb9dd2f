// Scaling shows how the time and memory of compiling grow when a module grows
// tenfold in one dimension. Each is compiled on one worker with the collector
// off, so the memory is all that the compiler allocates.
//
// Its tests hold these shapes, and random ones, to a cap that is linear in their size.
package main

import (
	"flag"
	"fmt"
	"log"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/targets"
)

const growth = 10

// maxBytes stops a compilation before it takes the machine down.
const maxBytes = 3 << 30

func main() {
	only := flag.String("shapes", "", "run only the shapes whose names contain this")
	rounds := flag.Int("rounds", 5, "take the best of this many runs")
	targetName := flag.String("target", runtime.GOARCH, "the target to compile for")
	level := flag.Int("O", 2, "the level of optimization")
	verify := flag.Bool("verify", false, "check the work of each pass")
	shrink := flag.Int("shrink", 1, "divide the sizes by this")
	flag.Parse()
	target, err := targets.Lookup(*targetName)
	if err != nil {
		log.Fatal(err)
	}
	options := core.Options{Target: target, Level: core.O0 + core.Level(*level), Verify: *verify}
	debug.SetGCPercent(-1)
	fmt.Println("| Dimension | Size | Time | Memory | Time at 10x | Memory at 10x | Longest deaf at 10x |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, s := range slices.Concat(shapes, scriptShapes()) {
		if strings.Contains(s.name, *only) {
			s.size = max(1, s.size / *shrink)
			fmt.Printf("| %s | %d | %s |\n", s.name, s.size, s.compare(options, *rounds))
		}
	}
}

// compare returns the cells of the table that hold measurements.
func (s shape) compare(options core.Options, rounds int) string {
	small, err := best(s.text(s.size), options, rounds)
	if err != nil {
		return err.Error()
	}
	cells := fmt.Sprintf("%d ms | %.0f MB | ", small.time.Milliseconds(), float64(small.bytes)/1e6)
	large, err := best(s.text(growth*s.size), options, rounds)
	if err != nil {
		return cells + err.Error()
	}
	return cells + fmt.Sprintf("%.1fx | %.1fx | %d ms",
		large.time.Seconds()/small.time.Seconds(), float64(large.bytes)/float64(small.bytes), large.deaf.Milliseconds())
}

// best returns the cost of the quickest of several compilations.
func best(source string, options core.Options, rounds int) (least cost, err error) {
	m, err := newModule(source)
	for round := 0; round < rounds && err == nil; round++ {
		debug.FreeOSMemory() // so that both sizes pay for fresh pages
		var c cost
		if c, err = m.compile(options, cost{bytes: maxBytes}); round == 0 || c.time < least.time {
			least = c
		}
	}
	return least, err
}
