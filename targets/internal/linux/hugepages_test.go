package linux_test

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// toucher writes a byte every stride bytes of 256 MiB, says so, and waits for its input to end. It
// computes a little for each, so that a timer of CPU time has occasion to fire.
func toucher(stride int) string {
	return fmt.Sprintf(`(module
		(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
		(import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
		(memory (export "memory") 4096) (data (i32.const 8) "\00\00\00\00\01\00\00\00")
		(func (export "_start") (local $at i32) (local $x i32) (local $n i32)
		  (loop $next
		    (local.set $n (i32.const %d))
		    (loop $work
		      (local.set $x (i32.add (i32.mul (local.get $x) (local.get $x)) (local.get $n)))
		      (br_if $work (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
		    (i32.store8 (local.get $at) (i32.or (local.get $x) (i32.const 1)))
		    (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const %d))) (i32.const 0x1000_0000))))
		  (drop (call $write (i32.const 1) (i32.const 8) (i32.const 1) (i32.const 16)))
		  (drop (call $read (i32.const 0) (i32.const 8) (i32.const 1) (i32.const 16)))))`, stride/4, stride)
}

// mebibytesOf runs a toucher, and returns a field of its smaps_rollup.
func (m machine) mebibytesOf(field string, stride int) int {
	cmd := exec.CommandContext(m.Context(), m.executable("touch.wat", toucher(stride)))
	input, err := cmd.StdinPipe()
	m.check(err)
	output, err := cmd.StdoutPipe()
	m.check(err)
	m.check(cmd.Start())
	_, err = output.Read(make([]byte, 1))
	m.check(err)
	totals, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", cmd.Process.Pid))
	m.check(err)
	m.check(input.Close())
	m.check(cmd.Wait())
	_, rest, _ := strings.Cut(string(totals), "\n"+field+":")
	kibibytes, err := strconv.Atoi(strings.Fields(rest)[0])
	m.check(err)
	return kibibytes >> 10
}

func TestOnlyDenseMemoriesGetHugePages(t *testing.T) {
	onEachCPU(t, func(m machine) {
		if !m.isNative() { // an emulator's memory says nothing, but the handler must return
			if got := m.run(m.executable("touch.wat", toucher(2<<20))); got.status != 0 || len(got.stdout) != 1 {
				m.Errorf("got %+v", got)
			}
			return
		}
		if got := m.mebibytesOf("Rss", 2<<20); got > 32 {
			m.Errorf("128 bytes take %d MiB", got)
		}
		if setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled"); err != nil || strings.Contains(string(setting), "[never]") {
			m.Skip("the system has no huge pages")
		}
		if got := m.mebibytesOf("AnonHugePages", 4096); got == 0 {
			m.Error("a full memory has no huge pages")
		}
	})
}
