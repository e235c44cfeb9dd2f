package gen

import (
	"slices"
	"strings"
	"sync"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// operation is an instruction with fixed types, of either language. Both lists
// are made from the compiler's own tables, so a new operation joins by itself.
type operation struct {
	// The name is prefix.verb as in WebAssembly, less the type of a conversion's operand.
	prefix, verb string

	in     []ssa.Type // a load or store has a pointer first
	out    ssa.Type
	lanes  int  // how many its lane number can choose from, if it has one
	access int  // bytes that it loads or stores
	loose  bool // the sign and payload of a NaN that it yields are open
	blind  bool // those of its operands do not matter

	wasm wasm.Op
	inst ssa.Inst
}

// immediates are what an instruction holds besides its operation.
type immediates struct {
	offset  int64
	lane    int
	shuffle ssa.Bits
}

// catalogue is the operations of one language.
type catalogue struct {
	all   []*operation
	named map[[2]string]*operation
}

var (
	arithmetic = strings.Fields("add sub mul div min max sqrt ceil floor trunc nearest promote demote promote_low demote_zero " +
		"relaxed_madd relaxed_nmadd relaxed_min relaxed_max")
	comparison = strings.Fields("eq ne lt le gt ge")
)

func (c *catalogue) add(op operation) {
	if op.prefix[0] == 'f' {
		op.loose = slices.Contains(arithmetic, op.verb)
		changesShape := op.out == ssa.V128 && strings.Contains(op.verb, "mote")
		op.blind = op.loose && !changesShape || slices.Contains(comparison, op.verb)
	}
	c.all, c.named[[2]string{op.prefix, op.verb}] = append(c.all, &op), &op
}

var wasmTypes = map[wasm.ValType]ssa.Type{
	wasm.I32: ssa.I32, wasm.I64: ssa.I64, wasm.F32: ssa.F32, wasm.F64: ssa.F64, wasm.V128: ssa.V128, wasm.Address: pointer,
}

var (
	wasmCatalogue  = sync.OnceValue(func() *catalogue { return wasmOperations(0) })
	laterCatalogue = sync.OnceValue(func() *catalogue { return wasmOperations(wasm.RelaxedSIMD) })
)

// withoutDetail drops the words of an instruction's name that are "lane" or a type, such as "i8x16".
func withoutDetail(name string) string {
	words := strings.Split(name, "_")
	kept := slices.DeleteFunc(words[1:], func(word string) bool {
		bare := strings.TrimRight(word, "0123456789x")
		return word == "lane" || bare == "i" || bare == "f"
	})
	return strings.Join(words[:1+len(kept)], "_")
}

// wasmOperations lists those of WebAssembly 2.0, and those of one more feature.
func wasmOperations(feature wasm.Features) *catalogue {
	c := &catalogue{named: map[[2]string]*operation{}}
	for code := range wasm.Op(wasm.NumOps) {
		info := code.Info()
		if info.In.Len() == 0 || info.Feature&^feature != 0 {
			continue
		}
		op := operation{wasm: code, out: wasmTypes[info.Out]}
		op.prefix, op.verb, _ = strings.Cut(withoutDetail(info.Name), ".")
		for _, t := range info.In[:info.In.Len()] {
			op.in = append(op.in, wasmTypes[t])
		}
		if info.Imm == wasm.ImmLane || info.Imm == wasm.ImmMemArgLane {
			op.lanes = 16 / int(info.Size)
		}
		if op.in[0] == pointer {
			op.access = int(info.Size)
		}
		c.add(op)
	}
	return c
}

var irCatalogue = sync.OnceValue(func() *catalogue {
	c := &catalogue{named: map[[2]string]*operation{}}
	for code := range ssa.NumOps {
		if !code.CanEval() && !code.Is(ssa.MemoryAccess) || code.Is(ssa.Choice|ssa.NullTest) {
			continue
		}
		info := code.Info()
		for _, t := range members(info.Types.Has, ssa.I32, ssa.V128) {
			for _, u := range members(info.Others.Has, ssa.I32, ssa.V128) {
				for _, shape := range members(info.Shapes.Has, ssa.I8x16, ssa.F64x2) {
					if code != ssa.Bitcast || t != u && t.Size() == u.Size() {
						c.add(irOperation(code, t, u, shape))
					}
				}
			}
		}
	}
	return c
})

// members lists those from first to last that are in a set, or else only zero.
func members[T ~uint8](has func(T) bool, first, last T) (list []T) {
	for x := first; x <= last; x++ {
		if has(x) {
			list = append(list, x)
		}
	}
	if list == nil {
		return []T{0}
	}
	return list
}

var irVerbs = strings.NewReplacer("bitcast", "reinterpret", "to_int", "trunc")

func irOperation(code ssa.Op, t, u ssa.Type, shape ssa.Shape) operation {
	letters := map[byte]ssa.Type{
		'T': t, 'U': u, 'w': ssa.I32, 'l': ssa.I64, 's': ssa.F32, 'd': ssa.F64, 'v': ssa.V128, 'L': shape.LaneType(), 'A': pointer,
	}
	operands, result := code.Info().Letters()
	op := operation{out: letters[result], verb: irVerbs.Replace(strings.TrimPrefix(code.String(), "v"))}
	op.inst = ssa.Inst{Op: code, Type: op.out, Shape: shape}
	for _, letter := range []byte(operands) {
		op.in = append(op.in, letters[letter])
	}
	switch {
	case shape != ssa.NoShape:
		op.prefix = shape.String()
	case code.Is(ssa.Vector):
		op.prefix = ssa.V128.String()
	case t != ssa.Void:
		op.prefix = t.String()
	default:
		op.prefix = op.out.String()
	}
	if op.prefix[0] == 'f' {
		op.verb = strings.TrimPrefix(op.verb, "f")
	}
	switch {
	case code == ssa.VShuffle:
		op.in = op.in[:2]
	case code.Info().Aux == ssa.Number:
		op.lanes = shape.Lanes()
	case op.in[0] == pointer:
		op.access, op.inst.Aux = code.AccessSize(t), ssa.Raw
	}
	return op
}
