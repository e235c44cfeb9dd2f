package main

import (
	"fmt"
	"strconv"
	"strings"
)

// lines joins n copies of a text, in which # is the copy's number and $ the next one's.
func lines(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("#", strconv.Itoa(i), "$", strconv.Itoa(i+1)).Replace(text) + "\n")
	}
	return b.String()
}

// items is lines for the items of a list.
func items(n int, text string) string {
	return strings.ReplaceAll(strings.TrimSuffix(lines(n, text), "\n"), "\n", ", ")
}

// unknown starts a script with values that no pass can know.
const unknown = "t = time(); v = [1 t 2];\n"

// withMatrices makes n matrices, does something, and only then uses them.
func withMatrices(n int, between string) string {
	return unknown + lines(n, "a# = [1 # t];") + between + "\ntotal = 0;\n" + lines(n, "total = total + a#(1);") + "disp(total)\n"
}

func inFunction(body string) string { return "1;\nfunction f()\n" + body + "end\nf();\n" }

// timesMatrices is a shape with as many copies of a statement as it has matrices.
func timesMatrices(name, before, statement, after string) shape {
	return shape{"script, matrices times " + name, 150, func(n int) string {
		return inFunction(withMatrices(n, before+"\n"+lines(n, statement)+after))
	}}
}

// scriptMark tells a script from the other inputs.
const scriptMark = "% Octave\n"

// scriptShapes returns the shapes that are Octave.
func scriptShapes() (marked []shape) {
	for _, s := range scripts {
		marked = append(marked, shape{s.name, s.size, func(n int) string { return scriptMark + s.text(n) }})
	}
	return marked
}

var scripts = []shape{
	{"script, matrices", 150, func(n int) string { return withMatrices(n, "") }},
	{"script, numbers times try blocks", 300, func(n int) string {
		return unknown + lines(n, "x# = 1;") + lines(n, "try, x# = v(x#); catch, x# = 1; end") + "total = 0;\n" + lines(n, "total += x#;") + "disp(total)"
	}},
	timesMatrices("ifs", "", "if t < #, a# = v; end", ""),
	timesMatrices("elseifs", "if t < 0", "elseif t < #, a# = v;", "end"),
	timesMatrices("cases", "switch t", "case #, a# = v;", "end"),
	timesMatrices("loops", "", "for k = 1:numel(v), a#(k) = v(k); end", ""),
	timesMatrices("breaks", "for k = 1:2", "a# = a# * 1; if t < #, break; end", "end"),
	timesMatrices("returns", "", "if t < #, return; end", ""),
	timesMatrices("calls in one try", "try", "a# = a# * 1;", "catch, disp(0), end"),
	timesMatrices("cleanups", "", "unwind_protect, a# = a# * 1; unwind_protect_cleanup, t++; end", ""),
	{"script, returns times length of cleanup", 150, func(n int) string {
		return inFunction(unknown + "unwind_protect\n" + lines(n, "if t < #, return; end") + "unwind_protect_cleanup\n" + lines(n, "v(1) = #;") + "disp(v(1))\nend\n")
	}},
	{"script, depth of cleanups", 20, func(n int) string {
		return unknown + lines(n, "unwind_protect, v = v * 1; unwind_protect_cleanup") + "disp(v(1))\n" + lines(n, "end")
	}},
	{"script, depth of loops", 20, func(n int) string {
		return withMatrices(n, lines(n, "for k# = 1:v(1), a# = a# * 1;")+lines(n, "end"))
	}},
	{"script, types that spread round a loop", 300, func(n int) string {
		return unknown + lines(n, "x# = 1;") + fmt.Sprintf("x%d = 0.5;\nfor k = 1:numel(v)\n", n) + lines(n, "x# = x$;") + "end\ndisp(x0)"
	}},
	{"script, globals", 150, func(n int) string {
		return lines(n, "global a#") + withMatrices(n, "for k = 1:2\n"+lines(n, "a#(2) = k; if t < #, break; end")+"end")
	}},
	{"script, functions", 150, func(n int) string {
		return unknown + lines(n, "function r = f#(x), r = x * #; end") + lines(n, "t = f#(t); v = f#(v);") + "disp(numel(v))"
	}},
	{"script, depth of calls", 150, func(n int) string {
		return unknown + lines(n, "function x = f#(x), if x(1) < 0, x = f$(x); end; end") + fmt.Sprintf("function x = f%d(x), end\n", n) + lines(n, "v = f0(v);") + "disp(v(1))"
	}},
	{"script, arguments and results", 150, func(n int) string {
		return unknown + "function [" + items(n, "r#") + "] = f(" + items(n, "p#") + ")\n" + lines(n, "r# = p# * 1;") + "end\n" +
			"[" + items(n, "a#") + "] = f(" + items(n, "v * #") + ");\ndisp(a0(1))"
	}},
	{"script, handles in one variable", 150, func(n int) string {
		return unknown + "f = @(x) x;\n" + lines(n, "if t < #, f = @(x) x + #; end; v = f(v);") + "disp(v(1))"
	}},
	{"script, handles that return handles", 150, func(n int) string {
		return "1;\n" + lines(n, "function r = f#(), r = @f$; end") + fmt.Sprintf("function r = f%d(), r = @f0; end\n", n) +
			"f = @f0; for k = 1:9, f = f(); end\ndisp(f)"
	}},
	{"script, captured matrices", 150, func(n int) string {
		return withMatrices(n, "f = @() ["+items(n, "a#(1)")+"]; v = f();")
	}},
	{"script, literal of numbers", 20_000, func(n int) string { return "disp(numel([" + items(n, "#, -#.5") + "]))" }},
	{"script, literal of rows", 1_000, func(n int) string { return "disp(numel([" + lines(n, "# 1 2") + "]))" }},
	{"script, literal of expressions, in try", 300, func(n int) string {
		return unknown + "try, disp(numel([" + items(n, "v * #, t > # && v(1)") + "])), end"
	}},
	{"script, reduced literal", 300, func(n int) string {
		return unknown + "for k = 1:2, t = max([" + items(n, "t - #") + "]); end\ndisp(t > 0)"
	}},
	{"script, operators in a row", 90, func(n int) string {
		return unknown + "for k = 1:2\n" + lines(10, "v = v"+strings.Repeat(" + v", n)+";") + "end\ndisp(numel(v))"
	}},
}
