package linux_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestSocketsAndSharedStreams(t *testing.T) {
	onEachCPU(t, func(m machine) {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: m.path("s")})
		m.check(err)
		defer listener.Close()
		socket, err := listener.File()
		m.check(err)
		defer socket.Close()
		client, err := net.Dial("unix", m.path("s"))
		m.check(err)
		defer client.Close()
		_, err = client.Write([]byte("ping"))
		m.check(err)
		empty, writer, err := os.Pipe()
		m.check(err)
		defer empty.Close()
		defer writer.Close()
		shared := empty.Fd() // which makes it blocking

		got := m.runWith(func(cmd *exec.Cmd) { cmd.Stdin, cmd.Stderr = socket, empty }, m.executable("server.wat", m.testdata("server.wat")))
		if got.status != -1 {
			m.Fatalf("status %d, want death by the signal that the guest raises", got.status)
		}
		if echo, err := io.ReadAll(client); string(echo) != "pingping" {
			m.Errorf("got %q, %v", echo, err)
		}
		if flags, err := unix.FcntlInt(shared, unix.F_GETFL, 0); err != nil || flags&unix.O_NONBLOCK != 0 {
			m.Errorf("the guest has left a stream that it shares non-blocking: %#x, %v", flags, err)
		}
	})
}

// Go asks for the rights to set a file's size even when it only reads, and makes its streams non-blocking.
func TestGoOnPipes(t *testing.T) {
	wasm := buildGuest(t, "go build -buildvcs=false -o OUT ./testdata/pipes")
	onEachCPU(t, func(m machine) {
		m.needNative()
		program, _ := m.guest(wasm)
		var text strings.Builder
		for i := range 100_000 {
			fmt.Fprintln(&text, i)
		}
		m.check(os.Chmod(m.write("read-only", "first\n"), 0o444))
		m.check(unix.Mkfifo(m.path("pipe"), 0o666))
		go os.WriteFile(m.path("pipe"), []byte(text.String()), 0)

		got, want := m.run(program, "read-only", "pipe"), "first\n"+text.String()
		if got != (outcome{stdout: want, stderr: want}) {
			m.Errorf("status %d, with %d and %d bytes of output; want %d twice\n%.200s", got.status, len(got.stdout), len(got.stderr), len(want), got.stderr)
		}
	})
}
