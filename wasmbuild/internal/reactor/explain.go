package reactor

import (
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/core/explain"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/program/compiled"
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
type FuncInfo = explain.FuncInfo

// opened is the latest module to be explained, kept so that going from one of
// its functions to the next does not mean preparing it again.
var opened atomic.Pointer[openModule]

type openModule struct {
	input  Input
	module *compiled.Module
	*core.Explainer
}

func (c *Call) open(in Input) (*openModule, error) {
	m, options, err := c.parse(in)
	if err != nil {
		return nil, err
	}
	o := &openModule{input: in, module: (*compiled.Module)(m)}
	if last := opened.Load(); last != nil && last.module == o.module && reflect.DeepEqual(last.input, in) {
		return last, nil
	}
	opened.Store(nil)
	if o.Explainer, err = m.Explainer(c, options); err == nil {
		opened.Store(o)
	}
	return o, err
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
	result := &Explanation{Funcs: e.Funcs()}
	wanted := params.Func
	if source := e.module.Source(); wanted == nil && source.Script != nil {
		wanted = ownCode(source, result.Funcs)
	}
	if result.Chosen, err = choose(result.Funcs, wanted); result.Chosen != nil {
		result.Func, err = e.Func(c, result.Chosen.Index, target, params.Graphs)
	}
	return result, err
}

// ownCode names a script's body, or the biggest version of a function file's function. Their exports only call those.
func ownCode(source *compiled.Source, funcs []FuncInfo) (name any) {
	stem, size := "script", -1
	if export := source.Script.Export; export != nil {
		stem = export.Name
	}
	for _, f := range funcs {
		if strings.HasPrefix(f.Name, stem+"(") && f.Size > size {
			name, size = f.Name, f.Size
		}
	}
	return name
}

func choose(funcs []FuncInfo, wanted any) (*FuncInfo, error) {
	var exported *FuncInfo
	for i := range funcs {
		f := &funcs[i]
		if wanted == f.Name || wanted == float64(f.Index) {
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
