package vm

import (
	"errors"

	"github.com/sinter/sinter/internal/ssa"
)

// Handle is embedded in host.Module. It exports nothing, so users see none of it, while the
// project's own tools can look behind a module with [Declarations] and [Native].
type Handle struct {
	decls *ssa.Module
	code  NativeProgram
}

// NativeProgram is machine code that is ready to run.
type NativeProgram interface {
	Program
	// NewStore makes a store of the engine that runs it.
	NewStore(Limits) Store
}

// NewHandle returns the handle of a module. Its code is nil if it can only be interpreted.
func NewHandle(decls *ssa.Module, code NativeProgram) Handle { return Handle{decls, code} }

// HostModule is a *host.Module.
type HostModule interface{ self() Handle }

func (h Handle) self() Handle { return h }

// Declarations returns those of a module.
func Declarations(m HostModule) *ssa.Module { return m.self().decls }

// Native returns the machine code of a module. It lasts until the module is closed.
func Native(m HostModule) (NativeProgram, error) {
	if code := m.self().code; code != nil {
		return code, nil
	}
	return nil, errors.New("machine code cannot run here")
}
