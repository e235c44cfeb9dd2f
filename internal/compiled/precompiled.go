package compiled

import "github.com/sinter/sinter/internal/ssa"

// PrecompiledMagic starts a precompiled module.
const PrecompiledMagic = "\x00sinter\n"

// DeclarationsOf returns those of a *host.Module. Package host sets it.
var DeclarationsOf func(module any) *ssa.Module
