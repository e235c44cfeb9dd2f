//go:build linux && (amd64 || arm64)

package native_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/host/internal/native"
)

func TestCancellingWithoutThreadIDs(t *testing.T) {
	if err := host.CheckNative(); err != nil {
		t.Skip(err)
	}
	if !native.FindsThreadIDs() {
		t.Error("this release of Go keeps a thread's ID elsewhere, so each cancellation signals every thread")
	}
	native.HideThreadIDs.Store(true)
	defer native.HideThreadIDs.Store(false)

	s := host.NewStore()
	defer s.Close()
	inst := must(s.Instantiate(t.Context(), must(host.Compile(t.Context(), []byte(`(func (export "spin") (loop br 0))`))), nil))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := inst.Call(ctx, "spin"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
