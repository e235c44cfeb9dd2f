//go:build wasip1

// Corewasm is the compiler as a wasip1 reactor. docs/wasmbuild.md describes its interface.
package main

import (
	"context"

	"github.com/sinter/sinter/internal/wasmcall/guest"
	"github.com/sinter/sinter/wasmbuild/internal/reactor"
)

func init() {
	guest.Serve = func(ctx context.Context, request [][]byte) [][]byte {
		return reactor.Serve(ctx, guest.Ask, request)
	}
}

func main() {}

//go:wasmexport sinter_syscall
func syscall(number uint32, memorySize, a0, a1, a2, a3, a4, a5, a6, a7, a8 uint64) uint32 {
	return uint32(reactor.Syscall(int(number), memorySize, []uint64{a0, a1, a2, a3, a4, a5, a6, a7, a8}))
}
