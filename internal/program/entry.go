package program

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sinter/sinter/internal/ssa"
)

// The exports that mean something to whoever starts a program.
const (
	startName       = "_start"      // a WASI command, which sets itself up
	mainName        = "main"        // as in C
	initializerName = "_initialize" // sets up a WASI library
)

// Entry is what to call once an instance has been set up, and its start function has run.
type Entry struct {
	// Initializer, if not nil, is called first, with no arguments.
	Initializer *ssa.Export
	// Func is called next. It is nil if the start function is the whole program.
	Func *ssa.Export
	// TakesArgv is set if Func takes C's argc and argv. See [ArgvMemory] for where the strings go.
	TakesArgv bool
	// Status says which result of Func is the exit status, or is [NoStatus].
	Status int
}

// NoStatus is the Entry.Status of a program that exits with 0 if it returns.
const NoStatus = -1

// ErrNothingToRun is wrapped by the error of [Command] for a library.
var ErrNothingToRun = errors.New("nothing to run")

// Command returns the entry of a program that is run as a whole: the export _start, or else main,
// or else just the start function. It takes no parameters, except that main may take argc and argv.
// The first i32 that main returns is the exit status.
func Command(m *ssa.Module) (Entry, error) {
	f := exported(m, ssa.OfFunc, startName)
	if f == nil {
		f = exported(m, ssa.OfFunc, mainName)
	}
	e := entryAt(m, f)
	switch {
	case f == nil && m.HasStart:
		return e, nil
	case f == nil:
		return e, fmt.Errorf("%w: no function is exported as _start or main; %s", ErrNothingToRun, listFuncs(m))
	}
	sig := m.FuncSig(f.Index)
	if f.Name == mainName {
		e.TakesArgv = slices.Equal(sig.Params, []ssa.Type{ssa.I32, ssa.I64})
		e.Status = slices.Index(sig.Results, ssa.I32)
	}
	if len(sig.Params) > 0 && !e.TakesArgv {
		return e, fmt.Errorf("%s takes %v: expected no parameters, or for main an i32 and an i64", f.Name, sig.Params)
	}
	return e, nil
}

// Invoke returns the entry for a call of the export that the user names. The arguments are the user's too.
func Invoke(m *ssa.Module, name string) (Entry, error) {
	f := exported(m, ssa.OfFunc, name)
	if f == nil {
		return Entry{}, fmt.Errorf("no function is exported as %q; %s", name, listFuncs(m))
	}
	return entryAt(m, f), nil
}

// Initializer returns the export that sets up a library, or nil.
func Initializer(m *ssa.Module) *ssa.Export {
	if f := exported(m, ssa.OfFunc, initializerName); f != nil && len(m.FuncSig(f.Index).Params) == 0 {
		return f
	}
	return nil
}

// entryAt returns the entry that calls f, which may be nil.
func entryAt(m *ssa.Module, f *ssa.Export) Entry {
	e := Entry{Func: f, Status: NoStatus}
	if setsItselfUp := f != nil && (f.Name == startName || f.Name == initializerName); !setsItselfUp {
		e.Initializer = Initializer(m)
	}
	return e
}

func exported(m *ssa.Module, kind ssa.Entity, name string) *ssa.Export {
	for i := range m.Exports {
		if x := &m.Exports[i]; x.Kind == kind && x.Name == name {
			return x
		}
	}
	return nil
}

// listFuncs tells the user what there is to call.
func listFuncs(m *ssa.Module) string {
	const most = 20
	var names []string
	for _, x := range m.Exports {
		if x.Kind == ssa.OfFunc {
			names = append(names, strconv.Quote(x.Name))
		}
	}
	if len(names) == 0 {
		return "the module exports no functions"
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return "the module exports " + strings.Join(names, ", ")
}
