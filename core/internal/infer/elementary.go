package infer

import (
	"math"

	"github.com/sinter/sinter/internal/ssa"
)

// domain is where a function's result is real.
type domain struct{ least, most float64 }

var (
	everywhere  = domain{math.Inf(-1), math.Inf(1)}
	nonNegative = domain{0, math.Inf(1)}
	unit        = domain{-1, 1}
)

// elementary lists the functions whose value for a number is that of C's function of the same name.
var elementary = map[string]domain{
	"exp": everywhere, "expm1": everywhere, "log": nonNegative, "log2": nonNegative, "log10": nonNegative, "log1p": {-1, math.Inf(1)},
	"sin": everywhere, "cos": everywhere, "tan": everywhere, "asin": unit, "acos": unit, "atan": everywhere,
	"sinh": everywhere, "cosh": everywhere, "tanh": everywhere, "asinh": everywhere, "acosh": {1, math.Inf(1)}, "atanh": unit,
}

// call is the overload for a number. Outside the domain, the prelude's function has the error to raise.
func (d domain) call(name string) overload {
	o := scalar("n", always(realType), func(e *emitter, a []val) ssa.Value {
		if !math.IsInf(d.least, 0) {
			e.unless(e.not(e.Binary(ssa.FLt, a[0].x, e.real(d.least))))
		}
		if !math.IsInf(d.most, 0) {
			e.unless(e.not(e.Binary(ssa.FLt, e.real(d.most), a[0].x)))
		}
		return e.host(name, ssa.F64, a[0].x)
	})
	if d != everywhere {
		return o.or(name)
	}
	return o
}
