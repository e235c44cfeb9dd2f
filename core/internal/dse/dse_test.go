package dse

import (
	"testing"

	"github.com/sinter/sinter/core/internal/pass"
	"github.com/sinter/sinter/core/internal/passtest"
	"github.com/sinter/sinter/internal/ssa"
)

func TestFiles(t *testing.T) { passtest.Files(t, new(Pass)) }

func TestRandomFunctions(t *testing.T) {
	var p Pass
	passtest.Random(t, func(f *ssa.Func, env *pass.Env) error {
		p.Run(f, env)
		return nil
	}, "nothing observes", "already there", "traps in the same cases", "forwarded", "made a value", "into its offset")
}
