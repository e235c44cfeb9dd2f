//go:build wasip1

// Package guest is the module's side of the call interface that docs/wasmbuild.md
// describes. A wasip1 reactor that imports it exports that interface.
package guest

import (
	"context"
	"runtime"
	"unsafe"
)

// Serve answers each request. The program sets it as it initializes.
var Serve func(ctx context.Context, request [][]byte) (reply [][]byte)

// The collector has no other thread to work on, and a WebAssembly memory never
// shrinks. So small jobs get room to collect seldom, and big ones no more than usual.
var headroom = make([]byte, 16<<20)

func init() { runtime.KeepAlive(headroom) }

// These keep on the heap what the host has the address of. A stack could move.
var (
	request, reply, question [][]byte
	replyTable               []uint32
)

//go:wasmexport sinter_version
func version() uint32 { return 1 }

//go:wasmexport sinter_part
func part(size uint32) unsafe.Pointer {
	reply = nil
	p := make([]byte, size)
	request = append(request, p)
	return unsafe.Pointer(unsafe.SliceData(p))
}

//go:wasmexport sinter_call
func call() *uint32 {
	reply = Serve(hostContext{context.Background()}, request)
	request, replyTable = nil, table(reply)
	return &replyTable[0]
}

//go:wasmimport sinter ask
func hostAsk(table *uint32) bool

//go:wasmimport sinter interrupted
func hostInterrupted() bool

// Ask puts a question to the host, which sees the parts where they lie and may
// write to them. It reports whether the host lets the command go on.
func Ask(topic string, parts ...[]byte) bool {
	question = append([][]byte{[]byte(topic)}, parts...)
	goOn := hostAsk(&table(question)[0])
	question = nil
	return goOn
}

// table returns the number of parts, then the address and the size of each.
func table(parts [][]byte) []uint32 {
	t := make([]uint32, 0, 1+2*len(parts))
	t = append(t, uint32(len(parts)))
	for _, p := range parts {
		address := uintptr(unsafe.Pointer(unsafe.SliceData(p)))
		t = append(t, uint32(address), uint32(len(p)))
	}
	return t
}

// hostContext is cancelled when the host says so. The compiler and the interpreter poll Err.
type hostContext struct{ context.Context }

func (hostContext) Err() error {
	if hostInterrupted() {
		return context.Canceled
	}
	return nil
}
