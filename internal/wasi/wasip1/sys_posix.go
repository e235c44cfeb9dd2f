//go:build linux || darwin

package wasip1

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func init() { systemErrnos[unix.ETXTBSY] = errTxtBsy }

// control runs op on the number of f, until no signal interrupts it. Unlike Fd, it leaves f's mode alone.
func control(f *os.File, op func(fd int) error) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) {
		for err = op(int(fd)); err == unix.EINTR; {
			err = op(int(fd))
		}
	})
	if closed != nil {
		return errBadF
	}
	return err
}

func (f hostFile) statusFlags() (flags int, err error) {
	err = control(f.File, func(fd int) (err error) {
		flags, err = unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		return err
	})
	return flags, err
}

func (f hostFile) appends() bool {
	flags, err := f.statusFlags()
	return err == nil && flags&unix.O_APPEND != 0
}

func (f hostFile) setAppend(on bool) error {
	flags, err := f.statusFlags()
	if err != nil {
		return err
	}
	if flags &^= unix.O_APPEND; on {
		flags |= unix.O_APPEND
	}
	return control(f.File, func(fd int) error {
		_, err := unix.FcntlInt(uintptr(fd), unix.F_SETFL, flags)
		return err
	})
}

func (f hostFile) isTerminal() bool {
	return control(f.File, func(fd int) error {
		_, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
		return err
	}) == nil
}

func (f hostFile) stat() (filestat, error) {
	var st unix.Stat_t
	err := control(f.File, func(fd int) error { return unix.Fstat(fd, &st) })
	return convertStat(&st), err
}

// kinds lacks the pipe, for which WASI has no name.
var kinds = map[uint32]fileKind{
	unix.S_IFREG: kindRegular, unix.S_IFDIR: kindDirectory, unix.S_IFLNK: kindSymlink,
	unix.S_IFSOCK: kindSocketStream, unix.S_IFBLK: kindBlockDevice, unix.S_IFCHR: kindCharacterDevice,
}

func convertStat(st *unix.Stat_t) filestat {
	return filestat{
		device: uint64(st.Dev), inode: st.Ino, links: uint64(st.Nlink), size: uint64(st.Size),
		kind:     kinds[uint32(st.Mode)&unix.S_IFMT],
		accessed: time.Unix(st.Atim.Unix()), modified: time.Unix(st.Mtim.Unix()), changed: time.Unix(st.Ctim.Unix()),
	}
}

// withTimespecs has set store two times. Only a file's owner may choose them,
// but anyone who may write it can ask for the present, which is done with none.
func withTimespecs(accessed, modified time.Time, set func([]unix.Timespec) error) (err error) {
	specs := make([]unix.Timespec, 2)
	for i, t := range [...]time.Time{accessed, modified} {
		if t.IsZero() {
			specs[i].Nsec = omitTime
		} else if specs[i], err = unix.TimeToTimespec(t); err != nil {
			return errOverflow
		}
	}
	err = set(specs)
	if err == unix.EPERM && accessed.Equal(modified) && time.Since(modified).Abs() < time.Second {
		return set(nil)
	}
	return err
}
