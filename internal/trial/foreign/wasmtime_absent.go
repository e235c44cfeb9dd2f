//go:build !wasmtime

package foreign

import (
	"context"
	"errors"

	"github.com/sinter/sinter/internal/trial/harness"
)

// HasWasmtime reports whether this program was built with Wasmtime.
const HasWasmtime = false

// Wasmtime fails, since this program was built without it.
func Wasmtime(context.Context, harness.Guest) (harness.Engine, error) {
	return nil, errors.New("this build lacks it: build with cgo and -tags wasmtime")
}
