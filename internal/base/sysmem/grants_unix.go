//go:build unix

package sysmem

import "golang.org/x/sys/unix"

// Grants reports whether Go's heap could grow by so many bytes. It maps them as Go would.
func Grants(bytes int) bool {
	trial, err := unix.Mmap(-1, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return err == nil && unix.Munmap(trial) == nil
}
