package client

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/sinter/sinter/internal/selfsource"
)

const moduleVariable = "SINTER_CORE_WASM"

var recipe = selfsource.Recipe{
	File: "core.wasm", Package: "./wasmbuild/internal/corewasm",
	GOOS: "wasip1", GOARCH: "wasm", Mode: "c-shared", Finish: shrink,
	Flags: withoutInlining(
		"encoding/...", "reflect", "time", "os", "syscall", "internal/poll", "context", "sort", "bufio", "io/...",
		"./host/...", "./core/ir", "./core/internal/script", "./core/internal/infer", "./core/internal/lower",
		"./internal/reactor", "./internal/trial/...", "./internal/wasm/encode", "./internal/program/explain", "./internal/octave/clib",
		"./internal/ssa/sir", "./internal/wasm/text", "./targets/internal/elf", "./targets/internal/linux",
		"fmt", "./core", "./core/internal/dot", "./targets/internal/wasm", "./internal/wasi/wasip1", "./internal/wasi/stream",
		"./core/internal/libm/...", "./internal/wasi/preopen", "net/...", "unique", "crypto/internal/fips140/aes/...", "crypto/internal/fips140/drbg", "internal/bisect", "internal/godebug", "path/...", "embed",
		"./targets/internal/amd64", "./targets/internal/arm64", "./targets/internal/emit", "./core/internal/dse",
	),
}

// withoutInlining keeps the module small, at no great cost if little time is spent in these packages.
func withoutInlining(packages ...string) (flags []string) {
	for _, pattern := range packages {
		flags = append(flags, "-gcflags="+pattern+"=-l")
	}
	return flags
}

// Module returns the file that SINTER_CORE_WASM names, or else a cached build of this program's own source.
func Module(ctx context.Context) ([]byte, error) {
	if name := os.Getenv(moduleVariable); name != "" {
		module, err := os.ReadFile(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", moduleVariable, err)
		}
		return module, nil
	}
	_, module, err := selfsource.Build(ctx, recipe)
	if err != nil {
		return nil, fmt.Errorf("building the compiler for WebAssembly: %w (%s may name a ready module)", cmp.Or(ctx.Err(), err), moduleVariable)
	}
	return module, nil
}
