package stream

import (
	"context"
	"net"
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

// leftAccepts are the calls of Accept that guests have left behind, for the next guest of the same listener.
// There is no such thing for reads: a reader that is used again may have been reset to another tenant's input.
var leftAccepts struct {
	sync.Mutex
	list []*leftAccept
}

type leftAccept struct {
	listener net.Listener
	job      *job[net.Conn]
}

// unclaimedFor is how long a connection waits for the next guest.
const unclaimedFor = time.Minute

// leaveAccept keeps j until it fails, or its connection has gone unclaimed.
func leaveAccept(l net.Listener, j *job[net.Conn]) {
	if !reflect.ValueOf(l).Comparable() { // it could not be recognized again
		hangUp(j)
		return
	}
	left := &leftAccept{l, j}
	leftAccepts.Lock()
	defer leftAccepts.Unlock()
	leftAccepts.list = append(leftAccepts.list, left)
	discard := func() {
		if takeAccept(func(other *leftAccept) bool { return other == left }) != nil {
			hangUp(j)
		}
	}
	context.AfterFunc(j.finished, func() {
		if j.err != nil {
			discard()
		} else {
			time.AfterFunc(unclaimedFor, discard)
		}
	})
}

// takeAccept removes the oldest call that matches and returns it, or returns nil.
func takeAccept(matches func(*leftAccept) bool) *job[net.Conn] {
	leftAccepts.Lock()
	defer leftAccepts.Unlock()
	i := slices.IndexFunc(leftAccepts.list, matches)
	if i < 0 {
		return nil
	}
	j := leftAccepts.list[i].job
	leftAccepts.list = slices.Delete(leftAccepts.list, i, i+1)
	return j
}
