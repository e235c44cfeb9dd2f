// Package wazerobind gives guests under wazero Sinter's WASI, so that two
// engines can be compared on one implementation of it.
package wazerobind

import (
	"context"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/sinter/sinter/internal/wasip1"
)

type systemKey struct{}

// WithSystem returns a context for running a guest on s.
func WithSystem(ctx context.Context, s *wasip1.System) context.Context {
	return context.WithValue(ctx, systemKey{}, s)
}

// Instantiate defines the WASI modules in r. Guests must be called with a
// context from [WithSystem]. The error of a call that ends in proc_exit wraps
// a *wasip1.ExitError.
func Instantiate(ctx context.Context, r wazero.Runtime) error {
	for name, funcs := range wasip1.Modules {
		if err := define(ctx, r.NewHostModuleBuilder(name), funcs); err != nil {
			return err
		}
	}
	return nil
}

func define(ctx context.Context, module wazero.HostModuleBuilder, funcs []*wasip1.Func) error {
	for _, f := range funcs {
		call := func(ctx context.Context, guest api.Module, stack []uint64) {
			var memory []byte
			if m := guest.ExportedMemory("memory"); m != nil {
				memory, _ = m.Read(0, m.Size())
			}
			errno, err := f.Call(ctx, ctx.Value(systemKey{}).(*wasip1.System), memory, stack)
			if err != nil {
				panic(err) // wazero's way for a host function to end its guest
			}
			stack[0] = uint64(errno)
		}
		module.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(call), f.Params, f.Results).Export(f.Name)
	}
	_, err := module.Instantiate(ctx)
	return err
}
