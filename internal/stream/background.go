package stream

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"
)

// A job is a call in a goroutine of its own, and once it has finished, its result.
type job[T any] struct {
	finished context.Context
	value    T
	err      error
}

// moment is how long a call may take before it counts as one that blocks.
const moment = 10 * time.Millisecond

// start begins a call, and gives it a moment to finish.
func start[T any](call func() (T, error)) *job[T] {
	finished, finish := context.WithCancel(context.Background())
	j := &job[T]{finished: finished}
	go func() {
		defer finish()
		j.value, j.err = call()
	}()
	j.waitFor(moment)
	return j
}

func (j *job[T]) done() bool { return j.finished.Err() != nil }

func (j *job[T]) waitFor(d time.Duration) {
	select {
	case <-j.finished.Done():
	case <-time.After(d):
	}
}

// interrupt ends the call by a deadline that has passed, which it then removes.
func (j *job[T]) interrupt(setDeadline func(time.Time) error) {
	if !j.done() && setDeadline(time.Unix(1, 0)) == nil {
		j.waitFor(time.Second)
		setDeadline(time.Time{})
	}
}

// A shelf keeps the jobs that guests have left, for the next guest of the same stream.
// Nothing tells that there will be none, so the oldest make room.
type shelf[T any] struct {
	mu    sync.Mutex
	items []shelved[T]
}

type shelved[T any] struct {
	stream any
	job    *job[T]
}

const shelfSize = 256

// put reports false for a stream that could not be recognized again.
// It passes the job that makes room, if any, to discard.
func (s *shelf[T]) put(stream any, j *job[T], discard func(*job[T])) bool {
	if !reflect.ValueOf(stream).Comparable() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.items) == shelfSize {
		discard(s.items[0].job)
		s.items = slices.Delete(s.items, 0, 1)
	}
	s.items = append(s.items, shelved[T]{stream, j})
	return true
}

// take returns the oldest job of a stream, or nil.
func (s *shelf[T]) take(stream any) *job[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	// What is here is comparable throughout, so no comparison with it can panic.
	i := slices.IndexFunc(s.items, func(item shelved[T]) bool { return item.stream == stream })
	if i < 0 {
		return nil
	}
	j := s.items[i].job
	s.items = slices.Delete(s.items, i, i+1)
	return j
}
