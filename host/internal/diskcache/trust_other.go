//go:build !unix

package diskcache

import (
	"io/fs"
	"os"
)

const readFlags = os.O_RDONLY

// isTrusted cannot tell. No machine code runs on these systems, so nothing is cached either.
func isTrusted(fs.FileInfo) bool { return false }
