package wasip1

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"strconv"
	"syscall"
)

// Errno is the result of a WASI function: zero, or an error number.
type Errno uint16

func (e Errno) Error() string { return "WASI errno " + strconv.Itoa(int(e)) }

const (
	errAcces       Errno = 2
	errAgain       Errno = 6
	errBadF        Errno = 8
	errBusy        Errno = 10
	errConnAborted Errno = 13
	errConnReset   Errno = 15
	errDQuot       Errno = 19
	errExist       Errno = 20
	errFault       Errno = 21
	errFBig        Errno = 22
	errIlSeq       Errno = 25
	errIntr        Errno = 27
	errInval       Errno = 28
	errIO          Errno = 29
	errIsDir       Errno = 31
	errLoop        Errno = 32
	errMFile       Errno = 33
	errMLink       Errno = 34
	errNameTooLong Errno = 37
	errNFile       Errno = 41
	errNoDev       Errno = 43
	errNoEnt       Errno = 44
	errNoMem       Errno = 48
	errNoSpc       Errno = 51
	errNoSys       Errno = 52
	errNotConn     Errno = 53
	errNotDir      Errno = 54
	errNotEmpty    Errno = 55
	errNotSock     Errno = 57
	errNotSup      Errno = 58
	errNXIO        Errno = 60
	errOverflow    Errno = 61
	errPerm        Errno = 63
	errPipe        Errno = 64
	errROFS        Errno = 69
	errSPipe       Errno = 70
	errStale       Errno = 72
	errTimedOut    Errno = 73
	errTxtBsy      Errno = 74
	errXDev        Errno = 75
	errNotCapable  Errno = 76
)

var systemErrnos = map[syscall.Errno]Errno{
	syscall.EACCES:       errAcces,
	syscall.EAGAIN:       errAgain,
	syscall.EBADF:        errBadF,
	syscall.EBUSY:        errBusy,
	syscall.ECONNABORTED: errConnAborted,
	syscall.ECONNRESET:   errConnReset,
	syscall.EDQUOT:       errDQuot,
	syscall.EEXIST:       errExist,
	syscall.EFAULT:       errFault,
	syscall.EFBIG:        errFBig,
	syscall.EILSEQ:       errIlSeq,
	syscall.EINTR:        errIntr,
	syscall.EINVAL:       errInval,
	syscall.EIO:          errIO,
	syscall.EISDIR:       errIsDir,
	syscall.ELOOP:        errLoop,
	syscall.EMFILE:       errMFile,
	syscall.EMLINK:       errMLink,
	syscall.ENAMETOOLONG: errNameTooLong,
	syscall.ENFILE:       errNFile,
	syscall.ENODEV:       errNoDev,
	syscall.ENOENT:       errNoEnt,
	syscall.ENOMEM:       errNoMem,
	syscall.ENOSPC:       errNoSpc,
	syscall.ENOSYS:       errNoSys,
	syscall.ENOTCONN:     errNotConn,
	syscall.ENOTDIR:      errNotDir,
	syscall.ENOTEMPTY:    errNotEmpty,
	syscall.ENOTSOCK:     errNotSock,
	syscall.ENOTSUP:      errNotSup,
	syscall.ENXIO:        errNXIO,
	syscall.EOVERFLOW:    errOverflow,
	syscall.EPERM:        errPerm,
	syscall.EPIPE:        errPipe,
	syscall.EROFS:        errROFS,
	syscall.ESPIPE:       errSPipe,
	syscall.ESTALE:       errStale,
	syscall.ETIMEDOUT:    errTimedOut,
	syscall.EXDEV:        errXDev,
}

// portableErrnos covers the errors that carry no number of the table above.
var portableErrnos = []struct {
	err   error
	errno Errno
}{
	{fs.ErrNotExist, errNoEnt},
	{fs.ErrExist, errExist},
	{fs.ErrPermission, errAcces},
	{fs.ErrInvalid, errInval},
	{fs.ErrClosed, errBadF},
	{net.ErrClosed, errBadF},
	{io.ErrClosedPipe, errPipe},
	{errors.ErrUnsupported, errNotSup},
}

func errnoOf(err error) Errno {
	if errno, ok := err.(Errno); ok {
		return errno
	}
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		if errno, ok := systemErrnos[number]; ok {
			return errno
		}
	}
	for _, p := range portableErrnos {
		if errors.Is(err, p.err) {
			return p.errno
		}
	}
	return errIO
}
