package wasm_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/core/ir"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/targets/internal/wasm"
)

var seeds = flag.Uint64("seeds", 150, "number of random programs for each test")

// generator makes a function whose blocks branch anywhere, and whose variables
// are copied among themselves. All that happens goes into a running digest.
type generator struct {
	random *rand.Rand
	*ir.Func
	mix     *ir.Func
	state   *ir.Data
	slot    ir.Slot
	vars    []ir.Var
	fuel    ir.Var
	blocks  []*ir.Block
	pending []ir.Value // made earlier in this block, and used out of order
}

const memoryBytes = 32

func generate(seed uint64) *core.Module {
	b := ir.NewBuilder("random", nil)
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), state: b.Data("state", ir.Contents{Size: memoryBytes, Writable: true})}
	word := []ir.Type{ir.I64}
	g.mix = b.Func("mix", ir.Sig{Params: word, Results: []ir.Type{ir.I64, ir.I64}})
	old := g.mix.Load(ir.Load, ir.I64, g.mix.Addr(g.state), 0)
	digest := g.mix.Op(ir.Add, g.mix.Op(ir.Mul, old, g.mix.Int(ir.I64, 0x2545f4914f6cdd1d)), g.mix.Param(0))
	g.mix.Store(ir.Store, g.mix.Addr(g.state), 0, digest)
	g.mix.Return(g.mix.Op(ir.ShrU, digest, g.mix.Int(ir.I64, 40)), old)

	g.Func = b.Func("f", ir.Sig{Params: []ir.Type{ir.I64, ir.I64}, Results: word})
	b.Export("f", g.Func)
	g.slot, g.fuel = g.Slot(memoryBytes, 8), g.Var(ir.I64)
	g.Fill(g.Addr(g.slot), g.Int(ir.I32, 0), g.Int(ir.I64, memoryBytes))
	for i := range 2 + g.random.IntN(6) {
		if g.vars = append(g.vars, g.Var(ir.I64)); i < 2 {
			g.Set(g.vars[i], g.Param(i))
		}
	}
	for range 2 + g.random.IntN(24) {
		g.blocks = append(g.blocks, g.Block())
	}
	g.leave(-1)
	for i, block := range g.blocks {
		g.Begin(block)
		for range g.random.IntN(4) * g.random.IntN(4) {
			g.statement()
		}
		g.leave(i)
	}
	return must(b.Finish())
}

func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *generator) value() ir.Value {
	switch n := g.random.IntN(8); {
	case n == 0:
		return g.Int(ir.I64, pick[int64](g, 0, 0, 1, 7, -1, 1<<40))
	case n < 5 && len(g.pending) > 0:
		return pick(g, g.pending...)
	}
	return g.Get(pick(g, g.vars...))
}

func (g *generator) place() (ir.Value, int32) {
	return g.Addr(pick[ir.Symbol](g, g.state, g.slot)), 8 * g.random.Int32N(memoryBytes/8)
}

func (g *generator) statement() {
	keep := func(values ...ir.Value) { g.pending = append(g.pending, values...) }
	switch pointer, offset := g.place(); g.random.IntN(12) {
	case 0, 1, 2:
		keep(g.Op(pick(g, ir.Add, ir.Sub, ir.Xor, ir.Mul, ir.Rotl, ir.MulHighS, ir.MulHighU), g.value(), g.value()))
	case 3:
		keep(g.Load(ir.Load, ir.I64, pointer, offset))
	case 4:
		g.Store(ir.Store, pointer, offset, g.value())
	case 5:
		keep(g.Call(g.mix, g.value())...)
	case 6:
		keep(g.Op(ir.Select, g.condition(), g.value(), g.value()))
	case 7:
		if g.random.IntN(8) == 0 {
			keep(g.Op(ir.DivS, g.value(), g.value()))
		} else if g.random.IntN(8) == 0 {
			g.TrapIf(g.condition(), ir.TrapConversion)
		}
	default:
		g.Set(pick(g, g.vars...), g.value())
	}
}

func (g *generator) condition() ir.Value {
	return g.Op(pick(g, ir.LtS, ir.GeU, ir.Ne, ir.Eq), g.Op(ir.And, g.Call(g.mix, g.value())[0], g.Int(ir.I64, 1)), g.Int(ir.I64, g.random.Int64N(2)))
}

// leave ends the block with the given index. Fuel stops whatever goes backward.
func (g *generator) leave(index int) {
	defer func() { g.pending = nil }()
	forward := index+1 < len(g.blocks) && (index < 0 || g.random.IntN(2) == 0)
	target := func() ir.Target {
		if forward {
			return g.blocks[min(index+1+g.random.IntN(2)*g.random.IntN(len(g.blocks)), len(g.blocks)-1)]
		}
		return g.blocks[min(max(0, index+pick(g, 0, 1, 1, -1, -2, g.random.IntN(20)-10)), len(g.blocks)-1)]
	}
	if !forward {
		done, more := g.Block(), g.Block()
		g.Set(g.fuel, g.Op(ir.Add, g.Get(g.fuel), g.Int(ir.I64, 1)))
		g.Branch(g.Op(ir.GtS, g.Get(g.fuel), g.Int(ir.I64, 40)), done, more)
		g.Begin(done)
		g.Return(g.Call(g.mix, g.Op(ir.Sub, g.value(), g.value()))[0])
		g.Begin(more)
	}
	switch g.random.IntN(6) {
	case 0, 1:
		g.Jump(target())
	case 2:
		choice := g.Convert(ir.Wrap, ir.I32, g.Op(ir.And, g.Call(g.mix, g.value())[0], g.Int(ir.I64, 3)))
		g.Switch(choice, target(), ir.Case{Value: 0, To: target()}, ir.Case{Value: 1, To: target()}, ir.Case{Value: 3, To: target()})
	default:
		g.Branch(g.condition(), target(), target())
	}
}

func TestRandomPrograms(t *testing.T) {
	for _, way := range []struct {
		name    string
		level   core.Level
		starved string
	}{
		{"O0", core.O0, ""}, {"O2", core.O2, ""}, {"no budget for locals", core.O0, "locals"}, {"one dispatcher", core.O0, "dispatch"},
	} {
		t.Run(way.name, func(t *testing.T) {
			if way.starved != "" {
				wasm.Starve(t, way.starved)
			}
			returned := 0
			for seed := range *seeds {
				returned += compare(t, seed, way.level)
			}
			if returned < int(*seeds) {
				t.Errorf("only %d calls returned", returned)
			}
		})
	}
}

// compare runs a program on the interpreter, and its output under wazero. It returns how many calls did not trap.
func compare(t *testing.T, seed uint64, level core.Level) (returned int) {
	ctx, module := t.Context(), generate(seed)
	store, runtime := host.NewStore(host.Interpreted()), newWazero(t)
	defer store.Close()
	defer runtime.Close(ctx)
	reference := must(store.Instantiate(ctx, must(host.LoadProgram(must(module.Compile(ctx, core.Options{Level: core.O0})))), nil))
	program, err := module.Compile(ctx, core.Options{Target: wasm.Target, Level: level, Verify: true})
	if err != nil {
		t.Fatalf("seed %d: %v\n%s", seed, err, ir.Print(module))
	}
	output := must(runtime.Instantiate(ctx, bytesOf(program)))
	for i := range uint64(4) {
		x, y := seed*0x9e3779b97f4a7c15+i, i*i
		results, err := reference.Call(ctx, "f", int64(x), int64(y))
		var want string
		if trap, ok := errors.AsType[*host.Trap](err); ok {
			want = trap.Kind.String() + "\n"
		} else {
			want = fmt.Sprint([]uint64{uint64(must(results, err)[0].(int64))}, nil)
			returned++
		}
		if got := fmt.Sprint(output.ExportedFunction("f").Call(ctx, x, y)); !strings.Contains(got, want) {
			t.Fatalf("seed %d, call %d: got %s, expected %s\n%s", seed, i, got, want, ir.Print(module))
		}
	}
	return returned
}
