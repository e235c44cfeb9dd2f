//go:build unix || windows

package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/sinter/sinter/internal/base/wholefile"
)

// tidyOnSignal has the signals that ask a process to end remove its temporary files
// first. It still dies by the signal, which is how a shell knows to stop its script.
func tidyOnSignal() {
	received := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(received, s)
		}
	}
	go func() {
		s := <-received
		wholefile.Abandon()
		signal.Stop(received)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
			time.Sleep(time.Second) // another thread may be the one to take it
		}
		os.Exit(128 + int(s.(syscall.Signal)))
	}()
}
