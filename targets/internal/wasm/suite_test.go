package wasm_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/testenv"
	"github.com/sinter/sinter/internal/wast"
	"github.com/sinter/sinter/targets/internal/wasm"
)

func TestSpecSuite(t *testing.T) { roundTrip(t, testenv.SpecFiles(t, "2.0")) }

func TestRegressionCases(t *testing.T) {
	files, _ := filepath.Glob("../../../testdata/cases/*.wast")
	roundTrip(t, files)
}

// roundTrip runs scripts with each module replaced by what the target makes of it.
func roundTrip(t *testing.T, files []string) {
	for name, options := range map[string]core.Options{"O0": {Level: core.O0}, "stress": {Stress: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options.Target, options.Features, options.Verify, options.Jobs = wasm.Target, core.Wasm2, true, 1
			var total wast.Tally
			for _, file := range files {
				shown := 0
				total.Add(wast.Run(t.Context(), file, must(os.ReadFile(file)), options, func(err error) {
					if shown++; shown <= 3 {
						t.Error(err)
					}
				}))
			}
			if t.Log(total); total.Passed == 0 || total.Failed > 0 || total.Skipped > 0 {
				t.Fail()
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
