package arm64_test

import (
	"fmt"
	"strings"
)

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
