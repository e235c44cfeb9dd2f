package wasm

import "testing"

// Starve makes a budget, "locals" or "dispatch", zero for the rest of a test.
func Starve(t *testing.T, budget string) {
	limit := map[string]*int{"locals": &workPerPosition, "dispatch": &selectionsPerEdge}[budget]
	usual := *limit
	*limit = 0
	t.Cleanup(func() { *limit = usual })
}
