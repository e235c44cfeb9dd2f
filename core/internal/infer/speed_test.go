package infer

import (
	"slices"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/ssa"
)

// tally counts what the innermost loop of a function does, in the copy that has the fewest branches.
type tally struct{ branches, loads int }

func fastest(f *ssa.Func) tally {
	var dom ssa.Dominators
	var loops ssa.Loops
	dom.Compute(f)
	loops.Compute(f, &dom)
	tallies := make([]tally, len(loops.List))
	for _, b := range loops.Order {
		for v := range f.Insts(b) {
			if t := &tallies[loops.Of(b)]; f.Op(v) == ssa.Branch {
				t.branches++
			} else if f.Op(v).IsLoad() && f.Type(v) == ssa.F64 {
				t.loads++
			}
		}
	}
	return slices.MinFunc(tallies[1:], func(a, b tally) int { return a.branches - b.branches })
}

func TestFastLoops(t *testing.T) {
	// One branch is the loop's own test. A store that may fall back on a call has another, for its status.
	for body, want := range map[string]tally{
		"a(i) = b(i+1) + b(2*i-1);":                               {1, 2},
		"a(i, n) = b(n-i, i);":                                    {1, 1},
		"a((x-1)*n + i) = b(x);":                                  {1, 0}, // b(x) is read ahead of the loop
		"a(i - b(2)) = 1;":                                        {1, 0},
		"a(i+1) = a(i) * 2;":                                      {1, 0}, // carried
		"a(n, 2) += b(i);":                                        {1, 1},
		"a(i+2) = a(i) * 2;":                                      {1, 1},
		"a(i+1) = a(i) * 2; a(n) = 0;":                            {1, 1},
		"if b(i) > 0, a(i+1) = a(i); end":                         {2, 2},
		"a(n) = b(i); x += a(n);":                                 {1, 2},
		"if b(i) > 0, a(i+1) = 0; else a(i+1) = a(i); end":        {2, 1},
		"y = a(i); if b(i) > 0, a(i+1) = y; else a(i+2) = 0; end": {2, 2},
		"a(i) = b(i*i);":                                          {3, 1}, // not linear
		"if i < n, a(i) = b(i+1); end":                            {3, 1}, // the test is there for a reason
		"c = a; a(i) = 1; x += c(i);":                             {3, 1}, // shared afresh
		"a(numel(a) - i) = 1;":                                    {4, 0},
		"a(i) = 1; if b(i) > 0, a = b; end; x += 1":               {5, 1},
	} {
		m, _ := compile(t, "1;\nfunction [a, x] = f(a, b, n, x)\nfor i = 1:n\n"+body+";\nend\nend\n[a, x] = f(rand(9), rand(9), 5, 2.5);")
		if got := fastest(versionsOf(m, "f")[0]); got != want {
			t.Errorf("%s: got %+v, want %+v", body, got, want)
		}
	}
}

func TestFusion(t *testing.T) {
	// Each lists the functions that the loop calls, by a prefix.
	for body, want := range map[string]string{
		"a = a + x * (b - abs(a)) .^ 2;":         "__fused",
		"x = x + 0 * numel(sum(a(2:n) .* b));":   "__fused",
		"a(i, 2:end) = b(:, n) / x;":             "__fused",
		"a(2:n) = a(1:n-1) + 1;":                 "__fused __fused", // the slices overlap
		"c = a + b; a = c .* c - c;":             "__fused __fused",
		"a = (a + b) ...\n - b;":                 "__fused __fused", // errors name different lines
		"a = (a + b) * b(n);":                    "__bad_index __fused __fused",
		"x = numel(min([x, n, 1]));":             "__fused",
		"a = a(i, :) * b(:, n);":                 "__fused",
		"a = a(:, :) * b;":                       "__fused __fused",
		"a([i n]) = a([n i]);":                   "__fused",
		"a([i n]) = a([n i 1]);":                 "__allocate __allocate __assign __index",
		"a = a * b;":                             "mtimes",
		"a = a .^ 3;":                            "power",
		"a = b(1:x:n);":                          "__index __range",
		"a = [a, x];":                            "__hcat_one",
		"end; a = a + b; for i = 1:n, x = x + 1": "plus",
	} {
		m, _ := compile(t, "1;\nfunction [a, x] = f(a, b, n, x)\nfor i = 1:n\n"+body+";\nend\nend\n[a, x] = f(rand(9), rand(9), 5, 2.5);")
		f := versionsOf(m, "f")[0]
		var got []string
		for _, call := range instructions(f, func(op ssa.Op) bool { return op == ssa.Call }) {
			if name, _, _ := strings.Cut(m.FuncName(f.Inst(call).Aux), "("); name != "__release" {
				got = append(got, strings.TrimRight(name, "0123456789"))
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s: calls %v, want %s", body, got, want)
		}
	}
}

func TestElementaryFunctionOfANumberIsOneCall(t *testing.T) {
	for source, needsPrelude := range map[string]bool{"x = sin(time());": false, "x = sin([1 time()]);": true} {
		if m, _ := compile(t, source); (versionsOf(m, "sin") != nil) != needsPrelude {
			t.Errorf("%s: want the prelude's sin: %t", source, needsPrelude)
		}
	}
}

// Every script compiles printf, if only for its errors, so that must not bring in the general operations.
func TestPrintingStaysSmall(t *testing.T) {
	m, _ := compile(t, `printf("%d\n", time());`)
	for _, name := range strings.Fields("__concatenate __index __range __zip __real_pow") {
		if versionsOf(m, name) != nil {
			t.Errorf("printf needs %s", name)
		}
	}
}
