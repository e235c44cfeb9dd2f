package reactor

import (
	"bytes"
	"sync/atomic"

	"github.com/sinter/sinter/core"
)

// Input says how to read and compile the first file of a request.
type Input struct {
	Name     string   `json:"name"`
	Level    *int     `json:"level,omitempty"` // 0, 1 or 2
	Disable  []string `json:"disable,omitempty"`
	Features string   `json:"features,omitempty"` // "2.0" or "3.0"
	Verify   bool     `json:"verify,omitempty"`
	Stress   bool     `json:"stress,omitempty"`
	Built    bool     `json:"built,omitempty"` // the file is a builder's script
}

var features = map[string]core.Features{"": 0, "2.0": core.Wasm2, "3.0": core.Wasm3}

// InputOf returns the Input that stands for a name and some options.
func InputOf(name string, o core.Options) Input {
	in := Input{Name: name, Disable: o.Disable, Verify: o.Verify, Stress: o.Stress}
	if o.Level != 0 {
		in.Level = new(int(o.Level - core.O0))
	}
	if o.Features == core.Wasm2 {
		in.Features = "2.0"
	}
	return in
}

func (in *Input) options() (core.Options, error) {
	o := core.Options{Disable: in.Disable, Verify: in.Verify, Stress: in.Stress}
	if in.Level != nil {
		if *in.Level < 0 || *in.Level > 2 {
			return o, usagef("unknown level %d: expected 0, 1 or 2", *in.Level)
		}
		o.Level = core.O0 + core.Level(*in.Level)
	}
	var known bool
	if o.Features, known = features[in.Features]; !known {
		return o, usagef("unknown features %q: expected 2.0 or 3.0", in.Features)
	}
	if err := o.Check(); err != nil {
		return o, usageError{err}
	}
	return o, nil
}

// parsed is the latest input. An editor sends the same one to several commands in turn.
var parsed atomic.Pointer[parsedInput]

type parsedInput struct {
	Input
	source []byte
	module *core.Module
}

func (p *parsedInput) matches(in Input, source []byte) bool {
	return p.Name == in.Name && p.Built == in.Built && p.Features == in.Features && bytes.Equal(p.source, source)
}

// parse reads the request's first file, and returns it with the options that the input stands for.
func (c *Call) parse(in Input) (*core.Module, core.Options, error) {
	o, err := in.options()
	if err != nil {
		return nil, o, err
	}
	if len(c.Files) == 0 {
		return nil, o, usagef("the request has no file to compile")
	}
	source := c.Files[0]
	if p := parsed.Load(); p != nil && p.matches(in, source) {
		return p.module, o, nil
	}
	parsed.Store(nil)
	opened.Store(nil)
	var m *core.Module
	if in.Built {
		m, err = play(in.Name, source)
	} else {
		m, err = core.Parse(c, in.Name, source, o)
	}
	if err == nil {
		parsed.Store(&parsedInput{in, source, m})
	}
	return m, o, err
}
