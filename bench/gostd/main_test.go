package main

import (
	"slices"
	"testing"
)

func TestRegressions(t *testing.T) {
	want := parse(`--- PASS: TestSame (0.00s)
    --- PASS: TestSame/sub_(1) (0.01s)
--- SKIP: TestGained (0.00s)
--- PASS: TestSkipped (0.00s)
--- PASS: TestNeverReached (1.50s)
`, true)
	got := parse(`--- PASS: TestSame (0.10s)
    --- FAIL: TestSame/sub_(1) (0.00s)
--- PASS: TestGained (0.00s)
--- SKIP: TestSkipped (0.00s)
trap: unreachable
`, false)
	lost := []string{"TestNeverReached", "TestSame/sub_(1)", "TestSkipped", "the exit status"}
	if found := regressions(want, got); !slices.Equal(found, lost) {
		t.Errorf("got %q, want %q", found, lost)
	}
}
