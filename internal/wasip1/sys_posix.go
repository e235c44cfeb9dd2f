//go:build linux || darwin

package wasip1

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const openNonblocking = unix.O_NONBLOCK

// control runs op on the number of f. Unlike Fd, it leaves f's mode alone.
func control(f *os.File, op func(fd int) error) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	if failed := raw.Control(func(fd uintptr) { err = op(int(fd)) }); failed != nil {
		return failed
	}
	return err
}

func controlDirectory(root *os.Root, op func(fd int) error) error {
	f, err := root.Open(".")
	if err != nil {
		return err
	}
	defer f.Close()
	return control(f, op)
}

// between runs an operation on two entries, which os.Root offers only within one root.
func between(from, to *place, op func(fromDir int, fromName string, toDir int, toName string) error) error {
	return controlDirectory(from.dir, func(fromDir int) error {
		return controlDirectory(to.dir, func(toDir int) error { return op(fromDir, from.name, toDir, to.name) })
	})
}

func rename(from, to *place) error { return between(from, to, unix.Renameat) }

func link(from, to *place) error {
	return between(from, to, func(fromDir int, fromName string, toDir int, toName string) error {
		return unix.Linkat(fromDir, fromName, toDir, toName, 0)
	})
}

func syncDirectory(root *os.Root) error { return controlDirectory(root, unix.Fsync) }

func setAppend(f *os.File, on bool) error {
	return control(f, func(fd int) error {
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		if err != nil {
			return err
		}
		if flags &^= unix.O_APPEND; on {
			flags |= unix.O_APPEND
		}
		_, err = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flags)
		return err
	})
}

// ready reports that f is known not to block on a read, or on a small write.
func ready(f *os.File, write bool) bool {
	p := [1]unix.PollFd{{Events: unix.POLLIN}}
	if write {
		p[0].Events = unix.POLLOUT
	}
	err := control(f, func(fd int) error {
		p[0].Fd = int32(fd)
		_, err := unix.Poll(p[:], 0)
		return err
	})
	return err == nil && p[0].Revents&p[0].Events != 0
}

func isTerminal(f *os.File) bool {
	return control(f, func(fd int) error {
		_, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
		return err
	}) == nil
}

func statFile(f *os.File) (filestat, error) { return fullStat(f.Stat()) }

func statEntry(dir *os.Root, name string) (filestat, error) { return fullStat(dir.Lstat(name)) }

func fullStat(info fs.FileInfo, err error) (filestat, error) {
	if err != nil {
		return filestat{}, err
	}
	st, sys := portableStat(info), info.Sys().(*syscall.Stat_t)
	st.device, st.inode, st.links = uint64(sys.Dev), sys.Ino, uint64(sys.Nlink)
	accessed, changed := otherTimes(sys)
	st.accessed, st.changed = time.Unix(accessed.Unix()), time.Unix(changed.Unix())
	return st, nil
}

func timespecs(accessed, modified time.Time) (specs [2]unix.Timespec, err error) {
	for i, t := range [...]time.Time{accessed, modified} {
		if t.IsZero() {
			specs[i].Nsec = omitTime
		} else if specs[i], err = unix.TimeToTimespec(t); err != nil {
			return specs, errOverflow
		}
	}
	return specs, nil
}

func setEntryTimes(dir *os.Root, name string, accessed, modified time.Time) error {
	specs, err := timespecs(accessed, modified)
	if err != nil {
		return err
	}
	return controlDirectory(dir, func(fd int) error { return unix.UtimesNanoAt(fd, name, specs[:], unix.AT_SYMLINK_NOFOLLOW) })
}
