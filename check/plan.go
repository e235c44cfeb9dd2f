package check

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/sinter/sinter/check/internal/gen"
	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/internal/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/vm"
	"github.com/sinter/sinter/internal/wasip1"
	"github.com/sinter/sinter/targets"
)

// A call with made-up arguments is left out if it takes more than this.
const (
	libraryFuel     = 200_000 // instructions
	libraryPages    = 256     // beyond those that a memory starts with
	libraryElements = 1 << 16 // likewise for a table
)

// Each export of a library gets this many calls, unless it has no parameters.
const (
	boundaryCalls = 36
	randomCalls   = 24
)

// initializer is the export with which a WASI library sets itself up.
const initializer = "_initialize"

// prepare makes the plan. Its first run is the only one that meets the real world.
func (j *job) prepare(in *Input) error {
	exports := func(name string) bool { return j.exportSig(name) != nil }
	replay, err := readScript(j.source)
	var prelude, calls []trial.Call
	if exports(initializer) && in.Invoke != initializer && in.Invoke != "_start" {
		prelude = []trial.Call{{Export: initializer}}
	}
	switch argv := append([]string{filepath.Base(in.Name)}, in.Argv[min(1, len(in.Argv)):]...); {
	case in.Invoke != "":
		call, err := j.invocation(in.Invoke, in.Args)
		if err != nil {
			return err
		}
		calls = append(calls, call)
	case err != nil:
		return err
	case replay != nil:
		return j.adopt(replay)
	case exports("_start") && len(j.exportSig("_start").Params) == 0:
		prelude, calls = nil, []trial.Call{{Export: "_start"}}
	case exports("main") && len(j.exportSig("main").Params) == 0:
		calls = []trial.Call{{Export: "main"}}
	case exports("main") && j.binary == nil && slices.Equal(j.exportSig("main").Params, []ssa.Type{ssa.I32, ssa.I64}):
		calls = []trial.Call{{Export: "main", Argv: argv}}
	default:
		j.fuel = libraryFuel
		if calls = libraryCalls(j.module, gen.Random(in.Seed)); calls == nil && prelude == nil && !j.module.HasStart {
			return errors.New("nothing to check: the module exports no function, and has no start function")
		}
	}
	return j.rehearse(prelude, calls, wasiConfig(in))
}

func (j *job) exportSig(name string) *ssa.Sig {
	for _, e := range j.module.Exports {
		if e.Name == name && e.Kind == ssa.OfFunc {
			return j.module.FuncSig(e.Index)
		}
	}
	return nil
}

func (j *job) invocation(name string, args []any) (trial.Call, error) {
	call, sig := trial.Call{Export: name}, j.exportSig(name)
	if sig == nil {
		return call, fmt.Errorf("no function is exported as %q", name)
	}
	if len(args) != len(sig.Params) {
		return call, fmt.Errorf("%q takes %d arguments, not %d", name, len(sig.Params), len(args))
	}
	for i, t := range sig.Params {
		bits, ok := bitsOf(t, args[i])
		if !ok {
			return call, fmt.Errorf("argument %d of %q: cannot use %v (%[3]T) as %v", i+1, name, args[i], t)
		}
		call.Args = append(call.Args, bits[:vm.Slots(t)]...)
	}
	return call, nil
}

func bitsOf(t ssa.Type, value any) (bits ssa.Bits, ok bool) {
	switch v := reflect.ValueOf(value); {
	case value == nil:
		return bits, t.IsRef()
	case t == ssa.V128:
		vector, ok := value.(host.Vector)
		return ssa.Bits{binary.LittleEndian.Uint64(vector[:]), binary.LittleEndian.Uint64(vector[8:])}, ok
	case t == ssa.F32 && v.CanFloat():
		return ssa.Bits{uint64(math.Float32bits(v.Convert(reflect.TypeFor[float32]()).Interface().(float32)))}, true
	case t == ssa.F64 && v.CanFloat():
		return ssa.Bits{math.Float64bits(v.Float())}, true
	case t == ssa.I32 && v.CanInt():
		return ssa.Bits{uint64(uint32(v.Int()))}, math.MinInt32 <= v.Int() && v.Int() <= math.MaxUint32
	case t == ssa.I64 && v.CanInt():
		return ssa.Bits{uint64(v.Int())}, true
	case t.IsInt() && v.CanUint():
		return ssa.Bits{v.Uint()}, t == ssa.I64 || v.Uint() <= math.MaxUint32
	}
	return bits, false
}

// libraryCalls calls the exports by turns, so that each sees what the others leave. The
// boundary calls of a function with two parameters try every pair of the first six values.
func libraryCalls(m *ssa.Module, random gen.Random) (calls []trial.Call) {
	for round := range boundaryCalls + randomCalls {
		for _, e := range m.Exports {
			if e.Kind != ssa.OfFunc || e.Name == initializer {
				continue
			}
			call, params := trial.Call{Export: e.Name}, m.FuncSig(e.Index).Params
			for i, t := range params {
				bits := random.Value(t)
				if edges := gen.Boundaries(t); round < boundaryCalls && (len(params) > 1 || round < len(edges)) {
					bits = edges[(round+i*(round/len(edges)))%len(edges)]
				}
				call.Args = append(call.Args, bits[:vm.Slots(t)]...)
			}
			if len(params) > 0 || round%(boundaryCalls+randomCalls-1) == 0 {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

func wasiConfig(in *Input) wasip1.Config {
	config := wasip1.Config{Args: in.Argv, Env: in.Env, Stdin: in.Stdin}
	for _, dir := range in.Dirs {
		config.Dirs = append(config.Dirs, wasip1.Dir(dir))
	}
	return config
}

// rehearse makes the calls once, and keeps those that finish. The interpreter does that
// if the calls are made up or could do what is undefined, and otherwise machine code.
func (j *job) rehearse(prelude, calls []trial.Call, config wasip1.Config) error {
	j.say("making the first run")
	engine, interpreted := j.interpreter(j.module), true
	if j.binary != nil && j.fuel == 0 {
		if native, release, err := j.plainCode(); err == nil {
			defer release()
			engine, interpreted = native, false
		}
	}
	var system *wasip1.System
	closeSystem := func() {
		if system != nil {
			system.Close()
		}
	}
	defer closeSystem()
	ctx, cancel := context.WithTimeout(j.ctx, j.timeout)
	defer cancel()
	r, err := trial.Rehearse(ctx, engine, prelude, calls, func() (_ trial.Recorder, err error) {
		closeSystem()
		system, err = wasip1.New(config)
		return recorder(system), err
	})
	if err != nil {
		return err
	}
	if j.plan = &r.Plan; interpreted {
		j.rehearsed = r.Outcome
	}
	for _, d := range r.Dropped {
		j.doubts = append(j.doubts, fmt.Sprintf("%s: %s", describeCall(j.module, &d.Call), d.Reason))
	}
	if n := len(r.Dropped); n > 0 && r.Dropped[n-1].Reason == trial.OutOfTime && len(calls) > 1 {
		j.doubts = append(j.doubts, "no time was left for the calls after that")
	}
	return nil
}

// plainCode compiles the program for the host's CPU, without optimizing.
func (j *job) plainCode() (*trial.Own, func(), error) {
	if err := host.CheckNative(); err != nil {
		return nil, nil, err
	}
	options := core.Options{Target: targets.Host(), Level: core.O0, Jobs: j.jobs, Verify: true}
	program, err := j.compile(j.module, options)
	if err != nil {
		return nil, nil, err
	}
	loaded, release, err := vm.Native.Load((*compiled.Program)(program))
	return trial.Native(loaded), release, err
}

// recorder makes calls of WASI on a system.
func recorder(system *wasip1.System) trial.Recorder {
	return func(ctx context.Context, e *trial.Event, memory []byte) error {
		i := slices.IndexFunc(wasip1.Funcs, func(f *wasip1.Func) bool { return f.Name == e.Func && len(f.Params) == len(e.Args) })
		if i < 0 {
			return fmt.Errorf("the module calls %q with %d arguments, which is no function of WASI", e.Func, len(e.Args))
		}
		var before []trial.Patch
		system.Watch = func(address uint32, touched []byte) {
			before = append(before, trial.Patch{Address: address, Bytes: bytes.Clone(touched)})
		}
		errno, err := wasip1.Funcs[i].Call(ctx, system, memory, e.Args)
		e.Errno = uint64(errno)
		for _, old := range before {
			now, span := memory[old.Address:][:len(old.Bytes)], trial.Span{Address: old.Address, Size: uint32(len(old.Bytes))}
			if start, end := differingRange(old.Bytes, now); start < end {
				e.Writes = append(e.Writes, trial.Patch{Address: old.Address + uint32(start), Bytes: bytes.Clone(now[start:end])})
			} else if strings.HasPrefix(e.Func, "path_") && !slices.Contains(e.Reads, span) {
				e.Reads = append(e.Reads, span)
			}
		}
		return err
	}
}

// differingRange returns the least range outside which two slices of one length are equal.
func differingRange(a, b []byte) (start, end int) {
	if bytes.Equal(a, b) {
		return 0, 0
	}
	for end = len(a); a[end-1] == b[end-1]; end-- {
	}
	for a[start] == b[start] {
		start++
	}
	return start, end
}
