// Package fault is the seam through which tests make the compiler wrong, to see
// that the checker notices. Nothing but a test may set it, and a test sees to that.
package fault

import (
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/ssa"
)

// Site is a function as a pass has just left it. Only the form that the pass makes is current.
type Site struct {
	Pass    string
	IR      *ssa.Func
	Machine *mach.Func
	Code    *mach.Code
}

// Planted, if not nil, runs as the last part of every pass, and reports whether it changed the function.
var Planted func(Site) bool
