package stream

import (
	"context"
	"io"
	"net"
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

func TestLateInputGoesToTheNextGuest(t *testing.T) {
	r, w := io.Pipe()
	opaque := struct{ io.Reader }{r}
	abandon(t, opaque)
	io.WriteString(w, "ab") // which the abandoned read takes
	for _, want := range "ab" {
		next, p := NewReader(opaque), make([]byte, 1)
		if _, err := next.Read(t.Context(), p, true); rune(p[0]) != want || err != nil {
			t.Errorf("got %q, %v; want %c", p, err, want)
		}
		next.Release()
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
