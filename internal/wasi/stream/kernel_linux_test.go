package stream

import (
	"context"
	"fmt"
	"os"
	"runtime/pprof"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// eachKind gives test two ends in blocking mode.
func eachKind(t *testing.T, test func(t *testing.T, r, w *os.File)) {
	for name, open := range map[string]func() [2]int{
		"pipe":   func() (ends [2]int) { must(0, unix.Pipe(ends[:])); return ends },
		"socket": func() [2]int { return must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)) },
		"named pipe": func() [2]int {
			path := t.TempDir() + "/pipe"
			must(0, unix.Mkfifo(path, 0o600))
			r := must(unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK, 0))
			must(0, unix.SetNonblock(r, false))
			return [2]int{r, must(unix.Open(path, unix.O_WRONLY, 0))}
		},
	} {
		ends := open()
		r, w := os.NewFile(uintptr(ends[0]), name), os.NewFile(uintptr(ends[1]), name)
		t.Run(name, func(t *testing.T) { test(t, r, w) })
		r.Close()
		w.Close()
	}
}

func TestKernelInputIsLeftToItsOwner(t *testing.T) {
	eachKind(t, func(t *testing.T, r, w *os.File) { expectOwnerReads(t, r, w) })
}

func TestPollTellsAmountAndEnd(t *testing.T) {
	eachKind(t, func(t *testing.T, r, w *os.File) {
		w.WriteString("abc")
		if got := NewReader(r).Poll(); got != (Status{Ready: true, Available: 3}) {
			t.Errorf("with input: %+v", got)
		}
		w.Close()
		if got := NewReader(r).Poll(); got != (Status{Ready: true, Available: 3, HungUp: true}) {
			t.Errorf("with no writer: %+v", got)
		}
	})
}

func expectFills(t *testing.T, f *os.File) {
	w, much := NewWriter(f), make([]byte, 8<<20)
	if n, err := w.Write(t.Context(), much, false); n == 0 || err != ErrWouldBlock {
		t.Errorf("a write that may not wait gives %d, %v", n, err)
	}
	if _, err := w.Write(briefly(t), much, true); err != context.DeadlineExceeded {
		t.Errorf("a write that is cancelled gives %v", err)
	}
	if isNonblocking(int(f.Fd())) {
		t.Error("the descriptor's mode has changed")
	}
}

func TestStalledOutput(t *testing.T) {
	eachKind(t, func(t *testing.T, _, w *os.File) {
		if expectFills(t, w); NewWriter(w).Poll().Ready {
			t.Error("it is ready though full")
		}
	})
}

func TestStalledTerminal(t *testing.T) {
	master, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer unix.Close(master)
	must(0, unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0))
	path := fmt.Sprint("/dev/pts/", must(unix.IoctlGetUint32(master, unix.TIOCGPTN)))
	terminal := os.NewFile(uintptr(must(unix.Open(path, unix.O_RDWR|unix.O_NOCTTY, 0))), path)
	defer terminal.Close()
	expectFills(t, terminal)
}

func TestWaitingTakesNoThread(t *testing.T) {
	const readers = 200
	eachKind(t, func(t *testing.T, r, w *os.File) {
		before := pprof.Lookup("threadcreate").Count()
		var group sync.WaitGroup
		for range readers {
			group.Go(func() {
				if n, err := NewReader(r).Read(context.Background(), make([]byte, 1), true); n != 1 {
					t.Error(err)
				}
			})
		}
		time.Sleep(100 * time.Millisecond)
		made := pprof.Lookup("threadcreate").Count() - before
		w.Write(make([]byte, readers))
		if group.Wait(); made >= readers*3/4 {
			t.Errorf("%d readers took %d threads", readers, made)
		}
	})
}
