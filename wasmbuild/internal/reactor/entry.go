package reactor

import (
	"fmt"

	"github.com/sinter/sinter/internal/octave/clib"
	"github.com/sinter/sinter/internal/program"
	"github.com/sinter/sinter/internal/program/compiled"
)

// FindEntry is the parameters of the command "entry", which says how to run a module. It fails
// for one that imports anything but WASI and the part of C's library that scripts use.
type FindEntry struct {
	Input
	Invoke *string `json:"invoke,omitempty"` // the export to call, in place of the whole program
}

// EntryPoint is the result of the command "entry". See program.Entry.
type EntryPoint struct {
	Initializer *string `json:"initializer,omitempty"`
	Func        *string `json:"func,omitempty"`
	TakesArgv   bool    `json:"takesArgv"`
	Status      int     `json:"status"`
	// Obstacle says why the module cannot be run as a whole, if it cannot. It is then a library.
	Obstacle string `json:"obstacle,omitempty"`
}

func findEntry(c *Call, params FindEntry) (*EntryPoint, error) {
	module, _, err := c.parse(params.Input)
	if err != nil {
		return nil, err
	}
	m := (*compiled.Module)(module).SSA()
	for _, x := range m.Imports {
		if !compiled.IsWASI(x) && !clib.Supplies(m, x) {
			return nil, fmt.Errorf("%s: unknown import %q %q: only WASI is supplied", params.Name, x.Module, x.Name)
		}
	}
	if params.Invoke != nil {
		e, err := program.Invoke(m, *params.Invoke)
		if err != nil {
			return nil, usageError{err}
		}
		return entryOf(e), nil
	}
	e, err := program.Command(m)
	if err != nil {
		return &EntryPoint{Status: program.NoStatus, Obstacle: err.Error()}, nil
	}
	return entryOf(e), nil
}

func entryOf(e program.Entry) *EntryPoint {
	result := &EntryPoint{TakesArgv: e.TakesArgv, Status: e.Status}
	if e.Initializer != nil {
		result.Initializer = &e.Initializer.Name
	}
	if e.Func != nil {
		result.Func = &e.Func.Name
	}
	return result
}
