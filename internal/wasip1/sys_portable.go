//go:build !linux && !darwin

package wasip1

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

const openNonblocking = 0

func rename(from, to *place) error { return between(from, to, (*os.Root).Rename) }
func link(from, to *place) error   { return between(from, to, (*os.Root).Link) }

// between runs an operation on two entries, through a root that holds both.
func between(from, to *place, op func(*os.Root, string, string) error) error {
	if from.base.mount != to.base.mount {
		return errXDev
	}
	return op(from.base.mount.root, from.path(), to.path())
}

func syncDirectory(*os.Root) error   { return nil }
func setAppend(*os.File, bool) error { return errors.ErrUnsupported }
func ready(*os.File, bool) bool      { return false }
func isTerminal(*os.File) bool       { return true }

func setEntryTimes(dir *os.Root, name string, accessed, modified time.Time) error {
	if info, err := dir.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return errNotSup
	}
	return dir.Chtimes(name, accessed, modified)
}
