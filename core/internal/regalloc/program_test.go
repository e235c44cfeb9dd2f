package regalloc

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/ssa"
)

// program is a function for an imaginary CPU, written one instruction to a line or between semicolons:
//
//	block FREQUENCY [PARAM...]      jump BLOCK [ARG...]      branch BLOCK BLOCK      return [VALUE...]
//	[RESULT... =] OP [INPUT...]
//
// The op "enter" defines the parameters, "call" follows the convention, "div"
// takes r0 and clobbers r0 and r1, and "update" would like its first input's
// register. A name that starts with x is a vector, and one with # a constant.
// An input that ends in ? may be in memory, one in ! is read late, and _ is a temporary.
type program struct {
	*mach.Func
	names map[string]mach.VReg
}

// machine has k registers of each class, of which the last saved survive calls.
func machine(k, saved int) *mach.Registers {
	r := &mach.Registers{}
	for c := range mach.NumClasses {
		first := c.Regs().First()
		r.Allocatable |= (1<<k - 1) << first
		r.CallerSaved |= (1<<(k-saved) - 1) << first
		r.Args[c], r.Results[c] = []mach.Reg{first, first + 1}, []mach.Reg{first}
	}
	r.CalleeSaved = r.Allocatable &^ r.CallerSaved
	return r
}

func (p *program) vreg(name string) mach.VReg {
	if p.names[name] == 0 || name == "_" {
		info := mach.VRegInfo{Type: ssa.I64}
		if name[0] == 'x' {
			info.Type = ssa.V128
		}
		if name[0] == '#' {
			info.Remat = mach.At(mach.InConstant, len(p.Constants))
			p.Constants = append(p.Constants, mach.Constant{Type: info.Type, Bits: ssa.Bits{uint64(len(p.Constants))}})
		}
		p.names[name], p.VRegs = mach.VReg(len(p.VRegs)), append(p.VRegs, info)
	}
	return p.names[name]
}

func (p *program) add(names []string, role mach.Role) (types []ssa.Type) {
	for _, name := range names {
		o := mach.Operand{VReg: p.vreg(strings.TrimRight(name, "?!")), Role: role}
		if role == mach.Use {
			o.Role = map[byte]mach.Role{'?': mach.UseAny, '!': mach.UseLate, '_': mach.Temp}[name[len(name)-1]]
		}
		p.Operands, types = append(p.Operands, o), append(types, p.VRegs[o.VReg].Type)
	}
	return types
}

func (p *program) instruction(results []string, op string, inputs []string) {
	in := mach.Inst{Op: map[string]mach.Op{"jump": mach.Jump, "branch": mach.Branch, "return": mach.Return}[op]}
	start := len(p.Operands)
	var fixed []mach.Loc
	switch op {
	case "enter":
		fixed, _ = p.Registers.Assign(nil, p.add(results, mach.DefFixed), nil, mach.InIncoming)
	case "call":
		var size int
		fixed, size = p.Registers.Assign(nil, p.add(inputs, mach.UseFixed), p.add(results, mach.DefFixed), mach.InOutgoing)
		in.Traits, in.Clobbers, p.OutgoingSize = mach.Calls, p.Registers.CallerSaved, max(p.OutgoingSize, size)
	case "div":
		p.add(inputs[:1], mach.UseFixed)
		p.add(results, mach.DefFixed)
		p.add(inputs[1:], mach.Use)
		fixed, in.Clobbers = []mach.Loc{mach.Reg(0).Loc(), mach.Reg(1).Loc()}, mach.SetOf(0, 1)
	case "jump":
		p.add(inputs, mach.Arg)
	default:
		p.add(results, mach.Def)
		p.add(inputs, mach.Use)
		if op == "update" {
			in.Traits = mach.Reuses
		}
	}
	for i, loc := range fixed {
		if p.Operands[start+i].Loc = loc; loc.IsReg() {
			in.Clobbers |= 1 << loc.Reg()
		}
	}
	if in.Clobbers != 0 || len(fixed) > 0 {
		in.Traits |= mach.Constrained
	}
	in.Operands = mach.Range{Start: int32(start), End: int32(len(p.Operands))}
	p.Insts = append(p.Insts, in)
	p.Blocks[len(p.Blocks)-1].Insts.End++
}

func parse(regs *mach.Registers, text string) *program {
	p := &program{new(mach.Func), map[string]mach.VReg{}}
	p.Reset(new(ssa.Func), regs)
	var succs [][]int32
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == ';' }) {
		words, results := strings.Fields(line), []string(nil)
		if i := slices.Index(words, "="); i >= 0 {
			results, words = words[:i], words[i+1:]
		}
		if len(words) == 0 {
			continue
		}
		op, inputs := words[0], words[1:]
		if op == "block" {
			frequency, _ := strconv.ParseFloat(inputs[0], 64)
			start, first := int32(len(p.Operands)), int32(len(p.Insts))
			p.add(inputs[1:], mach.Def)
			p.Blocks, succs = append(p.Blocks, mach.Block{
				Frequency: int32(frequency * mach.EntryFrequency),
				Params:    mach.Range{Start: start, End: int32(len(p.Operands))}, Insts: mach.Range{Start: first, End: first},
			}), append(succs, nil)
			continue
		}
		for range map[string]int{"jump": 1, "branch": 2}[op] {
			to, _ := strconv.Atoi(inputs[0])
			succs[len(succs)-1], inputs = append(succs[len(succs)-1], int32(to)), inputs[1:]
		}
		p.instruction(results, op, inputs)
	}
	p.link(succs)
	return p
}

func (p *program) link(succs [][]int32) {
	preds := make([][]int32, len(succs))
	for from, list := range succs {
		for _, to := range list {
			preds[to] = append(preds[to], int32(from))
			for b := int(to); b <= from; b++ {
				p.Blocks[to].IsHeader = true
				p.Blocks[b].LoopDepth++
			}
		}
	}
	edges := func(list []int32) mach.Range {
		p.Edges = append(p.Edges, list...)
		return mach.Range{Start: int32(len(p.Edges) - len(list)), End: int32(len(p.Edges))}
	}
	for b := range p.Blocks {
		p.Blocks[b].Succs, p.Blocks[b].Preds = edges(succs[b]), edges(preds[b])
	}
}

// allocate parses, allocates and checks a program.
func allocate(t testing.TB, regs *mach.Registers, text string) *program {
	t.Helper()
	p := parse(regs, text)
	new(Allocator).Allocate(p.Func)
	if err := new(Checker).Check(p.Func); err != nil {
		t.Fatalf("%v\n%.4000s", err, text)
	}
	return p
}

// traffic counts what the allocator added to some blocks, or to all.
type traffic struct{ copies, stores, loads int }

func (p *program) traffic(blocks ...int) (n traffic) {
	for b, block := range p.Blocks {
		if len(blocks) > 0 && !slices.Contains(blocks, b) {
			continue
		}
		moves := slices.Clone(p.MovesIn(block.Exit))
		for _, in := range p.Insts[block.Insts.Start:block.Insts.End] {
			moves = append(moves, p.MovesIn(in.Moves)...)
			for _, o := range p.OperandsOf(&in) {
				if o.Role.AllowsMemory() && o.Loc.IsStack() {
					n.loads++
				}
			}
		}
		for _, m := range moves {
			switch {
			case m.To.IsStack():
				n.stores++
			case m.From.IsStack():
				n.loads++
			case m.From.IsReg():
				n.copies++
			}
		}
	}
	return n
}
