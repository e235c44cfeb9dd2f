package linux_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
)

// kind is a type, with a way to make a value of it in C from a 64-bit x.
type kind struct{ ir, c, value string }

var kinds = []kind{
	{"i32", "int32_t", "(int32_t)x"},
	{"i64", "int64_t", "x"},
	{"f64", "double", "x / 7.0"},
	{"v128", "sinter_v128", "(sinter_v128){x, x >> 8, x >> 16, x >> 32}"},
	{"f32", "float", "x / 3.0f"}, // last, since no variadic argument is one
}

// signature has one result. Its parameters from the index fixed on are variadic.
type signature struct {
	params []kind
	result kind
	fixed  int
}

func randomSignature(r *rand.Rand, variadic bool) signature {
	s := signature{params: make([]kind, 1+r.IntN(20)), result: kinds[r.IntN(len(kinds))]}
	if s.fixed = len(s.params); variadic {
		s.fixed = 1 + r.IntN(len(s.params))
	}
	favourite := kinds[r.IntN(len(kinds))] // so that one class of registers often runs out
	for i := range s.params {
		for s.params[i] == (kind{}) || i >= s.fixed && s.params[i].ir == "f32" {
			s.params[i] = []kind{favourite, kinds[r.IntN(len(kinds))]}[r.IntN(2)]
		}
	}
	return s
}

// list formats each parameter with its IR type, its C type and its index.
func list(params []kind, format string) string {
	var parts []string
	for i, k := range params {
		parts = append(parts, strings.NewReplacer("IR", k.ir, "CT", k.c, "#", fmt.Sprint(i)).Replace(format))
	}
	return strings.Join(parts, ", ")
}

// cPrelude gives each argument and result a value of its own. An i32 comes from a 64-bit number
// that the compiler cannot see, so the upper half of its register is often not zero.
func cPrelude() *strings.Builder {
	c := new(strings.Builder)
	c.WriteString(`#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
typedef int32_t sinter_v128 __attribute__((vector_size(16)));
static volatile uint64_t seed = 0x9e3779b97f4a7c15;
static int calls;
#define CHECK(type, got, n) { __typeof__(got) want = type##_of(n), have = got; if (memcmp(&want, &have, sizeof want)) printf("%s: value %d\n", __func__, n); }
`)
	for _, k := range kinds {
		fmt.Fprintf(c, "static %s %s_of(int n) { int64_t x = seed * (n + 1); return %s; }\n", k.c, k.ir, k.value)
	}
	return c
}

const resultNumber = 99

func TestCallsAgreeWithC(t *testing.T) {
	const count = 80
	onEachCPU(t, func(m machine) {
		r, c := rand.New(rand.NewPCG(4, 1)), cPrelude()
		var ir, main strings.Builder
		for n := range count {
			// C calls relayN with the arguments in reverse, which calls sinkN: directly, or through a pointer.
			s := randomSignature(r, n%3 == 0)
			dots := map[bool]string{true: ", ..."}[n%3 == 0]
			reversed := func(format string) string {
				parts := strings.Split(list(s.params, format), ", ")
				slices.Reverse(parts)
				return strings.Join(parts, ", ")
			}
			sig := fmt.Sprintf("(%s%s) -> %s", list(s.params[:s.fixed], "IR"), dots, s.result.ir)
			fmt.Fprintf(&ir, "import func @sink%d%s\nexport func @relay%[1]d(%[3]s, %%sink: i64, %%wide: i64) -> %s {\n", n, sig, reversed("%a#: IR"), s.result.ir)
			if n%2 == 0 {
				fmt.Fprintf(&ir, " %%r = call @sink%d(%s)\n", n, list(s.params, "%a#"))
			} else {
				fmt.Fprintf(&ir, " %%r = call_ptr %%sink(%s) : %s\n", list(s.params, "%a#"), sig)
			}
			wide := ""
			for i, k := range s.params {
				if k.ir == "i32" {
					fmt.Fprintf(&ir, " %%w%d = extend_u %%a%[1]d\n store.i64 [%%wide + %d], %%w%[1]d\n", i, 8*i)
					wide += fmt.Sprintf(" if (wide[%d] != (uint32_t)i32_of(%[1]d)) puts(\"%d: not extended\");\n", i, n)
				}
			}
			ir.WriteString(" return %r\n}\n")

			fmt.Fprintf(c, "%s sink%d(%s%s) {\n calls++;\n", s.result.c, n, list(s.params[:s.fixed], "CT a#"), dots)
			if dots != "" {
				fmt.Fprintf(c, " va_list rest; va_start(rest, a%d);\n", s.fixed-1)
			}
			for i, k := range s.params {
				if i >= s.fixed {
					fmt.Fprintf(c, " %s a%d = va_arg(rest, %[1]s);\n", k.c, i)
				}
				fmt.Fprintf(c, " CHECK(%s, a%d, %[2]d)\n", k.ir, i)
			}
			fmt.Fprintf(c, " return %s_of(%d);\n}\n%s relay%d(%s, __typeof__(sink%[4]d) *, uint64_t *);\n", s.result.ir, resultNumber, s.result.c, n, reversed("CT"))
			fmt.Fprintf(&main, " CHECK(%s, relay%d(%s, sink%[2]d, wide), %[4]d)\n%s", s.result.ir, n, reversed("IR_of(#)"), resultNumber, wide)
		}
		fmt.Fprintf(c, "int main(void) {\n uint64_t wide[20];\n%s printf(\"%%d\", calls);\n}\n", &main)
		caller := m.link("gcc", "main.o", "-c", m.write("main.c", c.String()))
		for _, level := range []core.Level{core.O0, core.O2} {
			object := m.build("relays.sir", ir.String(), core.Options{Output: core.Object, Level: level})
			m.expect(m.run(m.link("gcc", "main", caller, object)), outcome{stdout: fmt.Sprint(count)})
		}
	})
}

func TestLibraryCallsAgreeWithC(t *testing.T) {
	const count = 20
	onEachCPU(t, func(m machine) {
		r, c := rand.New(rand.NewPCG(4, 2)), cPrelude()
		c.WriteString("#include \"relays.h\"\n")
		var imports, funcs, supply, main strings.Builder
		for n := range count {
			s := randomSignature(r, false)
			sig := fmt.Sprintf("(param %s) (result %s)", list(s.params, "IR"), s.result.ir)
			fmt.Fprintf(&imports, "(import \"c\" \"%d\" (func %s))\n", n, sig)
			fmt.Fprintf(&funcs, "(func (export \"%d\") %s (call %[1]d %[3]s))\n", n, sig, list(s.params, "(local.get #)"))
			fmt.Fprintf(c, "static sinter_status sink%d(relays_instance *instance, %s, %s *result) {\n calls += instance != NULL;\n", n, list(s.params, "CT a#"), s.result.c)
			for i, k := range s.params {
				fmt.Fprintf(c, " CHECK(%s, a%d, %[2]d)\n", k.ir, i)
			}
			fmt.Fprintf(c, " *result = %s_of(%d);\n return SINTER_OK;\n}\n", s.result.ir, resultNumber)
			fmt.Fprintf(&supply, ", sink%d", n)
			fmt.Fprintf(&main, " { %s r; if (relays_call_%d(instance, %s, &r)) return 1; CHECK(%s, r, %d) }\n", s.result.c, n, list(s.params, "IR_of(#)"), s.result.ir, resultNumber)
		}
		fmt.Fprintf(c, "int main(void) {\n relays_imports imports = {NULL%s};\n relays_instance *instance;\n"+
			" if (relays_new(&imports, &instance)) return 1;\n%s printf(\"%%d\", calls);\n}\n", &supply, &main)
		object := m.object("relays.wat", strings.ReplaceAll("(module "+imports.String()+funcs.String()+")", ",", ""))
		m.expect(m.run(m.link("gcc", "main", m.write("main.c", c.String()), object)), outcome{stdout: fmt.Sprint(count)})
	})
}
