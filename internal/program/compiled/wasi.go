package compiled

import (
	"slices"
	"strings"

	"github.com/sinter/sinter/internal/ssa"
)

// IsWASI reports whether an import is a function of some version of WASI preview 1.
func IsWASI(x ssa.Import) bool {
	return x.Kind == ssa.OfFunc && (x.Module == "wasi_snapshot_preview1" || x.Module == "wasi_unstable")
}

// ImportsWASI reports whether any import of m is a function of WASI.
func ImportsWASI(m *ssa.Module) bool { return slices.ContainsFunc(m.Imports, IsWASI) }

// WASIMemory returns the memory that WASI's pointers are offsets into, if m has any: the one
// that it exports as "memory", or else its first.
func WASIMemory(m *ssa.Module) uint32 {
	for _, x := range m.Exports {
		if x.Kind == ssa.OfMemory && x.Name == "memory" {
			return x.Index
		}
	}
	return 0
}

// wasiWithoutPointers names the functions of WASI that take only numbers.
var wasiWithoutPointers = strings.Fields(`fd_advise fd_allocate fd_close fd_datasync fd_fdstat_set_flags fd_fdstat_set_rights
	fd_filestat_set_size fd_filestat_set_times fd_renumber fd_sync proc_exit proc_raise sched_yield sock_shutdown`)

// NeedsMemory reports whether an import is a function of WASI that takes a pointer.
func NeedsMemory(x ssa.Import) bool {
	return IsWASI(x) && !slices.Contains(wasiWithoutPointers, x.Name)
}
