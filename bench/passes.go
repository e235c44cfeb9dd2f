package main

// What one pass is worth is often less than the noise between two runs. So the
// compiler runs with everything and without each pass at the same time, all on
// one core, where the variants take turns every few milliseconds and share
// whatever disturbs it. Their CPU times are then compared.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/sinter/sinter/core"
)

// comparePasses prints what leaving out each of o.passes costs, and how often each fires.
func comparePasses(w io.Writer, o options, programs []program, sinter []string) error {
	pinned := slices.Concat([]string{"taskset", "--cpu-list", "0"}, sinter, []string{"run"})
	columns := []column{{name: "all passes", command: pinned}}
	for _, pass := range o.passes {
		columns = append(columns, column{name: "without " + pass, command: slices.Concat(pinned, []string{"--disable", pass})})
	}
	benches := make([]*bench, len(columns))
	for j := range benches {
		var err error
		if benches[j], err = newBench(o); err != nil {
			return err
		}
		defer os.RemoveAll(benches[j].scratch)
		benches[j].compileMemory = true // which runs the idle twin
	}
	results := newResults(programs, columns)
	for i, p := range programs {
		fmt.Fprintln(os.Stderr, "passes:", p.Name)
		for range o.rounds {
			if err := measureTogether(benches, p, columns, results.cells[i]); err != nil {
				return fmt.Errorf("%s: %w", p.Name, err)
			}
		}
	}
	for _, m := range []metric{
		{"Passes: CPU time of running (s)", "%.3f", mean(func(s sample) float64 { return s.whole.cpu - s.idle.cpu })},
		{"Passes: CPU time of compiling (s)", "%.3f", mean(func(s sample) float64 { return s.idle.cpu })},
	} {
		fmt.Fprintf(w, "\n### %s\n\n", m.title)
		printMarkdown(w, results.table(m, 0))
	}
	return printFirings(w, o.passes, programs)
}

func measureTogether(benches []*bench, p program, columns []column, cells []cell) error {
	var running sync.WaitGroup
	failures := make([]error, len(columns))
	for j, b := range benches {
		running.Go(func() {
			var s sample
			s, failures[j] = b.measure(p, columns[j])
			cells[j].samples = append(cells[j].samples, s)
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

// mean suits samples that were taken together, which the best of each would tear apart.
func mean(field func(sample) float64) func([]sample) float64 {
	return func(samples []sample) (sum float64) {
		for _, s := range samples {
			sum += field(s)
		}
		return sum / float64(len(samples))
	}
}

// printFirings counts the remarks in which a pass says that it changed something.
func printFirings(w io.Writer, passes []string, programs []program) error {
	rows := [][]string{append([]string{"Program"}, passes...)}
	for _, p := range programs {
		module, err := os.ReadFile(filepath.Join(p.corpus, p.Wasm))
		if err != nil {
			return err
		}
		fired := map[string]int{}
		count := func(r core.Remark) {
			if r.Applied {
				fired[r.Pass]++
			}
		}
		if _, err := core.Compile(context.Background(), p.Wasm, module, core.Options{OnRemark: count}); err != nil {
			return err
		}
		row := []string{p.Name}
		for _, pass := range passes {
			row = append(row, strconv.Itoa(fired[pass]))
		}
		rows = append(rows, row)
	}
	fmt.Fprint(w, "\n### Passes: changes remarked on\n\n")
	printMarkdown(w, rows)
	return nil
}
