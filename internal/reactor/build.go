package reactor

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/targets"
)

// Input says how to read and compile the first file of a request.
type Input struct {
	Name     string   `json:"name"`
	Level    *int     `json:"level,omitempty"` // 0, 1 or 2
	Disable  []string `json:"disable,omitempty"`
	Features string   `json:"features,omitempty"` // "2.0" or "3.0"
	Verify   bool     `json:"verify,omitempty"`
	Stress   bool     `json:"stress,omitempty"`
}

var features = map[string]core.Features{"": 0, "2.0": core.Wasm2, "3.0": core.Wasm3}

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
	return o, nil
}

func (c *Call) parse(name string, o core.Options) (*core.Module, error) {
	if err := o.Check(); err != nil {
		return nil, usageError{err}
	}
	if len(c.Files) == 0 {
		return nil, usagef("the request has no file to compile")
	}
	return core.Parse(c, name, c.Files[0], o)
}

// Build is the parameters of the command "build", whose reply has one file.
type Build struct {
	Input
	Target  string `json:"target"`
	Emit    string `json:"emit"`
	After   string `json:"after,omitempty"`
	Remarks bool   `json:"remarks,omitempty"`
}

// Built is the result of the command "build".
type Built struct {
	Remarks []Remark `json:"remarks"`
}

// Remark is a core.Remark.
type Remark struct {
	Position
	Pass    string `json:"pass"`
	Func    string `json:"func"`
	Applied bool   `json:"applied"`
	Message string `json:"message"`
}

func collect(remarks *[]Remark) func(core.Remark) {
	return func(r core.Remark) {
		*remarks = append(*remarks, Remark{Position(r.Position), r.Pass, r.Func, r.Applied, r.Message})
	}
}

var formats = map[string]func(*core.Program, io.Writer) error{
	"ir":  (*core.Program).WriteIR,
	"dot": (*core.Program).WriteFlowGraph,
	"asm": (*core.Program).WriteAssembly,
}

func build(c *Call, b Build) (*Built, error) {
	o, err := b.options()
	if err != nil {
		return nil, err
	}
	if o.Target, err = targets.Lookup(b.Target); err != nil {
		return nil, usageError{err}
	}
	write, known := formats[b.Emit]
	if !known {
		return nil, usagef("cannot emit %q: expected one of %s", b.Emit, strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
	}
	o.StopAfter, o.Listing = b.After, b.Emit == "asm"
	built := &Built{Remarks: []Remark{}}
	if b.Remarks {
		o.OnRemark = collect(&built.Remarks)
	}
	m, err := c.parse(b.Name, o)
	if err != nil {
		return nil, err
	}
	program, err := m.Compile(c, o)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = write(program, &out)
	c.Out = append(c.Out, out.Bytes())
	return built, err
}

// Description is the result of the command "describe".
type Description struct {
	Targets []string `json:"targets"`
	Passes  []Pass   `json:"passes"`
}

// Pass is a core.Pass.
type Pass struct {
	Name     string `json:"name"`
	Level    int    `json:"level"`
	LeavesIR bool   `json:"leavesIR"`
}

func describe(*Call, struct{}) (*Description, error) {
	d := &Description{Targets: targets.Names()}
	for _, p := range core.Passes() {
		d.Passes = append(d.Passes, Pass{p.Name, int(p.Level - core.O0), p.LeavesIR})
	}
	return d, nil
}
