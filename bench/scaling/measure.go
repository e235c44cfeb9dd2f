package main

import (
	"context"
	"errors"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/text"
)

// module is an input for the compiler.
type module struct {
	name  string
	bytes []byte
	funcs int64 // at least as many as it has
}

// newModule leaves IR and Octave as they are, and assembles WebAssembly.
func newModule(source string) (module, error) {
	funcs := int64(strings.Count(source, "func"))
	if strings.HasPrefix(source, "sir 1\n") {
		return module{"scaling.sir", []byte(source), funcs}, nil
	}
	if strings.HasPrefix(source, scriptMark) {
		return module{"scaling.m", []byte(source), funcs}, nil
	}
	binary, err := text.Assemble([]byte(source), wasm.Features3)
	if err != nil {
		return module{}, err
	}
	return module{"scaling.wasm", binary.Bytes, funcs}, nil
}

// cost is what one compilation took.
type cost struct {
	time  time.Duration // of the CPU
	bytes int64         // allocated
	looks int64         // at the deadline, which come at a steady rate of work
	deaf  time.Duration // the longest time between two of them
}

var errOverCap = errors.New("the compiler went over its cap")

// meter is a context that measures the compiler whenever that looks at it, and is done past a cap.
type meter struct {
	context.Context
	cost
	limit     cost // of bytes and looks, unless zero
	start     cost
	allocated [1]metrics.Sample
}

func (m *meter) read() cost {
	m.allocated[0].Name = "/gc/heap/allocs:bytes"
	metrics.Read(m.allocated[:])
	return cost{time: cpuTime(), bytes: int64(m.allocated[0].Value.Uint64())}
}

func (m *meter) Err() error {
	now := m.read()
	elapsed := now.time - m.start.time
	m.cost = cost{elapsed, now.bytes - m.start.bytes, m.looks + 1, max(m.deaf, elapsed-m.time)}
	if m.limit.bytes > 0 && m.bytes > m.limit.bytes || m.limit.looks > 0 && m.looks > m.limit.looks {
		return errOverCap
	}
	return nil
}

// compile compiles m on one worker, and stops at the limit.
func (m module) compile(options core.Options, limit cost) (cost, error) {
	ctx := &meter{Context: context.Background(), limit: limit}
	ctx.start, options.Jobs = ctx.read(), 1
	if _, err := core.Compile(ctx, m.name, m.bytes, options); err != nil {
		return ctx.cost, err
	}
	err := ctx.Err()
	return ctx.cost, err
}
