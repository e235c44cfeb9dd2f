package main

import (
	"context"
	"fmt"
	"io"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/internal/program"
	"github.com/sinter/sinter/internal/ssa"
)

// entry is how to start a guest, once it has been instantiated.
type entry struct {
	program.Entry
	argv    []string
	invoked bool  // the user chose the function, and wants its results
	args    []any // of that function
}

// commandEntry returns the entry that runs the whole program.
func commandEntry(m *ssa.Module, argv []string) (*entry, error) {
	e, err := program.Command(m)
	if err != nil {
		return nil, fmt.Errorf("%w; to call a function, name it with --invoke", err)
	}
	return &entry{Entry: e, argv: argv}, nil
}

// invokedEntry returns the entry for --invoke.
func invokedEntry(m *ssa.Module, name string, args []string) (*entry, error) {
	e, err := program.Invoke(m, name)
	if err != nil {
		return nil, err
	}
	params := m.FuncSig(e.Func.Index).Params
	if len(args) != len(params) {
		return nil, usagef("%q takes %v: expected %d arguments, got %d", name, params, len(params), len(args))
	}
	values := make([]any, len(args))
	for i, t := range params {
		var ok bool
		if values[i], ok = parseValue(t, args[i]); !ok {
			return nil, usagef("argument %d of %q: expected a value of type %s, got %q", i+1, name, t, args[i])
		}
	}
	return &entry{Entry: e, invoked: true, args: values}, nil
}

func (e *entry) call(ctx context.Context, inst *host.Instance) ([]any, error) {
	if e.Initializer != nil {
		if _, err := inst.Call(ctx, e.Initializer.Name); err != nil {
			return nil, err
		}
	}
	if e.Func == nil {
		return nil, nil
	}
	if !e.TakesArgv {
		return inst.Call(ctx, e.Func.Name, e.args...)
	}
	address, err := inst.WriteArgv(e.argv)
	if err != nil {
		return nil, err
	}
	return inst.Call(ctx, e.Func.Name, len(e.argv), address)
}

// finish prints the results of an invoked function, or returns the exit status of a command.
func (e *entry) finish(out io.Writer, results []any) error {
	if e.Status != program.NoStatus {
		return exitStatus(results[e.Status].(int32))
	}
	if !e.invoked {
		return nil
	}
	for _, result := range results {
		if _, err := fmt.Fprintln(out, formatValue(result)); err != nil {
			return err
		}
	}
	return nil
}
