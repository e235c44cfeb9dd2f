package wasip1

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const omitTime = unix.UTIME_OMIT

func otherTimes(sys *syscall.Stat_t) (accessed, changed syscall.Timespec) { return sys.Atim, sys.Ctim }

func setFileTimes(f *os.File, accessed, modified time.Time) error {
	specs, err := timespecs(accessed, modified)
	if err != nil {
		return err
	}
	return control(f, func(fd int) error {
		// With a null path, utimensat is futimens.
		if _, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(fd), 0, uintptr(unsafe.Pointer(&specs)), 0, 0, 0); errno != 0 {
			return errno
		}
		return nil
	})
}
