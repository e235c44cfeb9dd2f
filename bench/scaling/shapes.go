package main

import (
	"fmt"
	"strconv"
	"strings"
)

// shape is a kind of module that grows in one dimension.
type shape struct {
	name string
	size int // of the smaller module
	text func(n int) string
}

// repeat joins n copies of a text, in which # is the copy's number and + the next one's.
func repeat(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "#", strconv.Itoa(i)), "+", strconv.Itoa(i+1)) + "\n")
	}
	return b.String()
}

func function(body string) string {
	return `(memory 1) (func (export "f") (param $x i32) (param $p i32) (result i32) ` + body + ` local.get $x)`
}

const (
	mix      = `(local.set $x (i32.add (i32.rotl (local.get $x) (i32.const 5)) (i32.load offset=# (local.get $p))))`
	mixMaybe = `(if (i32.and (local.get $x) (i32.const 1)) (then ` + mix + `))`
)

var shapes = []shape{
	{"function length, one block", 20_000, func(n int) string { return function(repeat(n, mix)) }},
	{"function length, branches", 10_000, func(n int) string { return function(repeat(n, mixMaybe)) }},
	{"function length, loops", 5_000, func(n int) string {
		return function(repeat(n, `(loop `+mix+` (br_if 0 (i32.and (local.get $x) (i32.const 1))))`))
	}},
	{"nesting depth, ifs", 10_000, func(n int) string {
		return function(repeat(n, `local.get $x if `+mix) + repeat(n, mix+` end`))
	}},
	{"nesting depth, loops", 5_000, func(n int) string {
		return function(repeat(n, `loop `+mix) + repeat(n, mix+` (br_if 0 (local.get $x)) end`))
	}},
	{"live values, one block", 4_900, func(n int) string { return liveValues(n, "") }},
	{"live values, across as many branches", 4_900, func(n int) string { return liveValues(n, mixMaybe) }},
	{"live values, changed in branches", 4_900, func(n int) string {
		return liveValues(n, `(if (i32.load offset=# (local.get $p)) (then (local.set $v# (local.get $x))))`)
	}},
	{"live values, around a loop", 4_900, func(n int) string {
		return function(repeat(n, `(local $v# i32)`) + `(local.set $x (local.get $p)) loop ` +
			repeat(n, `(local.set $x (local.tee $v# (i32.xor (local.get $v#) (i32.load (local.get $x)))))`) +
			` (br_if 0 (local.get $x)) end`)
	}},
	{"br_table arms", 6_500, func(n int) string {
		return function(`block $out loop $top ` + repeat(n, `block`) + ` local.get $x br_table ` + repeat(n, `#`) + ` $out ` +
			repeat(n, `end `+mix+` br $top`) + ` end end`)
	}},
	{"br_table arms, known targets", 6_500, func(n int) string {
		return function(`block $out loop $top ` + repeat(n, `block`) + ` local.get $x br_table ` + repeat(n, `#`) + ` $out ` +
			repeat(n, `end (local.set $p (i32.load (local.get $p))) (local.set $x (i32.const +)) (br_if $top (local.get $p))`) + ` end end`)
	}},
	{"stores in a block", 20_000, func(n int) string {
		return function(repeat(n, `(i32.store offset=# (local.get $p) (local.get $x))`))
	}},
	{"call depth", 5_000, func(n int) string {
		return `(memory 1) (export "f" (func $f0))` +
			repeat(n, `(func $f# (param $x i32) (param $p i32) (result i32) `+mix+` (call $f+ (local.get $x) (local.get $p)))`) +
			fmt.Sprintf(`(func $f%d (param i32 i32) (result i32) local.get 0)`, n)
	}},
	{"number of functions", 5_000, func(n int) string {
		return `(memory 1)` + repeat(n, `(func (export "f#") (param $x i32) (param $p i32) (result i32) `+mixMaybe+` local.get $x)`)
	}},
}

// liveValues loads n locals, does something n times, and only then uses the locals.
func liveValues(n int, between string) string {
	return function(repeat(n, `(local $v# i32)`) +
		repeat(n, `(local.set $v# (i32.load offset=# (local.get $x)))`) + repeat(n, between) +
		repeat(n, `(local.set $x (i32.mul (local.get $x) (local.get $v#)))`))
}
