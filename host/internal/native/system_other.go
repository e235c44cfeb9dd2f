//go:build !linux

package native

import "math"

// SystemMemory returns the bytes of memory that the process can have, which are not known here.
func SystemMemory() uint64 { return math.MaxUint64 }
