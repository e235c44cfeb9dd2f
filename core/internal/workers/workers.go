// Package workers spreads independent tasks over goroutines.
package workers

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Run does tasks 0 to n-1, starting them in that order, on at most jobs
// goroutines, or one per CPU if jobs is 0. Each goroutine calls newWorker once,
// to get a function with its own scratch space.
//
// No task starts after one has failed or ctx is done. The result is the error
// of the lowest task that failed, which does not depend on the timing.
func Run(ctx context.Context, jobs, n int, newWorker func() func(task int) error) error {
	if jobs == 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	var (
		next   atomic.Int64
		mu     sync.Mutex
		failed = n
		cause  error
	)
	work := func() {
		do := newWorker()
		for task := int(next.Add(1) - 1); task < n; task = int(next.Add(1) - 1) {
			err := ctx.Err()
			if err == nil {
				err = do(task)
			}
			if err != nil {
				next.Store(int64(n))
				mu.Lock()
				defer mu.Unlock()
				if task < failed {
					failed, cause = task, err
				}
				return
			}
		}
	}
	var others sync.WaitGroup
	for range min(jobs, n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return cause
}
