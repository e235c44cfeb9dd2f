//go:build unix

package origin

import (
	"io/fs"
	"os"
	"syscall"
)

const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

var user = os.Geteuid()

func isForeign(info fs.FileInfo) bool {
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner != user && owner != 0
}
