package main

import (
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

// Page faults stand in for cycles, which a virtual machine may not count.
func TestCountSeesOnlyChildren(t *testing.T) {
	faults := []event{{"page faults", unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_PAGE_FAULTS}}
	if err := probe(faults); err != nil {
		t.Skip(err)
	}
	own, err := count(faults, func() error {
		memory, err := unix.Mmap(-1, 0, 4096, unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		if err != nil {
			return err
		}
		memory[0] = 1
		return unix.Munmap(memory)
	})
	if err != nil || own[0] != 0 {
		t.Errorf("with no child, counted %v, %v", own, err)
	}
	if child, err := count(faults, exec.Command("true").Run); err != nil || child[0] == 0 {
		t.Errorf("with a child, counted %v, %v", child, err)
	}
}
