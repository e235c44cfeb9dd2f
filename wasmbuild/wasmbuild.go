// Package wasmbuild builds the compiler, with its targets and its interpreter,
// as one WebAssembly module, and runs that under wazero. It writes the same bytes
// as the native build. The npm package is made around the same module.
package wasmbuild

import (
	"cmp"
	"context"
	"runtime"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/wasmbuild/internal/reactor"
	"github.com/sinter/sinter/wasmbuild/internal/reactor/client"
)

// Module returns the compiler as a wasip1 reactor: the file that the environment
// variable SINTER_CORE_WASM names, or else a build of the very source that this
// program was made from. docs/wasmbuild.md describes its versioned call interface.
//
// The first build needs the go command and that source: in Go's module cache, to which
// it is downloaded if need be, or in the checkout that the program was built from. It is kept
// in the folder "sinter" of [os.UserCacheDir]. Any number of processes may ask for it at once.
func Module(ctx context.Context) ([]byte, error) { return client.Module(ctx) }

// Compiler is the module, ready to run. It is safe for concurrent use: each call
// in progress has an instance of its own.
type Compiler struct{ client *client.Client }

// Load prepares the result of [Module]. Wazero's code for it is cached on disk.
func Load(ctx context.Context) (*Compiler, error) {
	c, err := client.Load(ctx)
	if err != nil {
		return nil, err
	}
	return &Compiler{c}, nil
}

// Close frees the module and its instances. No call may be in progress.
func (c *Compiler) Close() error { return c.client.Close() }

// Options are the flags of "sinter build". The zero value asks for a fully
// optimized executable for this CPU.
type Options struct {
	// Target and Emit take the values of --target and --emit.
	Target, Emit string

	// These mean what they do in [core.Options].
	Prefix    string
	Level     core.Level
	Disable   []string
	StopAfter string
	Features  core.Features
	Verify    bool
}

// Result is what a build wrote.
type Result struct {
	Bytes   []byte
	CHeader string // of an object that needs one
}

// Build compiles a source, whose name says what language text is in. A fault in
// the source is a [*core.Error], and one in the compiler a [*core.InternalError].
// If ctx ends the build, the error is ctx's.
func (c *Compiler) Build(ctx context.Context, name string, source []byte, o Options) (*Result, error) {
	options := core.Options{Level: o.Level, Disable: o.Disable, Features: o.Features, Verify: o.Verify}
	if err := options.Check(); err != nil {
		return nil, err
	}
	params := reactor.Build{
		Input:  reactor.InputOf(name, options),
		Target: cmp.Or(o.Target, runtime.GOARCH), Emit: o.Emit, After: o.StopAfter, Prefix: o.Prefix,
	}
	var built reactor.Built
	files, err := c.client.Call(ctx, client.Request{Command: "build", Params: params, Files: [][]byte{source}}, &built)
	if err != nil {
		return nil, err
	}
	return &Result{files[0], built.Header}, nil
}
