// Command size-wazero prints how many bytes of machine code wazero's compiler
// makes of a module, for the CPU that the command was built for.
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"

	"github.com/sinter/sinter/bench/internal/peer"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintf(os.Stderr, "usage: %s FILE\n", os.Args[0])
		os.Exit(2)
	}
	entry, err := cacheEntry(os.Args[1])
	peer.Check(err)
	size, err := codeSize(entry)
	peer.Check(err)
	fmt.Println(size)
}

// cacheEntry compiles a module, and returns what wazero stores of it.
func cacheEntry(path string) ([]byte, error) {
	wasm, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "size-wazero")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	if _, err := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler().WithCompilationCache(cache)).CompileModule(ctx, wasm); err != nil {
		return nil, err
	}
	entries, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	if len(entries) != 1 {
		return nil, fmt.Errorf("wazero's cache has %d entries, not one", len(entries))
	}
	return os.ReadFile(entries[0])
}

// codeSize finds the length of the code, which follows a version and the offset of each function.
func codeSize(entry []byte) (uint64, error) {
	rest, ok := bytes.CutPrefix(entry, []byte("WAZEVO"))
	if ok {
		rest = rest[1+rest[0]:]
		rest = rest[4+8*binary.LittleEndian.Uint32(rest):]
		if size := binary.LittleEndian.Uint64(rest); size < uint64(len(rest)) {
			return size, nil
		}
	}
	return 0, errors.New("the format of wazero's cache has changed")
}
