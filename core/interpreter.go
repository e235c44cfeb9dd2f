package core

import (
	"github.com/sinter/sinter/internal/interp"
	"github.com/sinter/sinter/internal/rt/vm"
)

// Package host cannot import the interpreter, which is internal to this package.
func init() { vm.Interpreter.Load, vm.Interpreter.NewStore = interp.Load, interp.NewStore }
