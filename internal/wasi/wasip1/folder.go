package wasip1

import (
	"context"
	"io"
	"os"
	"time"
)

// A folder is an open directory. Each name is that of one entry, or "." for the
// folder itself, and no method follows a link.
type folder interface {
	io.Closer
	// enter opens a folder to look up names in, which takes no permission to list it.
	enter(name string) (folder, error)
	// openFolder opens one that is also to be listed.
	openFolder(name string) (folder, error)
	// open takes the flags of package os. It waits for the other end of a named pipe, if it may.
	open(ctx context.Context, name string, flags int, wait bool) (file, error)

	stat(name string) (filestat, error)
	// list returns the entries but for "." and "..", in any order.
	list() ([]entry, error)
	sync() error
	// setTimes leaves alone a time that is zero.
	setTimes(name string, accessed, modified time.Time) error

	mkdir(name string) error
	remove(name string, isFolder bool) error
	symlink(target, name string) error
	readlink(name string) (string, error)
	rename(name string, to folder, toName string) error
	link(name string, to folder, toName string) error
}

// An entry is what a folder's listing tells of a name. Only the name is sure to be known.
type entry struct {
	name  string
	inode uint64
	kind  fileKind
}

// A file is anything else that can be opened.
type file interface {
	io.ReadWriteSeeker
	io.ReaderAt
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
	stat() (filestat, error)
	setTimes(accessed, modified time.Time) error
	// allocate sets room aside, or returns errors.ErrUnsupported.
	allocate(offset, length int64) error
}

// A hostFile is a file of the operating system.
type hostFile struct{ *os.File }

// The permissions of what a guest makes, before the umask.
const filePermissions, folderPermissions = 0o666, 0o777
