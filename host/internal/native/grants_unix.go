//go:build unix

package native

import "golang.org/x/sys/unix"

// SystemGrants reports whether Go's heap could grow by so many bytes. It maps them as Go would.
func SystemGrants(bytes int) bool {
	trial, err := unix.Mmap(-1, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return err == nil && unix.Munmap(trial) == nil
}
