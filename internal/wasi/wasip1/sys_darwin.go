package wasip1

import (
	"cmp"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sinter/sinter/internal/wasi/stream"
)

const (
	omitTime   = -2 // UTIME_OMIT
	searchOnly = unix.O_RDONLY
)

func (f hostFile) setTimes(accessed, modified time.Time) error {
	old, err := f.stat()
	if err != nil {
		return err
	}
	times := []unix.Timeval{
		unix.NsecToTimeval(cmp.Or(accessed, old.accessed).UnixNano()),
		unix.NsecToTimeval(cmp.Or(modified, old.modified).UnixNano()),
	}
	return control(f.File, func(fd int) error { return unix.Futimes(fd, times) })
}

func (hostFile) allocate(int64, int64) error { return errors.ErrUnsupported }

// hasHadWriter notices the writer of a named pipe only once it has written, or gone.
func hasHadWriter(pipe *os.File) bool { return stream.NewReader(pipe).Poll().Ready }
