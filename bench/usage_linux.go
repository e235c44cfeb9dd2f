package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An event is something that the kernel's performance counters can count.
type event struct {
	name   string
	kind   uint32
	config uint64
}

var hardwareEvents = []event{
	{"cycles", unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_CPU_CYCLES},
	{"instructions", unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_INSTRUCTIONS},
}

func probe(events []event) error {
	_, err := count(events, func() error { return nil })
	return err
}

// count counts user-mode events in the processes that run starts and waits for.
// The counters are opened, switched off, on this thread; a child inherits them,
// and they switch on when it calls exec.
func count(events []event, run func() error) ([]float64, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var fds []int
	for _, e := range events {
		attr := unix.PerfEventAttr{
			Type: e.kind, Config: e.config, Size: uint32(unsafe.Sizeof(unix.PerfEventAttr{})),
			Bits: unix.PerfBitDisabled | unix.PerfBitInherit | unix.PerfBitEnableOnExec | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
		}
		fd, err := unix.PerfEventOpen(&attr, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
		if err != nil {
			return nil, fmt.Errorf("perf_event_open for %s: %w", e.name, err)
		}
		defer unix.Close(fd)
		fds = append(fds, fd)
	}
	if err := run(); err != nil {
		return nil, err
	}
	var counts []float64
	for _, fd := range fds {
		var value [8]byte
		if _, err := unix.Read(fd, value[:]); err != nil {
			return nil, err
		}
		counts = append(counts, float64(binary.NativeEndian.Uint64(value[:])))
	}
	return counts, nil
}

// forgetPeak resets this process's peak memory, which a child would start from.
func forgetPeak() {
	debug.FreeOSMemory()
	os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func peakMegabytes(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}
