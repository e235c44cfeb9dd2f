//go:build wasip1

// Corewasm is the compiler as a wasip1 reactor. docs/wasmbuild.md describes its interface.
package main

import (
	"context"
	"runtime"
	"unsafe"

	"github.com/sinter/sinter/internal/reactor"
)

// The collector has no other thread to work on, and a WebAssembly memory never
// shrinks. So small jobs get room to collect seldom, and big ones no more than usual.
var headroom = make([]byte, 16<<20)

func init() { runtime.KeepAlive(headroom) }

func main() {}

// These keep alive what the host has the address of.
var (
	request, reply [][]byte
	replyTable     []uint32
)

//go:wasmexport sinter_version
func version() uint32 { return reactor.Version }

//go:wasmexport sinter_part
func part(size uint32) unsafe.Pointer {
	reply = nil
	p := make([]byte, size)
	request = append(request, p)
	return unsafe.Pointer(unsafe.SliceData(p))
}

//go:wasmexport sinter_call
func call() *uint32 {
	reply = reactor.Serve(hostContext{context.Background()}, ask, request)
	request, replyTable = nil, table(reply)
	return &replyTable[0]
}

//go:wasmexport sinter_syscall
func syscall(number uint32, memorySize, a0, a1, a2, a3, a4, a5, a6, a7, a8 uint64) uint32 {
	return uint32(reactor.Syscall(int(number), memorySize, []uint64{a0, a1, a2, a3, a4, a5, a6, a7, a8}))
}

//go:wasmimport sinter ask
func hostAsk(table *uint32) bool

//go:wasmimport sinter interrupted
func hostInterrupted() bool

func ask(topic string, parts ...[]byte) bool {
	question = append([][]byte{[]byte(topic)}, parts...)
	goOn := hostAsk(&table(question)[0])
	question = nil
	return goOn
}

// question makes the parts escape to the heap: a stack could move once their addresses are taken.
var question [][]byte

// table returns the number of parts, then the address and the size of each.
func table(parts [][]byte) []uint32 {
	t := append(make([]uint32, 0, 1+2*len(parts)), uint32(len(parts)))
	for _, p := range parts {
		t = append(t, uint32(uintptr(unsafe.Pointer(unsafe.SliceData(p)))), uint32(len(p)))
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
