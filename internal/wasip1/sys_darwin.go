package wasip1

import (
	"cmp"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const omitTime = -2 // UTIME_OMIT

func otherTimes(sys *syscall.Stat_t) (accessed, changed syscall.Timespec) {
	return sys.Atimespec, sys.Ctimespec
}

func setFileTimes(f *os.File, accessed, modified time.Time) error {
	old, err := statFile(f)
	if err != nil {
		return err
	}
	times := []unix.Timeval{
		unix.NsecToTimeval(cmp.Or(accessed, old.accessed).UnixNano()),
		unix.NsecToTimeval(cmp.Or(modified, old.modified).UnixNano()),
	}
	return control(f, func(fd int) error { return unix.Futimes(fd, times) })
}
