package reactor

import (
	"bytes"
	"reflect"
	"sync/atomic"

	"github.com/sinter/sinter/internal/compiled"
	"github.com/sinter/sinter/internal/explain"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/targets"
)

// Explain is the parameters of the command "explain".
type Explain struct {
	Input
	Target string `json:"target"`
	// Func is a function's name or index. Without it, the first export that has a body is explained.
	Func   any  `json:"func,omitempty"`
	Graphs bool `json:"graphs,omitempty"`
}

// Explanation is the result of the command "explain".
type Explanation struct {
	Funcs []FuncInfo `json:"funcs"`
	// Chosen is the function that the rest is about. It is nil if none has a body.
	Chosen *FuncInfo `json:"func,omitempty"`
	*explain.Func
}

// FuncInfo describes a function that has a body.
type FuncInfo struct {
	Index   uint32   `json:"index"`
	Name    string   `json:"name"`
	Size    int      `json:"size"`
	Exports []string `json:"exports"`
}

// opened is the latest module to be explained, kept so that going from one of
// its functions to the next does not mean reading it again.
var opened atomic.Pointer[openModule]

type openModule struct {
	input  Input
	source []byte
	explain.Explainer
}

func (c *Call) open(in Input) (explain.Explainer, error) {
	if o := opened.Load(); o != nil && len(c.Files) > 0 && reflect.DeepEqual(o.input, in) && bytes.Equal(o.source, c.Files[0]) {
		return o, nil
	}
	opened.Store(nil)
	options, err := in.options()
	if err != nil {
		return nil, err
	}
	m, err := c.parse(in, options)
	if err != nil {
		return nil, err
	}
	e, err := explain.Open(c, (*compiled.Module)(m), options)
	if err == nil {
		opened.Store(&openModule{in, c.Files[0], e})
	}
	return e, err
}

func explainFunc(c *Call, params Explain) (*Explanation, error) {
	target, err := targets.Lookup(params.Target)
	if err != nil {
		return nil, usageError{err}
	}
	if _, isCPU := target.(mach.Target); !isCPU {
		return nil, usagef("cannot explain for the target %q: expected a CPU", params.Target)
	}
	e, err := c.open(params.Input)
	if err != nil {
		return nil, err
	}
	result := &Explanation{Funcs: listFuncs(e.Module())}
	if result.Chosen, err = choose(result.Funcs, params.Func); result.Chosen != nil {
		result.Func, err = e.Func(c, result.Chosen.Index, target, params.Graphs)
	}
	return result, err
}

func listFuncs(m *ssa.Module) []FuncInfo {
	exports := map[uint32][]string{}
	for _, e := range m.Exports {
		if e.Kind == ssa.OfFunc {
			exports[e.Index] = append(exports[e.Index], e.Name)
		}
	}
	funcs := []FuncInfo{}
	for i, decl := range m.Funcs {
		if index := uint32(i); !decl.Imported {
			funcs = append(funcs, FuncInfo{index, m.FuncName(index), decl.Size, append([]string{}, exports[index]...)})
		}
	}
	return funcs
}

func choose(funcs []FuncInfo, wanted any) (*FuncInfo, error) {
	var exported *FuncInfo
	for i := range funcs {
		f := &funcs[i]
		if wanted == f.Name || wanted == float64(f.Index) || wanted == nil && f.Name == "script()" { // Octave's main only calls it
			return f, nil
		}
		for _, name := range f.Exports {
			if exported == nil && (wanted == nil || wanted == name) {
				exported = f
			}
		}
	}
	switch {
	case exported == nil && wanted != nil:
		return nil, usagef("the module has no body for the function %#v", wanted)
	case exported == nil && len(funcs) > 0:
		return &funcs[0], nil
	}
	return exported, nil
}
