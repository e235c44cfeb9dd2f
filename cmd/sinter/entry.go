package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/internal/trial"
)

// entry is how to start a guest, once it has been instantiated.
type entry struct {
	calls   []string // exports to call in turn; only the last takes arguments
	args    []any
	argv    []string // if not nil, the arguments are argc and argv, made of these
	invoked bool     // the user chose the function, and wants its results
}

// initializer is the export with which a WASI library sets itself up.
const initializer = "_initialize"

// findEntry decides what to call, before anything has run. A module's start
// function is enough for it to have something to run.
func findEntry(m *host.Module, hasStart, invoked bool, name string, argv []string) (*entry, error) {
	var names []string
	types := map[string]host.FuncType{}
	for _, export := range m.Exports() {
		if typ, ok := export.Type.(host.FuncType); ok {
			names, types[export.Name] = append(names, export.Name), typ
		}
	}
	if !invoked {
		for _, name = range []string{"_start", "main"} {
			if slices.Contains(names, name) {
				break
			}
		}
	}
	e := &entry{invoked: invoked}
	if slices.Contains(names, initializer) && name != initializer && name != "_start" {
		e.calls = append(e.calls, initializer)
	}
	typ, found := types[name]
	var err error
	switch {
	case found && invoked:
		e.args, err = parseArguments(name, typ, argv[1:])
	case found && name == "main" && slices.Equal(typ.Params, []host.ValueType{host.I32, host.I64}):
		e.argv = argv
	case found && len(typ.Params) > 0:
		err = fmt.Errorf("%s is a %s: give it arguments with --invoke %[1]s", name, typ)
	case found:
	case invoked:
		err = fmt.Errorf("no function is exported as %q; %s", name, listFunctions(names))
	case hasStart:
		return e, nil
	default:
		err = errors.New("nothing to run: no function is exported as _start or main, and --invoke names none; " + listFunctions(names))
	}
	e.calls = append(e.calls, name)
	return e, err
}

func listFunctions(names []string) string {
	const most = 20
	if len(names) == 0 {
		return "the module exports no functions"
	}
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, strconv.Quote(name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return "the module exports " + strings.Join(shown, ", ")
}

func parseArguments(name string, typ host.FuncType, args []string) ([]any, error) {
	if len(args) != len(typ.Params) {
		return nil, usagef("%q is a %s: expected %d arguments, got %d", name, typ, len(typ.Params), len(args))
	}
	values := make([]any, len(args))
	for i, t := range typ.Params {
		var ok bool
		if values[i], ok = parseValue(t, args[i]); !ok {
			return nil, usagef("argument %d of %q: expected a value of type %s, got %q", i+1, name, t, args[i])
		}
	}
	return values, nil
}

func (e *entry) call(ctx context.Context, store *host.Store, inst *host.Instance) ([]any, error) {
	if e.argv != nil {
		address, err := writeArgv(store, inst, e.argv)
		if err != nil {
			return nil, err
		}
		e.args = []any{len(e.argv), address}
	}
	for i, name := range e.calls {
		if i == len(e.calls)-1 {
			return inst.Call(ctx, name, e.args...)
		}
		if _, err := inst.Call(ctx, name); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// writeArgv lays out strings as C's main expects them, for a program in the IR.
// If the wasm target has compiled that, they go in the part of its memory that is the host's.
func writeArgv(store *host.Store, inst *host.Instance, argv []string) (address uint64, err error) {
	const hostStart, hostEnd = 4096, host.PageSize
	bytes := trial.ArgvBytes(argv, hostStart)
	if memory, ok := inst.Export("memory").(*host.Memory); ok && inst.Global("__heap_base") != nil {
		if len(bytes) > min(hostEnd, len(memory.UnsafeBytes()))-hostStart {
			return 0, errors.New("the arguments do not fit in the part of the module's memory that is kept for them")
		}
		copy(memory.UnsafeBytes()[hostStart:], bytes)
		return hostStart, nil
	}
	data, err := store.NewData(uint64(len(bytes)))
	if err != nil {
		return 0, err
	}
	return data.Address(), store.WriteRaw(data.Address(), trial.ArgvBytes(argv, data.Address()))
}

// finish prints the results of an invoked function. That of main is the exit status.
func (e *entry) finish(out io.Writer, results []any) error {
	for _, result := range results {
		if e.invoked {
			if _, err := fmt.Fprintln(out, formatValue(result)); err != nil {
				return err
			}
		} else if status, ok := result.(int32); ok && e.calls[len(e.calls)-1] == "main" {
			return exitStatus(status)
		}
	}
	return nil
}
