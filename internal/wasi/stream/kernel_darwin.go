package stream

import (
	"context"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	countInput  = 0x4004667f // FIONREAD
	atomicWrite = 512        // PIPE_BUF, which a pipe that polls as writable has room for
)

func accept(fd int) (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	accepted, _, err := unix.Accept(fd)
	if err == nil {
		unix.CloseOnExec(accepted)
	}
	return accepted, err
}

// transfer reads or writes without blocking, whatever the mode of fd.
func (e *kernelEnd) transfer(fd int, p []byte) (int, error) {
	if isNonblocking(fd) {
		return e.readOrWrite(fd, p)
	}
	return e.transferIfReady(fd, p)
}

func awaitKernel(ctx context.Context, ends []*kernelEnd) { pollRepeatedly(ctx, ends) }
