//go:build !wasmtime

package foreign

import (
	"context"
	"errors"
)

// HasWasmtime reports whether this program was built with Wasmtime.
const HasWasmtime = false

// Wasmtime fails, since this program was built without it.
func Wasmtime(context.Context, Guest) (Engine, error) {
	return nil, errors.New("this build lacks it: build with cgo and -tags wasmtime")
}
