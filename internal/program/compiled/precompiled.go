package compiled

import "github.com/sinter/sinter/internal/ssa"

// PrecompiledMagic starts a precompiled module.
const PrecompiledMagic = "\x00sinter\n"

// DeclarationsOf returns those of a *host.Module. Package host sets it.
var DeclarationsOf func(module any) *ssa.Module

// WithPreflight returns a host.ModuleOption by which check may refuse a *host.Module that has been read but
// not yet compiled, and so has only its declarations. Package host sets it.
var WithPreflight func(check func(module any) error) any
