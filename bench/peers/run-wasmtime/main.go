//go:build wasmtime

// Command run-wasmtime runs a WASI command under Wasmtime's default settings,
// with the command line of "sinter run".
package main

import (
	"errors"

	"github.com/bytecodealliance/wasmtime-go/v48"

	"github.com/sinter/sinter/bench/internal/peer"
)

func main() { peer.Main(run) }

func run(c *peer.Command) (int, error) {
	engine := wasmtime.NewEngine()
	module, err := wasmtime.NewModule(engine, c.Wasm)
	if err != nil {
		return 0, err
	}
	c.Done("compile")

	wasi := wasmtime.NewWasiConfig()
	wasi.SetArgv(c.Args)
	wasi.InheritStdin()
	wasi.InheritStdout()
	wasi.InheritStderr()
	var names, values []string
	for _, variable := range c.Env {
		names, values = append(names, variable.First), append(values, variable.Second)
	}
	wasi.SetEnv(names, values)
	for _, dir := range c.Dirs {
		if err := wasi.PreopenDir(dir.First, dir.Second, true); err != nil {
			return 0, err
		}
	}
	store, linker := wasmtime.NewStore(engine), wasmtime.NewLinker(engine)
	store.SetWasi(wasi)
	if err := linker.DefineWasi(); err != nil {
		return 0, err
	}
	instance, err := linker.Instantiate(store, module)
	if err != nil {
		return 0, err
	}
	start := instance.GetFunc(store, "_start")
	if start == nil {
		return 0, errors.New("the module exports no _start")
	}
	c.Done("instantiate")

	_, err = start.Call(store)
	c.Done("run")
	if failure, ok := errors.AsType[*wasmtime.Error](err); ok {
		if status, exited := failure.ExitStatus(); exited {
			return int(status), nil
		}
	}
	return 0, err
}
