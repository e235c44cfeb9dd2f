package reactor

import (
	"bytes"
	"encoding/binary"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/core/explain"
	"github.com/sinter/sinter/core/output"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/text"
	"github.com/sinter/sinter/targets"
)

// assemble replies with the input as a WebAssembly binary, not optimized, or with no file if it is in another language.
func assemble(c *Call, in Input) (any, error) {
	if _, _, err := c.parse(in); err != nil || in.Built {
		return nil, err
	}
	switch compiled.LanguageOf(in.Name, c.Files[0]) {
	case compiled.WasmBinary:
		c.Out = c.Files[:1]
	case compiled.WasmText:
		binary, err := text.Assemble(c.Files[0], wasm.Features3)
		if err != nil {
			return nil, err
		}
		c.Out = [][]byte{binary.Bytes}
	}
	return nil, nil
}

// progress tells the host two 32-bit numbers: the steps so far, and the most that there can be.
func (c *Call) progress(done, total int) {
	c.Ask("progress", binary.LittleEndian.AppendUint64(nil, uint64(done)|uint64(total)<<32))
}

// reportProgress counts each function that is begun as a step.
func (c *Call) reportProgress(m *core.Module) func(core.Step) {
	begun, total := 0, 0
	for _, f := range (*compiled.Module)(m).SSA().Funcs {
		if !f.Imported {
			total++
		}
	}
	first := core.Passes()[0].Name
	return func(s core.Step) {
		if s.Pass == first && begun < total {
			begun++
			c.progress(begun, total)
		}
	}
}

// Build is the parameters of the command "build", whose reply has one file.
type Build struct {
	Input
	Target   string `json:"target"`
	Emit     string `json:"emit"`
	After    string `json:"after,omitempty"`
	Prefix   string `json:"prefix,omitempty"`
	Remarks  bool   `json:"remarks,omitempty"`
	Progress bool   `json:"progress,omitempty"`
}

// Built is the result of the command "build".
type Built struct {
	Remarks []Remark `json:"remarks"`
	Header  string   `json:"header,omitempty"` // for C, of an object
}

// Remark is a core.Remark.
type Remark = explain.Remark

func collect(remarks *[]Remark) func(core.Remark) {
	return func(r core.Remark) {
		*remarks = append(*remarks, Remark{Position: Position(r.Position), Pass: r.Pass, Func: r.Func, Applied: r.Applied, Message: r.Message})
	}
}

func build(c *Call, b Build) (*Built, error) {
	o, err := b.options()
	if err != nil {
		return nil, err
	}
	if o.Target, err = targets.Lookup(b.Target); err != nil {
		return nil, usageError{err}
	}
	o.StopAfter, o.Prefix = b.After, b.Prefix
	format, err := output.Choose(b.Emit, b.Target, &o)
	if err != nil {
		return nil, usageError{err}
	}
	if format.Precompiled {
		return nil, usagef("cannot emit a module for %s: use --target wasm, or the Go command to precompile", b.Target)
	}
	built := &Built{Remarks: []Remark{}}
	if b.Remarks {
		o.OnRemark = collect(&built.Remarks)
	}
	if err := o.Check(); err != nil {
		return nil, usageError{err}
	}
	m, _, err := c.parse(b.Input)
	if err != nil {
		return nil, err
	}
	if b.Progress {
		o.OnPass = c.reportProgress(m)
	}
	program, err := output.Compile(c, m, o)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	built.Header = program.CHeader()
	err = format.Write(program, &out)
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
