package ssa

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func newFunc(sig Sig) *Func {
	f := new(Func)
	f.Reset(&Module{Sigs: []Sig{sig}, Funcs: []FuncDecl{{Name: "f"}}}, 0)
	return f
}

// forSeeds runs a property on many small cases, and names the seed of the first that fails.
func forSeeds(t *testing.T, seeds uint64, property func(*rand.Rand) error) {
	t.Helper()
	for seed := range seeds {
		if err := property(rand.New(rand.NewPCG(seed, 1))); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// randomGraph returns a function whose blocks hold only terminators. It may have
// parallel edges, self loops, irreducible loops and unreachable blocks.
func randomGraph(r *rand.Rand) *Func {
	f, n, reach := newFunc(Sig{}), 2+r.IntN(24), 2+r.IntN(12)
	for range n - 1 {
		f.NewBlock()
	}
	for b := range Block(n) {
		c := f.AtEnd(b)
		succs := []int{0, 1, 1, 1, 2, 2, 2, 2, 2, 3}[r.IntN(10)]
		switch succs {
		case 0:
			c.Return()
		case 1:
			c.Emit(Inst{Op: Jump})
		case 2:
			c.Emit(Inst{Op: Branch}, f.Int(I32, 0))
		default:
			f.SetCases(c.Emit(Inst{Op: Switch}, f.Int(I32, 0)), []int32{0, 1, 2})
		}
		for range succs {
			f.AddEdge(b, Block(min(max(1, int(b)+r.IntN(reach+1)-reach/3), n-1)))
		}
	}
	return f
}

// reached marks the blocks on paths from start that keep to allowed blocks.
func reached(f *Func, start Block, allowed func(Block) bool) []bool {
	seen := make([]bool, f.NumBlocks())
	var visit func(Block)
	visit = func(b Block) {
		if !seen[b] && allowed(b) {
			seen[b] = true
			for _, e := range f.Succs(b) {
				visit(e.Block)
			}
		}
	}
	visit(start)
	return seen
}

func TestDominatorsByDefinition(t *testing.T) {
	var d Dominators
	forSeeds(t, 3000, func(r *rand.Rand) error {
		f := randomGraph(r)
		d.Compute(f)
		for b, live := range reached(f, Entry, func(Block) bool { return true }) {
			if d.Reachable(Block(b)) != live || slices.Contains(d.Order, Block(b)) != live {
				return fmt.Errorf("b%d: reachable is not %v", b, live)
			}
		}
		depth, tree := make([]int, f.NumBlocks()), d.TreeOrder(nil)
		for _, a := range d.Order {
			avoiding := reached(f, Entry, func(b Block) bool { return b != a })
			for _, b := range d.Order {
				if d.Dominates(a, b) == avoiding[b] {
					return fmt.Errorf("b%d dominates b%d is not %v", a, b, !avoiding[b])
				}
				if !avoiding[b] && a != b {
					if depth[b]++; d.Rank(a) >= d.Rank(b) || slices.Index(tree, a) >= slices.Index(tree, b) {
						return fmt.Errorf("b%d comes before its dominator b%d", b, a)
					}
				}
			}
		}
		for i, b := range d.Order {
			idom := d.Idom(b)
			if d.Rank(b) != i || d.Depth(b) != depth[b] || b != Entry && (!d.Dominates(idom, b) || depth[idom] != depth[b]-1) {
				return fmt.Errorf("b%d has rank %d, depth %d and immediate dominator b%d", b, d.Rank(b), d.Depth(b), idom)
			}
			if child := slices.Index(tree, b); b != Entry && !d.Dominates(idom, tree[child-1]) {
				return fmt.Errorf("%v is no preorder of the tree", tree)
			}
		}
		return nil
	})
}

// The loops within a region are its strongly connected components, once its header is taken out.
func TestLoopsByDefinition(t *testing.T) {
	var d Dominators
	var l Loops
	irreducible := 0
	forSeeds(t, 3000, func(r *rand.Rand) error {
		f := randomGraph(r)
		d.Compute(f)
		l.Compute(f, &d)
		if !slices.Equal(slices.Sorted(slices.Values(l.Order)), slices.Sorted(slices.Values(d.Order))) {
			return fmt.Errorf("order %v has other blocks than %v", l.Order, d.Order)
		}
		for i, loop := range l.List {
			blocks := l.Order[loop.Start:loop.End]
			inside := func(b Block) bool { return b != loop.Header && slices.Contains(blocks, b) }
			if blocks[0] != loop.Header || i > 0 && (!l.IsHeader(loop.Header) || int(loop.Parent) >= i || loop.Depth != l.List[loop.Parent].Depth+1) {
				return fmt.Errorf("loop %d is %+v", i, loop)
			}
			for _, b := range blocks[1:] {
				var cycle []Block
				from := reached(f, b, inside)
				for _, c := range blocks {
					if from[c] && slices.ContainsFunc(f.Succs(c), func(e Edge) bool { return reached(f, e.Block, inside)[b] }) {
						cycle = append(cycle, c)
					}
				}
				var got []Block
				for inner := l.Of(b); int(inner) != i; inner = l.List[inner].Parent {
					got = l.Order[l.List[inner].Start:l.List[inner].End]
				}
				if !slices.Equal(got, cycle) {
					return fmt.Errorf("within loop %d, b%d is in the loop %v, expected %v", i, b, got, cycle)
				}
			}
			sideEntry := slices.ContainsFunc(blocks[1:], func(b Block) bool {
				return slices.ContainsFunc(f.Preds(b), func(e Edge) bool { return d.Reachable(e.Block) && !l.Contains(int32(i), e.Block) })
			})
			if sideEntry != loop.Irreducible {
				return fmt.Errorf("loop %d: irreducible is not %v", i, sideEntry)
			} else if sideEntry {
				irreducible++
			}
		}
		for _, b := range l.Order {
			for _, e := range f.Succs(b) {
				if l.Rank(e.Block) <= l.Rank(b) && !(l.IsHeader(e.Block) && l.Contains(l.Of(e.Block), b)) {
					return fmt.Errorf("in %v, the edge from b%d to b%d goes back but closes no loop", l.Order, b, e.Block)
				}
			}
		}
		return nil
	})
	if irreducible < 100 {
		t.Errorf("only %d loops were irreducible", irreducible)
	}
}

// walk follows one random path, and evaluates each block's parameters and
// instructions. It calls visit at the end of each block.
func walk(f *Func, r *rand.Rand, visit func(b Block, get func(Value) uint64) error) error {
	values := make([]uint64, f.NumValues())
	get := func(v Value) uint64 {
		if f.IsConst(v) {
			return f.ConstBits(v)[0]
		}
		return values[v]
	}
	b := Entry
	for range 60 {
		for v := range f.Insts(b) {
			if f.Op(v) == Add {
				values[v] = get(f.Arg(v, 0)) + get(f.Arg(v, 1))
			}
		}
		if err := visit(b, get); err != nil || len(f.Succs(b)) == 0 {
			return err
		}
		e := f.Succs(b)[r.IntN(len(f.Succs(b)))]
		var args []uint64
		for _, arg := range f.EdgeArgs(nil, e) {
			args = append(args, get(arg))
		}
		b = e.Block
		for i, p := range f.Params(b) {
			values[p] = args[i]
		}
	}
	return nil
}

func TestVarsAgreeWithAssignment(t *testing.T) {
	type step struct {
		to, from Var
		addend   uint64
		sum      Value // None for a plain copy
	}
	var vars Vars
	var d Dominators
	forSeeds(t, 3000, func(r *rand.Rand) error {
		f, count := randomGraph(r), 1+r.IntN(4)
		vars.Reset(f)
		for range count {
			vars.New(I64)
		}
		steps := make([][]step, f.NumBlocks())
		for _, b := range r.Perm(f.NumBlocks()) {
			c := f.AheadOf(f.Last(Block(b)))
			for range r.IntN(4) * r.IntN(2) {
				s := step{to: Var(r.IntN(count)), from: Var(r.IntN(count))}
				v := vars.Get(c.Block, s.from)
				if r.IntN(3) > 0 {
					s.addend = r.Uint64()
					s.sum = c.BinaryInt(Add, v, int64(s.addend))
					v = s.sum
				}
				vars.Set(c.Block, s.to, v)
				steps[b] = append(steps[b], s)
			}
		}
		d.Compute(f)
		vars.Resolve(&d)
		err := Verify(f)
		for i := 0; i < 10 && err == nil; i++ {
			want := make([]uint64, count)
			err = walk(f, r, func(b Block, get func(Value) uint64) error {
				for _, s := range steps[b] {
					if want[s.to] = want[s.from] + s.addend; s.sum != None && get(s.sum) != want[s.to] {
						return fmt.Errorf("v%d in b%d has the wrong value", s.sum, b)
					}
				}
				return nil
			})
		}
		return err
	})
}

// The model of a graph lists each block's successors with their arguments.
func TestEdgeEditingAgreesWithModel(t *testing.T) {
	forSeeds(t, 500, func(r *rand.Rand) error {
		f := randomGraph(r)
		var pool []Value // the entry defines them, so they are available everywhere
		for c := f.AheadOf(f.Last(Entry)); len(pool) < 6; {
			pool = append(pool, f.Int(I64, int64(len(pool))), c.Unary(Clz, I64, f.Int(I64, 1)))
		}
		pick := func() Value { return pool[r.IntN(len(pool))] }
		model := map[Block][]Arm{}
		for b := range Block(f.NumBlocks()) {
			for _, e := range f.Succs(b) {
				model[b] = append(model[b], Arm{To: e.Block})
			}
		}
		edgesTo := func(to Block, edit func(from Block, i int, arm *Arm)) {
			for from := range Block(f.NumBlocks()) {
				for i := range model[from] {
					if model[from][i].To == to {
						edit(from, i, &model[from][i])
					}
				}
			}
		}
		for range 60 {
			b, other := Block(r.IntN(f.NumBlocks())), 1+Block(r.IntN(f.NumBlocks()-1))
			if len(model[b]) == 0 || f.First(other) == None {
				continue
			}
			i, edit := r.IntN(len(model[b])), r.IntN(12)
			switch arm := &model[b][i]; edit {
			case 0, 1, 2:
				p := f.AddParam(other, I64)
				edgesTo(other, func(from Block, i int, arm *Arm) {
					arm.Args = append(arm.Args, pick())
					f.SetArg(p, int(f.Succs(from)[i].Index), arm.Args[len(arm.Args)-1])
				})
			case 3:
				if params := f.Params(other); len(params) > 0 {
					n := r.IntN(len(params))
					victim := params[n]
					f.RemoveParams(other, func(p Value) bool { return p == victim })
					edgesTo(other, func(_ Block, _ int, arm *Arm) { arm.Args = slices.Delete(arm.Args, n, n+1) })
				}
			case 4, 5:
				*arm = Arm{To: other}
				for range f.Params(other) {
					arm.Args = append(arm.Args, pick())
				}
				f.Redirect(b, i, other, arm.Args...)
			case 6:
				mid := f.SplitEdge(b, i)
				model[mid], *arm = []Arm{*arm}, Arm{To: mid}
			case 7:
				f.FoldToJump(b, i)
				model[b] = []Arm{*arm}
			case 8:
				if f.Op(f.Last(b)) == Branch {
					f.SwapSuccs(b)
					slices.Reverse(model[b])
				}
			case 9:
				tail := f.SplitBlock(f.Last(b))
				c := f.AtEnd(b)
				c.Jump(tail)
				model[tail], model[b] = model[b], []Arm{{To: tail}}
			case 10:
				if next := arm.To; len(model[b]) == 1 && len(f.Preds(next)) == 1 && next != b {
					f.MergeSucc(b)
					model[b], model[next] = model[next], nil
				}
			case 11:
				f.RemoveTerminator(b)
				c := f.AtEnd(b)
				c.Return()
				model[b] = nil
			}
			if err := Verify(f); err != nil {
				return fmt.Errorf("edit %d: %w", edit, err)
			}
			for b := range Block(f.NumBlocks()) {
				if !slices.EqualFunc(f.Succs(b), model[b], func(e Edge, arm Arm) bool {
					return e.Block == arm.To && slices.Equal(f.EdgeArgs(nil, e), arm.Args)
				}) {
					return fmt.Errorf("edit %d: b%d has the successors %v, expected %v", edit, b, f.Succs(b), model[b])
				}
			}
		}
		return nil
	})
}
