// Command run-wazero runs a WASI command under wazero's compiler and its own
// WASI, with the command line of "sinter run".
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"os"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"github.com/sinter/sinter/bench/internal/peer"
)

func main() { peer.Main(run) }

func run(c *peer.Command) (int, error) {
	ctx := context.Background()
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler())
	compiled, err := r.CompileModule(ctx, c.Wasm)
	if err != nil {
		return 0, err
	}
	c.Done("compile")

	wasi_snapshot_preview1.MustInstantiate(ctx, r)
	dirs := wazero.NewFSConfig()
	for _, dir := range c.Dirs {
		dirs = dirs.WithDirMount(dir.First, dir.Second)
	}
	config := wazero.NewModuleConfig().WithStartFunctions().WithArgs(c.Args...).WithFSConfig(dirs).
		WithStdin(os.Stdin).WithStdout(os.Stdout).WithStderr(os.Stderr).
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader)
	for _, variable := range c.Env {
		config = config.WithEnv(variable.First, variable.Second)
	}
	instance, err := r.InstantiateModule(ctx, compiled, config)
	if err != nil {
		return 0, err
	}
	start := instance.ExportedFunction("_start")
	if start == nil {
		return 0, errors.New("the module exports no _start")
	}
	c.Done("instantiate")

	_, err = start.Call(ctx)
	c.Done("run")
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		return int(exit.ExitCode()), nil
	}
	return 0, err
}
