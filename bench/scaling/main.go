// Scaling shows how the time and memory of compiling grow when a module grows
// tenfold in one dimension. Each is compiled on one worker with the collector
// off, so the memory is all that the compiler allocates.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/text"
	"github.com/sinter/sinter/targets"
)

const growth = 10

func main() {
	only := flag.String("shapes", "", "run only the shapes whose names contain this")
	rounds := flag.Int("rounds", 5, "take the best of this many runs")
	targetName := flag.String("target", runtime.GOARCH, "the CPU to compile for")
	flag.Parse()
	target, err := targets.Lookup(*targetName)
	if err != nil {
		log.Fatal(err)
	}
	debug.SetGCPercent(-1)
	fmt.Println("| Dimension | Size | Time | Memory | Time at 10x | Memory at 10x |\n|---|--:|--:|--:|--:|--:|")
	for _, s := range shapes {
		if !strings.Contains(s.name, *only) {
			continue
		}
		small, large := newSample(s.text(s.size)), newSample(s.text(growth*s.size))
		for range *rounds {
			small.measure(target)
			large.measure(target)
		}
		fmt.Printf("| %s | %d | %.0f ms | %.0f MB | %.1fx | %.1fx |\n", s.name, s.size,
			1000*small.seconds, small.bytes/1e6, large.seconds/small.seconds, large.bytes/small.bytes)
	}
}

// sample is a module, and the least that compiling it has taken.
type sample struct {
	binary         []byte
	seconds, bytes float64
}

func newSample(source string) *sample {
	module, err := text.Assemble([]byte(source), wasm.Features2)
	if err != nil {
		log.Fatal(err)
	}
	return &sample{binary: module.Bytes}
}

func (s *sample) measure(target targets.Target) {
	var before, after runtime.MemStats
	debug.FreeOSMemory() // so that both sizes pay for fresh pages
	runtime.ReadMemStats(&before)
	start := time.Now()
	if _, err := core.Compile(context.Background(), "scaling.wasm", s.binary, core.Options{Target: target, Jobs: 1}); err != nil {
		log.Fatal(err)
	}
	if seconds := time.Since(start).Seconds(); s.seconds == 0 || seconds < s.seconds {
		s.seconds = seconds
	}
	runtime.ReadMemStats(&after)
	s.bytes = float64(after.TotalAlloc - before.TotalAlloc)
}
