//go:build linux || darwin

package wasip1

import (
	"os"
	"syscall"
	"testing"
)

func TestNamedPipe(t *testing.T) {
	dir := t.TempDir()
	check(t, syscall.Mkfifo(dir+"/pipe", 0o666))
	g := newGuest(t, Config{Dirs: []Dir{{Host: dir}}})
	g.expectCancelled("path_open", 3, 0, "pipe", 0, canRead, 0, 0, result)

	w, err := os.OpenFile(dir+"/pipe", os.O_RDWR, 0)
	check(t, err)
	defer w.Close()
	fd := g.open(0, 3, "pipe", 0, canRead)
	g.call(errSPipe, "fd_seek", fd, 1, 0, result)
	g.expectCancelled("fd_read", fd, g.buffer("????"), result)
	w.WriteString("data")
	g.expectRead(fd, "data")
}

func TestNullDeviceIsNoTerminal(t *testing.T) {
	null, err := os.Open(os.DevNull)
	check(t, err)
	defer null.Close()
	g := newGuest(t, Config{Stdin: null})
	g.call(0, "fd_fdstat_get", 0, result)
	if rights(le.Uint64(g.memory[8:]))&canSeek == 0 {
		t.Error("the null device cannot seek, so a C library would take it for a terminal")
	}
}
