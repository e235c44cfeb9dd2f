// Package core compiles WebAssembly and Sinter's IR.
//
// It makes no calls to the operating system. Package targets names the CPUs
// that it can compile for, and package host runs what it compiles.
package core

import (
	"context"
	"errors"

	"github.com/sinter/sinter/internal/compiled"
)

// Module is an input that has been read and found valid. It can be compiled any
// number of times, also concurrently.
type Module compiled.Module

// Program is a compiled module. It is safe for concurrent use.
type Program compiled.Program

// Step is the state of one function after one pass.
type Step struct {
	Pass string
	Func string
}

// Compile is [Parse] followed by [Module.Compile].
func Compile(ctx context.Context, name string, source []byte, options Options) (*Program, error) {
	m, err := Parse(ctx, name, source, options)
	if err != nil {
		return nil, err
	}
	return m.Compile(ctx, options)
}

// Parse reads and validates an input.
func Parse(ctx context.Context, name string, source []byte, options Options) (*Module, error) {
	return nil, errors.ErrUnsupported
}

// Compile optimizes m and, if the options name a target, generates machine code.
func (m *Module) Compile(ctx context.Context, options Options) (*Program, error) {
	if options.Target != nil {
		return nil, errors.ErrUnsupported
	}
	return (*Program)(compiled.NewProgram((*compiled.Module)(m), nil, nil)), ctx.Err()
}
