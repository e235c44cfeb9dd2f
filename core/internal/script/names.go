package script

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/sinter/sinter/internal/base/lazy"
)

// octaveFunctions has the names of Octave's own functions, sorted. testdata/octave/record.sh writes it.
//
//go:embed octave_functions.txt
var octaveFunctions string

var octaveNames lazy.Value[[]string]

// IsOctaveFunction reports whether Octave comes with a function of this name, supported or not.
func IsOctaveFunction(name string) bool {
	names := octaveNames.Get(func() []string { return strings.Fields(octaveFunctions) })
	_, found := slices.BinarySearch(names, name)
	return found
}
