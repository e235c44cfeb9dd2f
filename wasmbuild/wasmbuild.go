// Package wasmbuild builds the compiler, with its targets and its interpreter,
// as one wasip1 reactor, and hosts that under wazero. The npm package is made
// around the same module.
//
// # The call interface
//
// Requests, replies and questions are lists of byte strings, called parts. The
// module hands over a list as the address of a table of 32-bit words: the number
// of parts, then the address and the size of each. After _initialize, a host uses:
//
//	export sinter_version() i32       must be Version
//	export sinter_part(size i32) i32  adds a part to the request; returns where to write it
//	export sinter_call() i32          runs the request; returns the reply, valid until the next sinter_part
//	import sinter.ask(table i32) i32  a topic, then parts that the host may write to; 0 stops the command
//	import sinter.interrupted() i32   polled during long work; 1 stops the command
//
// A request is a command's name, its parameters as JSON, then any files. A reply
// is JSON, with either "result" or "error", then any files. The commands are
// listed in docs/wasmbuild.md.
package wasmbuild

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/sinter/sinter/internal/reactor"
	"github.com/sinter/sinter/internal/selfsource"
)

// Version numbers the call interface. A new command or field does not change it.
const Version = reactor.Version

// Core is the module, ready to run under wazero. It is safe for concurrent use:
// each call in progress has an instance of its own.
type Core struct {
	cache    wazero.CompilationCache // nil if there is no folder for one
	runtime  wazero.Runtime
	compiled wazero.CompiledModule

	mu   sync.Mutex
	idle []*instance
}

// Load prepares the result of [Module]. Wazero's code for it is cached on disk.
func Load(ctx context.Context) (*Core, error) {
	module, err := Module(ctx)
	if err != nil {
		return nil, err
	}
	c, config := new(Core), wazero.NewRuntimeConfig()
	if entry, err := selfsource.CacheEntry(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(entry, "wazero")); err == nil {
			c.cache, config = cache, config.WithCompilationCache(cache)
		}
	}
	c.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	if err := c.start(ctx, module); err != nil {
		c.Close()
		return nil, fmt.Errorf("loading the compiler's WebAssembly build: %w", err)
	}
	return c, nil
}

func (c *Core) start(ctx context.Context, module []byte) (err error) {
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, c.runtime); err != nil {
		return err
	}
	i32 := []api.ValueType{api.ValueTypeI32}
	if _, err := c.runtime.NewHostModuleBuilder("sinter").
		NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(ask), i32, i32).Export("ask").
		NewFunctionBuilder().WithGoFunction(api.GoFunc(interrupted), nil, i32).Export("interrupted").
		Instantiate(ctx); err != nil {
		return err
	}
	if c.compiled, err = c.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), module); err != nil {
		return err
	}
	first, err := c.instantiate(ctx)
	if err == nil {
		c.idle = append(c.idle, first)
	}
	return err
}

// Close frees the module and its instances. No call may be in progress.
func (c *Core) Close() error {
	ctx := context.Background()
	err := c.runtime.Close(ctx)
	if c.cache != nil {
		err = errors.Join(err, c.cache.Close(ctx))
	}
	return err
}

// Request is something for the module to do.
type Request struct {
	Command string
	Params  any // sent as JSON
	Files   [][]byte

	// OnAsk, if not nil, answers the command's questions. The parts lie in the
	// module's memory: it may write to them, and must not keep them. An error
	// stops the command, and is that of [Core.Call].
	OnAsk func(topic string, parts [][]byte) error
}

// Call runs a command, decodes its result into result unless that is nil, and
// returns its files. A fault in the input is a *core.Error, and one in the
// compiler a *core.InternalError. If ctx ends the command, the error is ctx's.
func (c *Core) Call(ctx context.Context, request Request, result any) (files [][]byte, err error) {
	params, err := json.Marshal(request.Params)
	if err != nil {
		return nil, err
	}
	inst, err := c.acquire(ctx)
	if err != nil {
		return nil, err
	}
	asked := &questions{answer: request.OnAsk}
	parts := append([][]byte{[]byte(request.Command), params}, request.Files...)
	reply, err := inst.exchange(context.WithValue(ctx, questionsKey{}, asked), parts)
	c.release(inst, err == nil)
	if err := cmp.Or(asked.err, ctx.Err(), err); err != nil {
		return nil, err
	}
	outcome := reactor.Outcome[any]{Result: result}
	if err := json.Unmarshal(reply[0], &outcome); err != nil {
		return nil, err
	}
	if outcome.Error != nil {
		return nil, outcome.Error.Err()
	}
	return reply[1:], nil
}

type instance struct {
	module     api.Module
	part, call api.Function
	stderr     bytes.Buffer // where the Go runtime explains a crash
}

func (c *Core) instantiate(ctx context.Context) (*instance, error) {
	inst := new(instance)
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").
		WithStderr(&inst.stderr).WithSysNanotime().WithSysWalltime()
	m, err := c.runtime.InstantiateModule(ctx, c.compiled, config)
	if err != nil {
		return nil, err
	}
	version := m.ExportedFunction("sinter_version")
	if version == nil {
		return nil, errors.New("the module is not Sinter's: it does not export sinter_version")
	}
	got, err := version.Call(ctx)
	if err == nil && got[0] != Version {
		err = fmt.Errorf("the module has version %d of the call interface: expected %d", got[0], Version)
	}
	inst.module, inst.part, inst.call = m, m.ExportedFunction("sinter_part"), m.ExportedFunction("sinter_call")
	return inst, err
}

func (c *Core) acquire(ctx context.Context) (*instance, error) {
	c.mu.Lock()
	if n := len(c.idle) - 1; n >= 0 {
		defer c.mu.Unlock()
		inst := c.idle[n]
		c.idle = c.idle[:n]
		return inst, nil
	}
	c.mu.Unlock()
	return c.instantiate(ctx)
}

// maxIdleMemory is the most that an idle instance may hold on to, since its memory cannot shrink.
const maxIdleMemory = 512 << 20

func (c *Core) release(inst *instance, sound bool) {
	if !sound || inst.module.Memory().Size() > maxIdleMemory {
		inst.module.Close(context.Background())
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, inst)
}

func (inst *instance) exchange(ctx context.Context, request [][]byte) ([][]byte, error) {
	for _, part := range request {
		address, err := inst.part.Call(ctx, uint64(len(part)))
		if err != nil {
			return nil, inst.crash(err)
		}
		inst.module.Memory().Write(uint32(address[0]), part)
	}
	table, err := inst.call.Call(ctx)
	if err != nil {
		return nil, inst.crash(err)
	}
	reply := partsAt(inst.module, table[0])
	for i := range reply {
		reply[i] = bytes.Clone(reply[i])
	}
	return reply, nil
}

func (inst *instance) crash(err error) error {
	return fmt.Errorf("the compiler's WebAssembly build stopped: %s%w", inst.stderr.Bytes(), err)
}

func partsAt(m api.Module, table uint64) [][]byte {
	count, _ := m.Memory().ReadUint32Le(uint32(table))
	entries, _ := m.Memory().Read(uint32(table)+4, 8*count)
	parts := make([][]byte, count)
	for i := range parts {
		parts[i], _ = m.Memory().Read(binary.LittleEndian.Uint32(entries[8*i:]), binary.LittleEndian.Uint32(entries[8*i+4:]))
	}
	return parts
}

type (
	questionsKey struct{}
	questions    struct {
		answer func(topic string, parts [][]byte) error
		err    error
	}
)

func ask(ctx context.Context, m api.Module, stack []uint64) {
	q := ctx.Value(questionsKey{}).(*questions)
	if q.answer != nil && q.err == nil {
		parts := partsAt(m, stack[0])
		q.err = q.answer(string(parts[0]), parts[1:])
	}
	stack[0] = truth(q.err == nil)
}

func interrupted(ctx context.Context, stack []uint64) { stack[0] = truth(ctx.Err() != nil) }

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
