package arm64_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// patterns holds, for each type, the trees that selection looks for, and some that it
// must not mistake for those. In them $T is any expression of the pattern's type, $w, $l, $s, $d
// and $v one of a given type, $k a constant, $n a shift count, $c a comparison, $a an address
// and $o an offset. A word in braces is one of several, and T stands for the type.
var patterns = map[string][]string{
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
		"$c if (result T) $T else $T end", "$a T.load{,8_s,8_u,16_s,16_u} $o", "$a $T T.store{,8,16} $o $T",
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
		"$a i64.load32_{s,u} $o", "$d i64.reinterpret_f64", "$v i64x2.extract_lane {0,1}",
	},
	"float": {
		"$T $T T.copysign", "$T T.{abs,neg}", "$T $T $c select", "$a T.load $o", "$a $T T.store $o $T", "$w T.convert_i32_{s,u}", "$l T.convert_i64_{s,u}",
	},
	"f32": {"$w f32.reinterpret_i32", "$v f32x4.extract_lane {0,2}"},
	"f64": {"$l f64.reinterpret_i64", "$v f64x2.extract_lane {0,1}"},
	"v128": {
		"$v $v $p", "local.get 8 local.get 8 $p", "$v $v $v v128.bitselect", "$v $v $c select", "$a v128.load $o", "$a $v v128.store $o $v",
		"$v $v $v {i16x8,i32x4}.mul {i16x8,i32x4}.{add,sub}", "$v $v i64x2.mul", "$v $v {i8x16,i16x8,i32x4,i64x2}.{eq,ne,lt_s,le_s,gt_s,ge_s}",
		"$v i32.const {0,1,7,8,33,63} {i8x16,i16x8,i32x4,i64x2}.{shl,shr_s,shr_u}",
		"$v v128.const i64x2 0 0 {i8x16,i64x2}.{eq,lt_s,le_s,gt_s,ge_s}",
		"$v $v i32x4.extmul_{low,high}_i16x8_{s,u}", "$v $w {i8x16,i16x8,i32x4,i64x2}.{shl,shr_s,shr_u}", "$v $v i8x16.narrow_i16x8_{s,u}",
		"$w {i8x16,i16x8,i32x4}.splat", "$s f32x4.splat", "$v $w {i8x16,i16x8,i32x4}.replace_lane {0,3}", "$v $d f64x2.replace_lane {0,1}",
		"$v $v i32x4.extract_lane {1,2} i32x4.replace_lane {0,3}", "$a v128.load{8,16,32,64}_splat $o", "$a v128.load{32,64}_zero $o",
		"$a $v v128.load{8,16,32,64}_lane $o {0,1}", "$a $v v128.store{8,16,32,64}_lane $o {0,1} $v",
	},
	"comparison": {
		"$w $w i32.{eq,ne,lt_s,lt_u,le_s,le_u,gt_s,gt_u,ge_s,ge_u}", "$l $l i64.{eq,ne,lt_s,lt_u,le_s,le_u,gt_s,gt_u,ge_s,ge_u}",
		"$w i32.const {0,-1,1,31,-31,32,4096,4097,8191,-4097,0x80000000} i32.{eq,ne,lt_s,lt_u,le_s,le_u,gt_s,gt_u,ge_s,ge_u}",
		"$l i64.const {0,-1,4097,0x8000000000000000} i64.{eq,ne,lt_s,lt_u,le_s,le_u,gt_s,gt_u,ge_s,ge_u}",
		"$w i32.const {1,8,0x80000000,6,0x1234} i32.and i32.eqz", "$l i64.const {0,9,63} i64.shr_u i64.const {1,0x100000000} i64.and i64.eqz",
		"$c $c i32.{and,or}", "$c $c i32.{and,or}", "$c i32.eqz", "$s $s f32.{eq,ne,lt,le,gt,ge}", "$d $d f64.{eq,ne,lt,le,gt,ge}",
		"$w i32.extend{8,16}_s $w i32.{lt_s,gt_u,eq}", "$v v128.any_true", "$v {i8x16,i64x2}.all_true",
	},
}

var (
	placeholder = regexp.MustCompile(`\$\w|\{[^}]*\}|\bT\b`)

	// A generated function has two parameters of each of these types.
	valueTypes = []string{"i32", "i64", "f32", "f64", "v128"}
	families   = map[string]string{"i32": "int", "i64": "int", "f32": "float", "f64": "float"}
)

const memoryPages = 600

type generator struct{ *rand.Rand }

func pick[T any](g generator, list ...T) T { return list[g.IntN(len(list))] }

// integer returns a number near those at which encodings change.
func (g generator) integer() uint64 {
	run := (uint64(1)<<g.IntN(65) - 1) << pick(g, 0, 0, g.IntN(32), g.IntN(64))
	n := pick(g, 0, 1, g.Uint64N(40), 4095+g.Uint64N(3), g.Uint64N(1<<24), g.Uint64N(1<<16)<<(16*g.IntN(4)), g.Uint64(),
		run, run, run&0xff*0x0101010101010101, uint64(uint32(run))*(1<<32+1))
	return pick(g, n, n, -n, ^n)
}

func (g generator) constant(typ string) string {
	switch typ {
	case "i32":
		return fmt.Sprint("i32.const ", int32(g.integer()))
	case "i64":
		return fmt.Sprint("i64.const ", int64(g.integer()))
	case "v128":
		n := g.integer()
		return "v128.const " + pick(g, fmt.Sprint("i64x2 ", n, g.integer()), fmt.Sprint("i64x2 ", n, n), "i64x2 0 0", "f64x2 -3 -3", "f32x4 1 1 1 1",
			"i32x4"+strings.Repeat(fmt.Sprint(" ", uint32(n)), 4), "i16x8"+strings.Repeat(fmt.Sprint(" ", uint16(n)), 8))
	}
	return typ + ".const " + pick(g, "0", "0", "-0", "1", "-0.1328125", "31", "32", "0.1", "1e10", "nan", "inf")
}

// permutation returns a shuffle of whole lanes that follows a rule, or nearly does.
func (g generator) permutation() string {
	size := 1 << g.IntN(4)
	n, a, b, flip := 16/size, g.IntN(32), g.IntN(2), g.IntN(2)
	rule := pick(g,
		func(i int) int { return a + i }, func(int) int { return a }, func(i int) int { return i ^ (1<<(a%4) - 1) },
		func(i int) int { return 2*i + b }, func(i int) int { return i/2 + i%2*n + b*n/2 }, func(i int) int { return i&^1 + b + i%2*n },
		func(i int) int { return i }, func(int) int { return g.IntN(32) })
	text, stray := "i8x16.shuffle", g.IntN(2*n)
	for i := range n {
		lane := rule(i) + flip*n
		if i == stray {
			lane = g.IntN(32)
		}
		for j := range size {
			text += fmt.Sprint(" ", lane%(2*n)*size+j)
		}
	}
	return text
}

func (g generator) expression(typ string, depth int) string {
	for i, t := range valueTypes {
		if t == typ && (depth <= 0 || g.IntN(4) == 0) {
			return pick(g, fmt.Sprint("local.get ", 2*i), fmt.Sprint("local.get ", 2*i), fmt.Sprint("local.get ", 2*i+1), g.constant(typ))
		}
	}
	own, shared := patterns[typ], patterns[families[typ]]
	if typ == "comparison" && depth < 0 {
		own = own[:2]
	} else if g.IntN(len(own)+len(shared)) >= len(own) {
		own = shared
	}
	return placeholder.ReplaceAllStringFunc(pick(g, own...), func(word string) string {
		switch word {
		case "T":
			return typ
		case "$T":
			return g.expression(typ, depth-1)
		case "$w", "$l", "$s", "$d", "$v":
			return g.expression(valueTypes[strings.Index("wlsdv", word[1:])], depth-1)
		case "$c":
			return g.expression("comparison", depth-1)
		case "$k":
			return g.constant(typ)
		case "$n":
			return fmt.Sprint(typ, ".const ", g.IntN(66))
		case "$p":
			return g.permutation()
		case "$a":
			return pick(g, "local.get 10", "local.get 10", "local.get 0 i32.const 63 i32.and", fmt.Sprint("i32.const ", pick(g, 8, 4099, 70000)))
		case "$o":
			return fmt.Sprint("offset=", pick(g, 0, 0, 3, 16, 255, 257, 4096, 32768, 70000, 70001, 1<<25+8))
		}
		return pick(g, strings.Split(strings.Trim(word, "{}"), ",")...)
	})
}

// generate returns a module whose functions, which are exported by number, each compute one expression.
func generate(seed uint64, funcs int) string {
	g := generator{rand.New(rand.NewPCG(seed, 1))}
	var text strings.Builder
	fmt.Fprintf(&text, "(module (memory (export \"memory\") %d)\n", memoryPages)
	for i := range funcs {
		typ := pick(g, "i32", "i32", "i32", "i64", "i64", "i64", "f32", "f64", "v128", "v128")
		body := g.expression(typ, 1+g.IntN(3))
		if g.IntN(4) == 0 {
			body = "loop (result " + typ + ") " + body + " local.get 10 i32.const 1 i32.add local.tee 10 i32.const 3 i32.and if (param " +
				typ + ") (result " + typ + ") br 1 end end"
		}
		fmt.Fprintf(&text, "(func (export \"%d\") (param i32 i32 i64 i64 f32 f32 f64 f64 v128 v128) (result %s) (local i32)"+
			" local.get 1 i32.const 255 i32.and local.set 10 %s)\n", i, typ, body)
	}
	return text.String() + ")"
}

// farCode returns a function whose branches, jump table and constants lie on both sides of a stretch of code of some length.
func farCode(bytes int) string {
	return `(module (func (export "f") (param $x i32) (result f64) (local $y i32) (local $z f64)
		(local.set $z (f64.add (f64.convert_i32_s (local.get $x)) (f64.const 0.1)))
		(block $end (loop $again
			(br_if $end (i32.and (local.get $x) (i32.const 64)))
			(br_if $end (i32.eq (local.get $x) (i32.const 9)))
			(drop (i32.div_u (i32.const 1) (local.get $x)))
			(block $a (block $b (block $c (block $d (br_table $d $a $b $c $d $a $end (local.get $x)))
				(local.set $y (i32.const 5))) (local.set $y (i32.add (local.get $y) (local.get $x)))) (local.set $y (i32.mul (local.get $y) (i32.const 11))))
			` + strings.Repeat("local.get $y i32.ctz local.get $x i32.rotl i32.popcnt local.set $y\n", bytes/32) + `
			(br_if $again (local.tee $x (i32.sub (local.get $x) (i32.const 1))))))
		(f64.add (local.get $z) (f64.convert_i32_u (local.get $y)))))`
}

// pressure returns a module with functions that keep ever more values of a type alive. One that
// is exported under a number has no calls, and "outer" calls all of those with values of its own alive.
func pressure(typ string) string {
	const fewest, most = 12, 36
	text, outer := "", ""
	convert, add := "local.get 0 i64.const %d i64.add "+map[string]string{"f64": "f64.convert_i64_s", "v128": "i64x2.splat"}[typ]+"\n", typ+".sub\n"
	if typ == "v128" {
		add = "i32x4.sub\n"
	}
	for n := fewest; n <= most; n++ {
		text += fmt.Sprintf("(func $%d (export \"%[1]d\") (param i64) (result %s)\n", n, typ)
		for i := range n {
			text += fmt.Sprintf(convert, i*i+1)
		}
		text, outer = text+strings.Repeat(add, n-1)+")", outer+fmt.Sprintf("local.get 0 call $%d\n", n)
	}
	return text + `(func (export "outer") (param i64) (result ` + typ + ")" + outer + strings.Repeat(add, most-fewest) + ")"
}

// largeFrame returns a function with so many values live across a call, most of them in spill slots.
func largeFrame(values int) string {
	var text strings.Builder
	text.WriteString(`(module (table funcref (elem $f)) (func $f (export "f") (param $x i32) (result i64)
		(if (i32.eqz (local.get $x)) (then (return (i64.const 1)))) (if (i32.eq (local.get $x) (i32.const 9)) (then (global.set $g (i64.const 0))))`)
	for i := range values {
		fmt.Fprintf(&text, "\nglobal.get $g global.get $g i64.const %d i64.add global.set $g", i)
	}
	text.WriteString("\n(call_indirect (param i32) (result i64) (i32.sub (local.get $x) (i32.const 1)) (i32.const 0))")
	return text.String() + strings.Repeat(" i64.const 3 i64.mul i64.xor", values) + `) (global $g (export "g") (mut i64) (i64.const 7)))`
}
