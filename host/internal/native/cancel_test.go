//go:build linux && (amd64 || arm64)

package native_test

import (
	"context"
	"encoding/binary"
	"errors"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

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

func TestOtherRecordsOfGoroutinesAreNotTrusted(t *testing.T) {
	page := must(unix.Mmap(-1, 0, 4096, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON))
	defer unix.Munmap(page)
	record := uintptr(unsafe.Pointer(&page[0]))
	for _, word := range []uint64{0, 1 << 40, uint64(record + 2048)} {
		for at := 0; at < 2048; at += 8 {
			binary.LittleEndian.PutUint64(page[at:], word)
		}
		if got := native.FindThreadID(record); got != -1 {
			t.Errorf("a record full of %#x has an ID in word %d", word, got)
		}
	}
}
