package host

import (
	"github.com/sinter/sinter/host/internal/native"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/rt/vm"
	"github.com/sinter/sinter/internal/ssa"
)

// Package check looks at more of an instance than its exports, so it uses the engine itself.
func init() {
	compiled.DeclarationsOf = func(module any) *ssa.Module { return module.(*Module).decls }
	vm.SystemGrants = native.SystemGrants
	vm.Native.NewStore = native.NewStore
	vm.Native.Load = func(p *compiled.Program) (vm.Program, func(), error) {
		program, err := native.Load(p, false)
		if err != nil {
			return nil, nil, err
		}
		return program, program.Release, nil
	}
}
