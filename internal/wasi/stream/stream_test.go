package stream

import (
	"bufio"
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

// abandon waits for input in each way that a guest can, and gets none.
func abandon(t *testing.T, source io.Reader) {
	t.Helper()
	r, p := NewReader(source), make([]byte, 64)
	if _, err := r.Read(briefly(t), p, true); err != context.DeadlineExceeded {
		t.Errorf("a read that is cancelled gives %v", err)
	}
	if _, err := r.Read(t.Context(), p, false); err != ErrWouldBlock {
		t.Errorf("a read that may not wait gives %v", err)
	}
	if r.Poll().Ready {
		t.Error("it is ready with no input")
	}
	r.Release()
}

func expectOwnerReads(t *testing.T, r io.Reader, w io.WriteCloser) {
	t.Helper()
	abandon(t, r)
	go func() {
		io.WriteString(w, "next")
		w.Close()
	}()
	if got, err := io.ReadAll(r); string(got) != "next" || err != nil {
		t.Errorf("the next reader gets %q, %v", got, err)
	}
}

func TestInputIsLeftToItsOwner(t *testing.T) {
	r, w := io.Pipe()
	expectOwnerReads(t, r, w)
	near, far := net.Pipe()
	expectOwnerReads(t, near, far)
}

func TestReusedReaderCarriesNothingOver(t *testing.T) {
	pooled, p := bufio.NewReader(strings.NewReader("first tenant")), make([]byte, 64)
	first := NewReader(pooled)
	must(first.Peek(t.Context(), p, true))
	first.Release()
	pooled.Reset(strings.NewReader("second tenant"))
	if got := p[:must(NewReader(pooled).Read(t.Context(), p, true))]; string(got) != "second tenant" {
		t.Errorf("the second guest reads %q", got)
	}
}

func TestClosedListenerIsForgotten(t *testing.T) {
	type opaque struct{ net.Listener }
	type incomparable struct {
		net.Listener
		_ []int
	}
	tcp := must(net.Listen("tcp", "127.0.0.1:0"))
	for _, listener := range []net.Listener{opaque{tcp}, opaque{incomparable{Listener: tcp}}} {
		l := NewListener(listener)
		l.Poll()
		l.Release()
	}
	tcp.Close()
	for left := 1; left > 0; time.Sleep(time.Millisecond) {
		leftAccepts.Lock()
		left = len(leftAccepts.list)
		leftAccepts.Unlock()
	}
}

func TestPlainWriteThatMayNotWait(t *testing.T) {
	r, pipe := io.Pipe()
	w := NewWriter(pipe)
	if n, _ := w.Write(t.Context(), []byte("taken"), false); n != 5 {
		t.Errorf("the first write takes %d bytes", n)
	}
	if n, err := w.Write(t.Context(), []byte("refused"), false); n != 0 || err != ErrWouldBlock || w.Poll().Ready {
		t.Errorf("the second gives %d, %v", n, err)
	}
	go func() {
		w.Write(t.Context(), []byte("!"), true)
		pipe.Close()
	}()
	if got := must(io.ReadAll(r)); string(got) != "taken!" {
		t.Errorf("the output is %q", got)
	}
}

func TestConnectionIsNotSwallowed(t *testing.T) {
	type withDeadline struct{ *net.TCPListener }
	type opaque struct{ net.Listener }
	tcp := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer tcp.Close()
	for _, listener := range []net.Listener{tcp, withDeadline{tcp}, opaque{tcp}} {
		l := NewListener(listener)
		if _, err := l.Accept(briefly(t), true); err != context.DeadlineExceeded {
			t.Errorf("%T: an accept that is cancelled gives %v", listener, err)
		}
		l.Release()
		client := must(net.Dial("tcp", tcp.Addr().String()))
		defer client.Close()
		next := listener.Accept
		if _, onlyGuests := listener.(opaque); onlyGuests {
			next = func() (net.Conn, error) { return NewListener(listener).Accept(t.Context(), true) }
		}
		conn := must(next())
		if conn.Close(); conn.RemoteAddr().String() != client.LocalAddr().String() {
			t.Errorf("%T: the connection is from %v", listener, conn.RemoteAddr())
		}
	}
}
