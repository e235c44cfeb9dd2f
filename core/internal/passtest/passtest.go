// Package passtest tests the passes that move or remove effects: on files, and
// on seeded random functions that it runs before and after in the interpreter.
package passtest

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sinter/sinter/core/internal/interp"
	"github.com/sinter/sinter/core/internal/pass"
	"github.com/sinter/sinter/internal/filetest"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

var (
	firstSeed = flag.Uint64("first-seed", 0, "seed of the first random function")
	seeds     = flag.Uint64("seeds", 300, "number of random functions for each test")
)

// NewEnv returns what a pass would get for a CPU with 14 registers of each kind.
func NewEnv() *pass.Env { return &pass.Env{IntRegs: 14, VectorRegs: 14} }

// Files runs p on testdata/*.sir. The option "force" sets Env.Force, and
// "crowded" leaves the target with few registers.
func Files(t *testing.T, p pass.Pass) {
	filetest.Run(t, "testdata/*.sir", filetest.Config{
		Execute: interp.Execute,
		Func: func(f *ssa.Func, c *filetest.Context) {
			env := NewEnv()
			if env.Force, env.OnRemark = c.Has("force"), c.Remark; c.Has("crowded") {
				env.IntRegs = 4
			}
			p.Run(f, env)
		},
	})
}

// Random checks that transform keeps the results, the trap and the final state
// of random functions. Some remark must contain each of the expected texts, so
// that the functions are known to reach those transformations.
func Random(t *testing.T, transform func(*ssa.Func, *pass.Env) error, expected ...string) {
	env, seen := NewEnv(), make([]int, len(expected))
	var remarks []string
	env.OnRemark = func(_ ssa.Pos, applied bool, text string) {
		if applied {
			remarks = append(remarks, text)
		}
	}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		before, after := Generate(seed), Generate(seed)
		remarks = remarks[:0]
		f := after.Funcs[0].Body
		err := transform(f, env)
		if err == nil {
			err = ssa.Verify(f)
		}
		if err == nil {
			err = compare(before, after, seed)
		}
		if err != nil {
			t.Fatalf("seed %d: %v\n%s\n%s\n%s", seed, err, strings.Join(remarks, "\n"), sir.PrintFunc(before.Funcs[0].Body), sir.Explain(f, err))
		}
		for i, text := range expected {
			if slices.ContainsFunc(remarks, func(r string) bool { return strings.Contains(r, text) }) {
				seen[i]++
			}
		}
	}
	for i, text := range expected {
		if t.Logf("%q in %d functions", text, seen[i]); seen[i] == 0 {
			t.Errorf("no remark contains %q", text)
		}
	}
}

// arguments are small, or near the end of memory or a point where counters wrap.
var arguments = []uint32{
	0, 1, 4, 7, 8, 12, 16, 20, 23, 29, 31, 100, 1021, 1024,
	ssa.PageSize - 100, ssa.PageSize - 16, ssa.PageSize - 8, ssa.PageSize - 4,
	math.MaxInt32 - 9, math.MaxUint32 - 19, math.MaxUint32 - 3,
}

const (
	callsPerFunction = 6
	fuel             = 30_000
)

func compare(before, after *ssa.Module, seed uint64) error {
	r := rand.New(rand.NewPCG(seed, 1))
	for call := range callsPerFunction {
		args := make([]ssa.Bits, 4)
		for i := range args {
			choices := len(arguments)
			if call%2 == 0 {
				choices = slices.Index(arguments, 1024)
			}
			args[i][0] = uint64(arguments[r.IntN(choices)])
		}
		want, err := outcome(before, args, fuel)
		if errors.Is(err, interp.ErrFuel) {
			continue
		} else if err != nil {
			return fmt.Errorf("before the pass, with %v: %w", args, err)
		}
		got, err := outcome(after, args, 10*fuel)
		if err != nil {
			return fmt.Errorf("with %v: %w", args, err)
		} else if got != want {
			return fmt.Errorf("with %v it gives\n%sexpected\n%s", args, got, want)
		}
	}
	return nil
}

func outcome(m *ssa.Module, args []ssa.Bits, fuel int64) (string, error) {
	box, err := interp.Start(m)
	if err != nil {
		return "", err
	}
	box.SetFuel(fuel)
	results, trap, err := box.Call(0, args...)
	return fmt.Sprintln(results, trap) + box.State(), err
}
