//go:build !linux

package diskcache

import "os"

// No machine code runs on these systems, so there is nothing to seal.

func seal(*os.File, Key, []byte) error    { return nil }
func isSealed(*os.File, Key, []byte) bool { return true }
