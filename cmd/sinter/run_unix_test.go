//go:build unix

package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestTimeoutEndsStalledOutput(t *testing.T) {
	dir := t.TempDir()
	for name, script := range map[string]string{
		"out.m": `while true, disp("one more line"); end`,
		"err.m": `while true, fprintf(2, "one more line\n"); end`,
	} {
		writeFiles(t, dir, map[string]string{name: script})
		r, w, err := os.Pipe()
		noError(t, err)
		defer r.Close()
		defer w.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, os.Args[0], "run", "--timeout", "300ms", filepath.Join(dir, name))
		cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "SINTER_TEST_AS_COMMAND=1"), w, w
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != statusTrap {
			t.Errorf("%s: %v, want status %d", name, err, statusTrap)
		}
	}
}

func TestSignalLeavesNoTemporaryFile(t *testing.T) {
	const variable = "SINTER_TEST_WRITE_TO"
	if dir := os.Getenv(variable); dir != "" {
		tidyOnSignal()
		writeOutput(filepath.Join(dir, "out"), func(io.Writer) error {
			os.Stdout.WriteString("writing")
			time.Sleep(time.Minute)
			return nil
		})
		return
	}
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if signal.Ignored(s) {
			continue // as it then is in the child
		}
		dir := t.TempDir()
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+dir, "TMPDIR="+t.TempDir())
		out, err := cmd.StdoutPipe()
		noError(t, err)
		noError(t, cmd.Start())
		_, err = out.Read(make([]byte, 1))
		noError(t, err)
		noError(t, cmd.Process.Signal(s))
		err = cmd.Wait()
		if left, _ := os.ReadDir(dir); len(left) > 0 || cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != s {
			t.Errorf("after %v it ends with %v, and leaves %v", s, err, left)
		}
	}
}
