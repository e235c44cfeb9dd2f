package sysmem

import "golang.org/x/sys/windows"

// Grants reports whether Go's heap could grow by so many bytes. It commits them as Go would.
func Grants(bytes int) bool {
	trial, err := windows.VirtualAlloc(0, uintptr(bytes), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err == nil && windows.VirtualFree(trial, 0, windows.MEM_RELEASE) == nil
}
