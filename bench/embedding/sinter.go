package main

import (
	"context"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/host/wasi"
)

type sinterEngine struct{}

type sinterProbe struct {
	store    *host.Store
	instance *host.Instance
}

// A guest can always be cancelled: only the context of the call differs.
func (sinterEngine) probe(bool) probe {
	module, store := must(host.Compile(context.Background(), probeBinary)), host.NewStore()
	defer module.Close()
	decrement := host.Wrap(func(_ *host.Caller, n int32) (int32, error) { return n - 1, nil })
	return sinterProbe{store, must(store.Instantiate(context.Background(), module, host.Imports{"env": {"decrement": decrement}}))}
}

func (p sinterProbe) caller(export string) func(context.Context, int, int32) error {
	f := must(host.Bind[int32, int32](p.instance.Func(export)))
	return func(ctx context.Context, n int, arg int32) (err error) {
		for ; n > 0 && err == nil; n-- {
			_, err = f(ctx, arg)
		}
		return err
	}
}

func (p sinterProbe) close() { check(p.store.Close()) }

type sinterCommand struct{ module *host.Module }

func (sinterEngine) compile(binary []byte, cacheDir string) command {
	var options []host.ModuleOption
	if cacheDir != "" {
		options = append(options, host.WithCache(host.Cache{Dir: cacheDir}))
	}
	return sinterCommand{must(host.Compile(context.Background(), binary, options...))}
}

func (c sinterCommand) instantiateAndClose() {
	system, store := must(wasi.New(wasi.Config{})), host.NewStore()
	must(store.Instantiate(context.Background(), c.module, system.Imports()))
	check(store.Close())
	check(system.Close())
}

func (c sinterCommand) close() { check(c.module.Close()) }
