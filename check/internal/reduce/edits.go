package reduce

import (
	"math"
	"slices"

	"github.com/sinter/sinter/internal/ssa"
)

// edit is a way to make a function smaller. A change must leave fewer instructions,
// parameters or edges, so that reduction ends. It may leave the function invalid.
type edit struct {
	places  func(*ssa.Func) []ssa.Value
	choices int // only the first is tried on several places at once
	change  func(f *ssa.Func, v ssa.Value, choice int) bool
}

var edits = []edit{
	{entryEnd, 1, emptyBody},
	{instructions(isFork), 3, foldFork},
	{instructions(isOrdinary), 1, removeUnused},
	{instructions(hasEffect), 1, replace},
	{instructions(isOrdinary), 1, removeUnused},
	{parameters, maxStandIns, replaceParameter},
	{instructions(isJump), 1, mergeBlocks},
	{instructions(isJump), 1, skipBlock},
	{instructions(isJump), 1, returnEarly},
	{instructions(isOrdinary), maxStandIns, replace},
	{instructions(isOrdinary), 1, removeUnused},
}

func isFork(in *ssa.Inst) bool     { return in.Op == ssa.Branch || in.Op == ssa.Switch }
func isJump(in *ssa.Inst) bool     { return in.Op == ssa.Jump }
func isOrdinary(in *ssa.Inst) bool { return !in.Op.Has(ssa.Terminates) && in.Op != ssa.Result }
func hasEffect(in *ssa.Inst) bool  { return isOrdinary(in) && in.HasEffect() }

// inOrder lists the reachable blocks, each after its dominators.
func inOrder(f *ssa.Func) []ssa.Block {
	var dominators ssa.Dominators
	dominators.Compute(f)
	return dominators.TreeOrder(nil)
}

func instructions(wanted func(*ssa.Inst) bool) func(*ssa.Func) []ssa.Value {
	return func(f *ssa.Func) (places []ssa.Value) {
		for _, b := range inOrder(f) {
			for v := range f.Insts(b) {
				if wanted(f.Inst(v)) {
					places = append(places, v)
				}
			}
		}
		return places
	}
}

func parameters(f *ssa.Func) (places []ssa.Value) {
	for _, b := range inOrder(f)[1:] {
		places = append(places, f.Params(b)...)
	}
	return places
}

func entryEnd(f *ssa.Func) []ssa.Value { return []ssa.Value{f.Last(ssa.Entry)} }

func emptyBody(f *ssa.Func, end ssa.Value, _ int) bool {
	if f.First(ssa.Entry) == end && len(f.Succs(ssa.Entry)) == 0 {
		return false
	}
	f.Reset(f.Module, f.Index)
	returnFrom(f, ssa.Entry)
	return true
}

// returnFrom ends a block by returning the last value of each type that it defines, or zero.
func returnFrom(f *ssa.Func, b ssa.Block) {
	var results []ssa.Value
	for _, t := range f.Sig().Results {
		result := f.Zero(t)
		for v := range f.Insts(b) {
			if f.Type(v) == t {
				result = v
			}
		}
		results = append(results, result)
	}
	at := f.AtEnd(b)
	at.Return(results...)
}

func returnEarly(f *ssa.Func, jump ssa.Value, _ int) bool {
	b := f.BlockOf(jump)
	f.RemoveTerminator(b)
	returnFrom(f, b)
	return true
}

func foldFork(f *ssa.Func, fork ssa.Value, choice int) bool {
	succs := f.Succs(f.BlockOf(fork))
	if choice >= len(succs) {
		return false
	}
	f.FoldToJump(f.BlockOf(fork), len(succs)-1-choice)
	return true
}

func mergeBlocks(f *ssa.Func, jump ssa.Value, _ int) bool {
	b := f.BlockOf(jump)
	if next := f.Succs(b)[0].Block; next == b || len(f.Preds(next)) > 1 {
		return false
	}
	f.MergeSucc(b)
	return true
}

// skipBlock leads the edges into a block that only jumps to where that does.
func skipBlock(f *ssa.Func, jump ssa.Value, _ int) bool {
	b := f.BlockOf(jump)
	if b == ssa.Entry || f.First(b) != jump || len(f.Params(b)) > 0 || f.Succs(b)[0].Block == b {
		return false
	}
	next, args := f.Succs(b)[0].Block, f.EdgeArgs(nil, f.Succs(b)[0])
	for len(f.Preds(b)) > 0 {
		from := f.Preds(b)[0]
		f.Redirect(from.Block, int(from.Index), next, args...)
	}
	return true
}

func removeUnused(f *ssa.Func, v ssa.Value, _ int) bool {
	if f.IsUsed(v) || f.Inst(v).Op.Has(ssa.Writes) {
		return false
	}
	f.Remove(v)
	return true
}

const maxStandIns = 10

// standIn returns something else of v's type, or None.
func standIn(f *ssa.Func, v ssa.Value, choice int) ssa.Value {
	t := f.Type(v)
	var all []ssa.Value
	add := func(values ...ssa.Value) {
		for _, x := range values {
			if f.Type(x) == t && x != v && !slices.Contains(all, x) {
				all = append(all, x)
			}
		}
	}
	operands := slices.Clone(f.Args(v))
	add(f.Zero(t))
	add(operands...)
	add(f.Params(ssa.Entry)...)
	switch t {
	case ssa.I32, ssa.I64:
		add(f.Int(t, 1), f.Int(t, -1), f.Int(t, 0x5a3c_96e1_0000_0027))
	case ssa.F32:
		add(f.Const(t, ssa.Bits{uint64(math.Float32bits(-2.5))}))
	case ssa.F64:
		add(f.Const(t, ssa.Bits{math.Float64bits(-2.5)}))
	case ssa.V128:
		add(f.Const(t, ssa.Bits{0xc004_8576_41a3_9211, 0x4029_7fe5_c1b4_80ff}))
	}
	if choice < len(all) {
		return all[choice]
	}
	return ssa.None
}

// replace removes an instruction, and gives its users something else.
func replace(f *ssa.Func, v ssa.Value, choice int) bool {
	if t := f.Type(v); t != ssa.Void && t != ssa.Tuple && f.IsUsed(v) {
		with := standIn(f, v, choice)
		if with != ssa.None {
			f.Replace(v, with)
		}
		return with != ssa.None
	}
	if choice > 0 {
		return false
	}
	for f.Op(f.Next(v)) == ssa.Result {
		f.Replace(f.Next(v), f.Zero(f.Type(f.Next(v))))
	}
	f.Remove(v)
	return true
}

func replaceParameter(f *ssa.Func, p ssa.Value, choice int) bool {
	with := standIn(f, p, choice)
	if with == ssa.None {
		return false
	}
	f.ReplaceAllUses(p, with)
	f.RemoveParams(f.BlockOf(p), func(x ssa.Value) bool { return x == p })
	return true
}
