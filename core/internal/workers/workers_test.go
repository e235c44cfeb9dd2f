package workers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestEachTaskRunsOnce(t *testing.T) {
	for jobs := range 5 {
		runs := make([]int, 100)
		err := Run(t.Context(), jobs, len(runs), func() func(int) error {
			return func(task int) error { runs[task]++; return nil }
		})
		if err != nil || slices.Min(runs) != 1 || slices.Max(runs) != 1 {
			t.Errorf("%d jobs: error %v, runs %v", jobs, err, runs)
		}
	}
}

func TestLowestFailureWins(t *testing.T) {
	later := make(chan bool)
	err := Run(t.Context(), 2, 2, func() func(int) error {
		return func(task int) error {
			if task == 0 {
				<-later
			} else {
				defer close(later)
			}
			return fmt.Errorf("task %d", task)
		}
	})
	if fmt.Sprint(err) != "task 0" {
		t.Errorf("got %v, want task 0", err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runs := 0
	err := Run(ctx, 1, 100, func() func(int) error {
		return func(int) error { runs++; cancel(); return nil }
	})
	if runs != 1 || !errors.Is(err, context.Canceled) {
		t.Errorf("%d tasks ran, with error %v", runs, err)
	}
}
