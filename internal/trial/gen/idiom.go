package gen

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/encode"
)

// idioms holds, for each type, the trees that instruction selection looks for, and some that it
// must not mistake for those. In them $T is any expression of the idiom's type, $w, $l, $s, $d
// and $v one of a given type, $2 the vector before it again, $k a constant, $n a shift count,
// $c a comparison, $p a shuffle, $a an address and $o an offset. A word in braces is one of
// several, and T stands for the type.
var idioms = map[string][]string{
	"int": {
		"$T $T T.{add,sub,mul,and,or,xor,shl,shr_u,shr_s,rotl,rotr}",
		"$T $k T.{add,sub,mul,and,or,xor}", "$k $T T.{add,sub,and}", "T.const 0 $T T.sub",
		"$T $n T.{shl,shr_u,shr_s,rotl,rotr}",
		"$T $k T.and $n T.{shl,shr_u,shr_s}", "$T $n T.{shl,shr_u,shr_s} $k T.and", "$T $n T.shl $n T.{shr_u,shr_s}",
		"$T $T $n T.{shl,shr_u,shr_s,rotl,rotr} T.{add,sub,and,or,xor}",
		"$T $T T.extend{8,16}_s T.const {0,1,4,5} T.shl T.{add,sub}", "$T T.extend{8,16}_s $n T.{shl,shr_u,shr_s}",
		"$T $T T.const {255,65535} T.and T.{add,sub}", "$T $T T.const -1 T.xor T.{and,or,xor}", "$T T.const -1 T.xor",
		"$T $T $T T.mul T.{add,sub}", "$T T.const {3,5,9,-3,-7,-1} T.mul",
		"$T T.const 24 T.shl $T T.const {8,40,9} T.shr_u T.{or,xor}",
		"$T T.const {-256,-65281,-4081} T.and $T T.const {255,511} T.and T.const {0,4,8} T.shl T.or",
		"$T T.const {-256,-16} T.and $T T.const 255 T.and T.or",
		"$T $T T.const 7 T.and T.const 2 T.add T.{div,rem}_{s,u}", "$T T.{clz,ctz,popcnt}",
		"$T $T $c select", "$T T.const {0,1,-1} $c select", "T.const {0,1,-1} $T $c select",
		"$T $T T.const 1 T.add $c select", "T.const 0 $T T.sub $T $c select", "$T T.const -1 T.xor $T $c select",
		"$c if T $T else $T end", "$a T.load{,8_s,8_u,16_s,16_u} $o", "$a $T T.store{,8,16} $o $T",
		"$s T.trunc_sat_f32_{s,u}", "$d T.trunc_sat_f64_{s,u}",
	},
	"i32": {
		"$c", "$w $c i32.add", "i32.const 0 $c i32.sub", "$l i32.wrap_i64", "$l i64.const {7,30,40} i64.shr_{s,u} i32.wrap_i64 $k i32.and",
		"$s i32.reinterpret_f32", "$v {i8x16,i16x8}.extract_lane_{s,u} {0,3,7}", "$v i32x4.extract_lane {0,3}", "$v {i8x16,i16x8,i32x4,i64x2}.bitmask",
	},
	"i64": {
		"$w i64.extend_i32_{s,u}", "$l $w i64.extend_i32_{s,u} i64.const {0,2,3,7} i64.shl i64.{add,sub}", "$l i64.extend32_s $n i64.{shl,shr_s}",
		"$w i64.extend_i32_{s,u} $n i64.{shl,shr_u,shr_s}", "$l $l i32.wrap_i64 i64.extend_i32_u i64.add", "$l $c i64.extend_i32_u i64.add",
		"$l $w i64.extend_i32_{s,u} $w i64.extend_i32_{s,u} i64.mul i64.{add,sub,xor}", "$w i64.extend_i32_{s,u} $k i64.mul",
		"$l $w i64.extend_i32_u $w i64.extend_i32_u i64.mul i64.{add,sub}", "$l $w i64.extend_i32_s $w i64.extend_i32_s i64.mul i64.{add,sub}",
		"$a i64.load32_{s,u} $o", "$d i64.reinterpret_f64", "$v i64x2.extract_lane {0,1}",
	},
	"float": {
		"$T $T T.copysign", "$T T.{abs,neg}", "$T $T $c select", "$a T.load $o", "$a $T T.store $o $T", "$w T.convert_i32_{s,u}", "$l T.convert_i64_{s,u}",
	},
	"f32": {"$w f32.reinterpret_i32", "$v f32x4.extract_lane {0,2}"},
	"f64": {"$l f64.reinterpret_i64", "$v f64x2.extract_lane {0,1}"},
	"v128": {
		"$v $v $p", "$v $2 $p", "$v $v $v v128.bitselect", "$v $v $c select", "$a v128.load $o", "$a $v v128.store $o $v",
		"$v $v $v {i16x8,i32x4}.mul {i16x8,i32x4}.{add,sub}", "$v $v i64x2.mul", "$v $v {i8x16,i16x8,i32x4,i64x2}.{eq,ne,lt_s,le_s,gt_s,ge_s}",
		"$v i32.const {0,1,7,8,33,63} {i8x16,i16x8,i32x4,i64x2}.{shl,shr_s,shr_u}",
		"$v v128.const 0 {i8x16,i64x2}.{eq,lt_s,le_s,gt_s,ge_s}",
		"$v $v i32x4.extmul_{low,high}_i16x8_{s,u}", "$v $w {i8x16,i16x8,i32x4,i64x2}.{shl,shr_s,shr_u}", "$v $v i8x16.narrow_i16x8_{s,u}",
		"$w {i8x16,i16x8,i32x4}.splat", "$s f32x4.splat", "$v $w {i8x16,i16x8,i32x4}.replace_lane {0,3}", "$v $d f64x2.replace_lane {0,1}",
		"$v $v i32x4.extract_lane {1,2} i32x4.replace_lane {0,3}", "$a v128.load{8,16,32,64}_splat $o", "$a v128.load{32,64}_zero $o",
		"$a $v v128.load{8,16,32,64}_lane $o {0,1}", "$a $v v128.store{8,16,32,64}_lane $o {0,1} $v",
	},
	"comparison": {
		"$w $w i32.{eq,ne,lt_s,lt_u,le_s,le_u,gt_s,gt_u,ge_s,ge_u}", "$l $l i64.{eq,ne,lt_s,lt_u,le_s,le_u,gt_s,gt_u,ge_s,ge_u}",
		"$w i32.const {0,-1,1,31,-31,32,4096,4097,8191,-4097,0x80000000} i32.{eq,ne,lt_s,lt_u,le_s,le_u,gt_s,gt_u,ge_s,ge_u}",
		"$l i64.const {0,-1,4097,-0x8000000000000000} i64.{eq,ne,lt_s,lt_u,le_s,le_u,gt_s,gt_u,ge_s,ge_u}",
		"$w i32.const {1,8,0x80000000,6,0x1234} i32.and i32.eqz", "$l i64.const {0,9,63} i64.shr_u i64.const {1,0x100000000} i64.and i64.eqz",
		"$c $c i32.{and,or}", "$c $c i32.{and,or}", "$c i32.eqz", "$s $s f32.{eq,ne,lt,le,gt,ge}", "$d $d f64.{eq,ne,lt,le,gt,ge}",
		"$w i32.extend{8,16}_s $w i32.{lt_s,gt_u,eq}", "$v v128.any_true", "$v {i8x16,i64x2}.all_true",
	},
}

var (
	families     = map[string]string{"i32": "int", "i64": "int", "f32": "float", "f64": "float"}
	operandTypes = map[string]ssa.Type{"$w": ssa.I32, "$l": ssa.I64, "$s": ssa.F32, "$d": ssa.F64, "$v": ssa.V128}
)

// idiom pushes a value of type t, by an idiom from the list with the given name or from that of its family.
func (w *wasmWriter) idiom(list string, t ssa.Type, depth int) {
	choices := slices.Concat(idioms[list], idioms[families[list]])
	if list == "comparison" && depth < 0 {
		choices = choices[:2]
	}
	words := strings.Fields(strings.ReplaceAll(w.settleChoices(pick(&w.Random, choices...)), "T", t.String()))
	var last wasm.Op
	for _, word := range words {
		op, isOp := opsByName()[word]
		switch {
		case isOp:
			last = op
			if !strings.HasSuffix(word, ".const") {
				w.code.Op(op)
			}
		case word[0] == '$':
			w.placeholder(word, t, last, depth-1)
		case last == wasm.OpIf:
			w.code.Type(t)
		case strings.HasSuffix(last.String(), ".const"):
			n, _ := strconv.ParseInt(word, 0, 64)
			w.constant(wasmTypes[last.Info().Out], ssa.Bits{uint64(n)})
		default:
			lane, _ := strconv.Atoi(word)
			w.code.Raw(byte(lane))
		}
	}
}

// settleChoices replaces each list in braces by one of its words.
func (w *wasmWriter) settleChoices(text string) string {
	before, rest, found := strings.Cut(text, "{")
	if !found {
		return text
	}
	choices, after, _ := strings.Cut(rest, "}")
	return before + pick(&w.Random, strings.Split(choices, ",")...) + w.settleChoices(after)
}

// opsByName has the first operation with each name.
var opsByName = sync.OnceValue(func() map[string]wasm.Op {
	ops := map[string]wasm.Op{}
	for op := range wasm.Op(wasm.NumOps) {
		if _, taken := ops[op.Info().Name]; !taken {
			ops[op.Info().Name] = op
		}
	}
	return ops
})

// placeholder writes what a word of an idiom for type t stands for. Last is the operation before it.
func (w *wasmWriter) placeholder(word string, t ssa.Type, last wasm.Op, depth int) {
	switch word {
	case "$" + t.String():
		w.operand(t, depth)
	case "$c":
		w.idiom("comparison", ssa.I32, depth)
	case "$k":
		w.literal(t)
	case "$n":
		w.number(t, w.Below(66))
	case "$2":
		v := w.keep(ssa.V128)
		w.get(v)
		w.get(v)
	case "$p":
		w.apply(w.find(ssa.I8x16, "shuffle"), immediates{shuffle: w.Shuffle()})
	case "$a":
		w.idiomAddress()
	case "$o":
		offsets := []int{0, 0, 3, 16, 255, 257, 4096, 32768}
		if w.onlyIdioms {
			offsets = append(offsets, 70000, 70001, farOffset)
		}
		w.code.Uint(int(last.Info().NaturalAlign())).Uint(pick(&w.Random, offsets...))
	default:
		w.operand(operandTypes[word], depth)
	}
}

func (w *wasmWriter) idiomAddress() {
	switch n := w.Below(4); {
	case !w.onlyIdioms:
		w.pointerValue(0)
	case n == 0:
		w.number(ssa.I32, pick(&w.Random, 8, 4099, 70000))
	case n == 1:
		w.atom(ssa.I32)
		w.with(ssa.I32, "and", 63)
	default:
		w.get(w.readable[pointer][0])
	}
}

func (w *wasmWriter) operand(t ssa.Type, depth int) {
	switch {
	case !w.onlyIdioms:
		w.value(t, depth)
	case depth <= 0 || w.OneIn(4):
		w.atom(t)
	default:
		w.idiom(t.String(), t, depth)
	}
}

// farOffset is more than any CPU's load can add.
const farOffset = 1<<25 + 8

// Idioms returns a WebAssembly module with n functions, which are exported by number. Each
// computes one tree of idioms, some in a loop. The export "fill" puts noise where they load.
func Idioms(seed uint64, n int) []byte {
	g := newGenerator(seed, Options{})
	w := &wasmWriter{generator: g, onlyIdioms: true}
	g.writer, g.catalogue = w, wasmCatalogue()
	g.trapOdds = math.MaxInt32
	g.globals = []variable{{ssa.I32, 0, true}}
	w.module.Add(encode.Globals).Type(ssa.I32).Raw(1).Const(ssa.I32, ssa.Bits{}).Op(wasm.OpEnd)
	w.module.Add(encode.Memories).Limits(ssa.Limits{Min: farOffset/ssa.PageSize + 4})
	params := []ssa.Type{ssa.I32, ssa.I32, ssa.I64, ssa.I64, ssa.F32, ssa.F32, ssa.F64, ssa.F64, ssa.V128, ssa.V128}
	for i := range n {
		t := pick(&g.Random, ssa.I32, ssa.I32, ssa.I32, ssa.I64, ssa.I64, ssa.I64, ssa.F32, ssa.F64, ssa.V128, ssa.V128)
		w.export(strconv.Itoa(i), ssa.Sig{Params: params, Results: []ssa.Type{t}}, func() { w.idiomBody(t) })
	}
	w.export("fill", ssa.Sig{}, w.fillWithNoise)
	return w.module.Join()
}

// export writes and exports a function of a module that has no imports.
func (w *wasmWriter) export(name string, sig ssa.Sig, write func()) {
	w.body = body{current: len(w.funcs), repeats: 1}
	w.funcs = append(w.funcs, function{Sig: sig})
	w.code, w.locals = w.code[:0], w.locals[:0]
	for i, t := range sig.Params {
		w.introduce(variable{typ: t, index: i}, false)
	}
	write()
	w.endFunc()
	w.module.Add(encode.Exports).Name(name).Raw(byte(wasm.KindFunc)).Uint(w.current)
}

func (w *wasmWriter) idiomBody(t ssa.Type) {
	for t := ssa.I32; t <= ssa.V128; t++ {
		w.constants[t] = []ssa.Bits{w.Value(t)}
	}
	w.get(w.readable[ssa.I32][1])
	w.with(ssa.I32, "and", 255)
	address := w.keep(pointer)
	w.introduce(address, false)
	if !w.OneIn(4) {
		w.operand(t, w.Between(1, 3))
		return
	}
	top := w.open(true)
	w.operand(t, w.Between(1, 3))
	result := w.keep(t)
	w.add(address, 1)
	w.get(address)
	w.with(ssa.I32, "and", 3)
	w.jumpIf(top)
	w.close(top)
	w.get(result)
}

func (w *wasmWriter) fillWithNoise() {
	const size = 3 * ssa.PageSize
	at, noise := w.newLocal(pointer), w.newLocal(ssa.I64)
	top := w.open(true)
	for _, offset := range []int64{0, farOffset} {
		w.get(noise)
		w.constant(ssa.I64, ssa.Bits{w.Bits() | 1})
		w.do(ssa.I64, "mul")
		w.constant(ssa.I64, ssa.Bits{w.Bits()})
		w.do(ssa.I64, "add")
		w.with(ssa.I64, "rotl", 29)
		w.set(noise)
		w.get(at)
		w.get(noise)
		w.apply(w.find(ssa.I64, "store"), immediates{offset: offset})
	}
	w.add(at, 8)
	w.get(at)
	w.with(ssa.I32, "lt_u", size)
	w.jumpIf(top)
	w.close(top)
}
