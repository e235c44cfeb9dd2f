package amd64_test

import (
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/testing/filetest"
	"github.com/sinter/sinter/targets/internal/amd64"
)

func TestSelection(t *testing.T) {
	filetest.Run(t, "testdata/*.sir", filetest.Config{Render: func(f *ssa.Func) string {
		module := (*core.Module)(compiled.NewModule(&compiled.Source{}, f.Module))
		program, err := module.Compile(t.Context(), core.Options{Target: amd64.Target, Level: core.O0, Listing: true, Verify: true})
		if err != nil {
			t.Fatal(err)
		}
		lines := []string{f.Name()}
		for _, l := range (*compiled.Program)(program).Native().Image.Func(f.Index).Listing {
			lines = append(lines, l.Text)
		}
		return strings.Join(lines, "\n") + "\n"
	}})
}
