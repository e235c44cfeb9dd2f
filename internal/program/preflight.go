package program

import (
	"context"

	"github.com/sinter/sinter/internal/ssa"
)

type preflightKey struct{}

// WithPreflight returns a context under which package host shows check a module that it has read,
// before it compiles that. So a big program with nothing to run is refused at once.
func WithPreflight(ctx context.Context, check func(*ssa.Module) error) context.Context {
	return context.WithValue(ctx, preflightKey{}, check)
}

// Preflight applies the check of [WithPreflight], if ctx has one.
func Preflight(ctx context.Context, m *ssa.Module) error {
	if check, ok := ctx.Value(preflightKey{}).(func(*ssa.Module) error); ok {
		return check(m)
	}
	return nil
}
