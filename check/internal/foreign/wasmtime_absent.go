//go:build !wasmtime

package foreign

import (
	"context"
	"errors"

	"github.com/sinter/sinter/internal/ssa"
)

// Wasmtime fails, since this program was built without it.
func Wasmtime(context.Context, []byte, *ssa.Module) (Engine, error) {
	return nil, errors.New("this build lacks it: build with cgo and -tags wasmtime")
}
