package simplify

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/sinter/sinter/core/internal/fromwasm"
	"github.com/sinter/sinter/core/internal/pass"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

func signExtend(t ssa.Type, bits ssa.Bits) int64 {
	if t == ssa.I32 {
		return int64(int32(bits[0]))
	}
	return int64(bits[0])
}

// randomApprox returns a value and an approximation that covers it.
func randomApprox(r *rand.Rand, t ssa.Type) (ssa.Bits, approx) {
	bits := randomBits(r, t)
	a := exactly(t, signExtend(t, bits))
	for range r.IntN(3) {
		a = a.meet(exactly(t, signExtend(t, randomBits(r, t))))
	}
	return bits, a
}

func TestApproximationsCoverTheEvaluator(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var ops []ssa.Op
	for op := range ssa.NumOps {
		if op.Is(ssa.IntBinary | ssa.IntCompare) {
			ops = append(ops, op)
		}
	}
	for range 500_000 * *scale {
		op, typ := ops[r.IntN(len(ops))], ssa.I32+ssa.Type(r.IntN(2))
		if op == ssa.MulHighS || op == ssa.MulHighU {
			typ = ssa.I64
		}
		x, ax := randomApprox(r, typ)
		y, ay := randomApprox(r, typ)
		switch {
		case op.Is(ssa.IntBinary):
			result, trap := ssa.Eval(ssa.Inst{Op: op, Type: typ}, typ, x, y, ssa.Bits{})
			if a := transferBinary(op, typ, ax, ay); trap == ssa.NoTrap && !a.mayBe(typ, signExtend(typ, result)) {
				t.Fatalf("%s.%s of %x in %+v and %x in %+v is %x, outside %+v", op, typ, x, ax, y, ay, result, a)
			}
		case op.IsCompare():
			if result, _ := ssa.Eval(ssa.Inst{Op: op, Type: ssa.I32}, typ, x, y, ssa.Bits{}); result[0] == 0 {
				op = op.Negated()
			}
			if !refine(typ, ax, op, ay).mayBe(typ, signExtend(typ, x)) || possibleOrderings(typ, ax, ay)&orderingsOf[op] == 0 {
				t.Fatalf("%s.%s holds for %x in %+v and %x in %+v, but is ruled out", op, typ, x, ax, y, ay)
			}
		}
	}
}

// evaluate runs a function of one block, one parameter and no effects.
func evaluate(f *ssa.Func, arg ssa.Bits) ssa.Bits {
	values := make([]ssa.Bits, f.NumValues())
	values[f.Params(ssa.Entry)[0]] = arg
	for v := f.First(ssa.Entry); ; v = f.Next(v) {
		var operands [3]ssa.Bits
		for i, x := range f.Args(v) {
			if operands[i] = values[x]; f.IsConst(x) {
				operands[i] = f.ConstBits(x)
			}
		}
		if f.Op(v) == ssa.Return {
			return operands[0]
		}
		values[v], _ = ssa.Eval(*f.Inst(v), f.Type(f.Arg(v, 0)), operands[0], operands[1], operands[2])
	}
}

// A wrong multiplier shows first on the largest dividends that are next to a multiple of the divisor.
func TestDivisionByConstants(t *testing.T) {
	r, s := rand.New(rand.NewPCG(2, 2)), new(Simplifier)
	var before, after ssa.Func
	for i := range 20_000 * *scale {
		op, typ := []ssa.Op{ssa.DivS, ssa.DivU, ssa.RemS, ssa.RemU}[i%4], ssa.I32+ssa.Type(i/4%2)
		d := signExtend(typ, ssa.Bits{r.Uint64() >> r.IntN(64)})
		if i < 8000 {
			d = int64(i/8 - 300)
		} else if i%3 == 0 {
			d = signExtend(typ, ssa.Bits{1<<r.IntN(64) + r.Uint64N(3) - 1})
		}
		if d == 0 || d == -1 && op == ssa.DivS {
			continue
		}
		mask := widthMask(typ) >> (r.IntN(2) * r.IntN(typ.Bits()))
		types := []ssa.Type{typ}
		before.Reset(&ssa.Module{Sigs: []ssa.Sig{{Params: types, Results: types}}, Funcs: make([]ssa.FuncDecl, 1)}, 0)
		c := before.AtEnd(ssa.Entry)
		c.Return(c.BinaryInt(op, c.BinaryInt(ssa.And, before.Params(ssa.Entry)[0], int64(mask)), d))
		after.CopyFrom(&before)
		s.Run(&after, new(pass.Env))
		for v := range after.Insts(ssa.Entry) {
			if after.Op(v).Has(ssa.Traps) {
				t.Fatalf("a division is left in\n%s", sir.PrintFunc(&after))
			}
		}
		size := uint64(max(d, -d))
		for _, near := range []uint64{0, size, mask, mask / 2, mask - mask%unsigned(typ, d), mask/2 - mask/2%size, r.Uint64()} {
			for _, x := range []uint64{near - 1, near, near + 1, -near - 1, -near, -near + 1} {
				arg := ssa.Bits{x & widthMask(typ)}
				if got, want := evaluate(&after, arg), evaluate(&before, arg); got != want {
					t.Fatalf("on %#x\n%sgives %#x, and\n%sgives %#x", arg[0], sir.PrintFunc(&before), want[0], sir.PrintFunc(&after), got[0])
				}
			}
		}
	}
}

func parseFile(t *testing.T, path string) *ssa.Module {
	t.Helper()
	src, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m, err := sir.Parse(src)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func funcNamed(m *ssa.Module, name string) *ssa.Func {
	for _, decl := range m.Funcs {
		if decl.Name == name {
			return decl.Body
		}
	}
	return nil
}

func TestCloneCallsItselfAndNoPointer(t *testing.T) {
	m := parseFile(t, "testdata/inline/recursion.sir")
	count := len(m.Funcs)
	simplifyModule(new(Simplifier), m, flambdaCosts, nil)
	if len(m.Funcs) != count+1 {
		t.Fatalf("got %d clones, want 1", len(m.Funcs)-count)
	}
	clone := m.Funcs[count].Body
	if text := sir.PrintFunc(clone); strings.Contains(text, "call_ptr") || !strings.Contains(text, "site 1 @double") {
		t.Errorf("the clone did not inline its function:\n%s", text)
	}
	for _, f := range []*ssa.Func{clone, funcNamed(m, "known_function")} {
		for v := range ssa.Value(f.NumValues()) {
			if f.Op(v) == ssa.Call && int(f.Inst(v).Aux) != count {
				t.Errorf("%s calls function %d, not the clone", f.Name(), f.Inst(v).Aux)
			}
		}
	}
}

func TestRefusedTrialLeavesNoTrace(t *testing.T) {
	m, s := parseFile(t, "testdata/inline/trial.sir"), new(Simplifier)
	fillLibrary(s, m, flambdaCosts)
	f := funcNamed(m, "refused_trial")
	f.Int(ssa.I32, 0) // which every walk makes
	values := f.NumValues()
	if s.Run(f, new(pass.Env)) || s.result.benefit != (benefit{}) || f.NumValues() != values || len(s.blocks) != 1 || len(f.Sites) != 0 {
		t.Errorf("the caller has benefit %+v and is\n%s", s.result.benefit, sir.PrintFunc(f))
	}
	if len(s.trials) != 1 {
		t.Fatalf("%d trials are cached, want 1", len(s.trials))
	}
	s.trial = nil
	if s.Run(f, new(pass.Env)); s.trial != nil {
		t.Error("the same call was tried again")
	}
}

// BenchmarkModule measures the module that SINTER_BENCH_MODULE names, on one core. Each time includes reading the bodies.
func BenchmarkModule(b *testing.B) {
	binary, err := os.ReadFile(os.Getenv("SINTER_BENCH_MODULE"))
	if err != nil {
		b.Skip("SINTER_BENCH_MODULE does not name a WebAssembly module")
	}
	input, err := fromwasm.Read(b.Context(), binary, fromwasm.Config{Jobs: 1})
	if err != nil {
		b.Fatal(err)
	}
	for _, name := range []string{"read", "simplify", "inline"} {
		b.Run(name, func(b *testing.B) {
			s, f, env := &Simplifier{SplitIrreducible: true}, new(ssa.Func), new(pass.Env)
			for b.Loop() {
				bodies := ssa.Bodies{Module: input}
				if name == "inline" {
					bodies.Module = fillLibrary(s, input, DefaultCosts)
				}
				for i, decl := range bodies.Module.Funcs {
					if decl.Imported {
						continue
					}
					if bodies.Read(f, uint32(i)); name != "read" {
						s.Run(f, env)
					}
				}
			}
		})
	}
}

// Inlining could move the variable's address into a block that is later copied, and so make two variables of it.
func TestFunctionWithADemotedVariableIsNotInlined(t *testing.T) {
	for variable, want := range map[ssa.Type]bool{ssa.Void: true, ssa.I32: false} {
		m, err := sir.Parse([]byte(`
			func @callee() -> i32 {
				slot $s 4
				store.i32 [$s], 1
				%x = load.i32 [$s]
				return %x
			}
			export func @caller() -> i32 {
				%x = call @callee()
				return %x
			}`))
		if err != nil {
			t.Fatal(err)
		}
		m.Funcs[0].Body.Slots[0].Variable = variable
		simplifyModule(new(Simplifier), m, DefaultCosts, nil)
		if inlined := !m.Funcs[1].Body.Has(ssa.Call); inlined != want {
			t.Errorf("with a variable of type %s: inlined is %t, want %t", variable, inlined, want)
		}
	}
}
