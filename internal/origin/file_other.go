//go:build !unix

package origin

import (
	"io/fs"
	"os"
)

const readFlags = os.O_RDONLY

// isForeign cannot learn a file's owner, so only the record vouches for a tree.
func isForeign(fs.FileInfo) bool { return true }
