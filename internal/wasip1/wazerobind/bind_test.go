package wazerobind

import (
	"errors"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/sinter/sinter/internal/wasip1"
	"github.com/sinter/sinter/internal/wasitest"
)

type runner struct{}

func (runner) Sandboxed() bool { return true }

func (runner) Load(t *testing.T, wasm []byte) wasitest.Program {
	ctx := t.Context()
	r := wazero.NewRuntime(ctx)
	t.Cleanup(func() { r.Close(ctx) })
	if err := Instantiate(ctx, r); err != nil {
		t.Fatal(err)
	}
	compiled, err := r.CompileModule(ctx, wasm)
	if err != nil {
		t.Fatal(err)
	}
	return func(inv wasitest.Invocation) (int, error) {
		s, err := wasip1.New(wasip1.Config{
			Args: append([]string{"guest"}, inv.Args...), Env: inv.Env,
			Stdin: inv.Stdin, Stdout: inv.Stdout, Stderr: inv.Stderr,
			Dirs: []wasip1.Dir{{Host: inv.Dir, Guest: "."}},
		})
		if err != nil {
			return 0, err
		}
		_, err = r.InstantiateModule(WithSystem(ctx, s), compiled, wazero.NewModuleConfig().WithName(""))
		if exit, ok := errors.AsType[*wasip1.ExitError](err); ok {
			return int(exit.Code), s.Close()
		}
		return 0, errors.Join(err, s.Close())
	}
}

func TestConformance(t *testing.T) { wasitest.Run(t, runner{}) }
