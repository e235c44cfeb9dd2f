package script

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// octaveFunctions has the names of Octave's own functions, sorted. testdata/octave/record.sh writes it.
//
//go:embed octave_functions.txt
var octaveFunctions string

var octaveNames = sync.OnceValue(func() []string { return strings.Fields(octaveFunctions) })

// IsOctaveFunction reports whether Octave comes with a function of this name, supported or not.
func IsOctaveFunction(name string) bool {
	_, found := slices.BinarySearch(octaveNames(), name)
	return found
}
