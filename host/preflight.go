package host

import "github.com/sinter/sinter/internal/program/compiled"

func init() {
	compiled.WithPreflight = func(check func(module any) error) any {
		return ModuleOption(func(o *moduleOptions) {
			o.preflight = func(m *Module) error { return check(m) }
		})
	}
}
