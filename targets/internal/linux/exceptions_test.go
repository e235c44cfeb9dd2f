package linux_test

import (
	"regexp"
	"testing"

	"github.com/sinter/sinter/core"
)

func TestExceptionsInAnExecutable(t *testing.T) {
	onEachCPU(t, func(m machine) {
		for _, level := range []core.Level{core.O0, core.O2} {
			path := m.build("throws.wat", m.testdata("throws.wat"), core.Options{Output: core.Executable, Level: level})
			m.inspect(path)
			got := m.run(path)
			if got.status != 134 || !regexp.MustCompile(`^trap: uncaught exception\n  at fail.*\n  at _start\n$`).MatchString(got.stderr) {
				m.Errorf("%v: %+v", level, got)
			}
		}
	})
}

func TestExceptionsInIR(t *testing.T) {
	onEachCPU(t, func(m machine) {
		m.expect(m.run(m.build("throws.sir", `import func @puts(i64) -> i32
			data @text = "thrown\0"
			tag @failed(i32)
			func @fail(%n: i32) -> i32 {
			  call @puts(@text)
			  %e = exception @failed, %n
			  throw %e
			  trap
			}
			export func @main() -> i32 {
			  _, %e = call @fail(7) catches
			  %n = exception_field.i32 @failed, %e, field 0
			  return %n
			}`, core.Options{Output: core.Executable, Level: core.O1})), outcome{status: 7, stdout: "thrown\n"})
	})
}

func TestExceptionsInALibrary(t *testing.T) {
	onEachCPU(t, func(m machine) {
		throws := m.object("throws.wat", m.testdata("throws.wat"))
		nested := m.object("nested.wat", `(module (import "env" "t" (tag $t (param i32))) (import "env" "back" (func $back))
			(func (export "throw") (throw $t (i32.const 1)))
			(func (export "catch") (result i32)
			  (block $h (result i32) (try_table (catch $t $h) (call $back)) (i32.const 2))))`)
		m.expect(m.run(m.link("gcc", "main", throws, nested, m.write("main.c", `#include <stdio.h>
			#include "nested.h"
			#include "throws.h"
			#define CHECK(x) if (!(x)) return puts(#x)
			static sinter_status inner;
			static sinter_status back(nested_instance *instance) { inner = nested_call_throw(instance); return SINTER_OK; }
			int main(void) {
			  throws_instance *t;
			  int32_t n;
			  void *e;
			  CHECK(throws_new(NULL, &t) == SINTER_OK);
			  CHECK(throws_call_fail(t, 1, 3) == SINTER_TRAP_UNCAUGHT_EXCEPTION);
			  CHECK(throws_call_registers(t, &n) == SINTER_OK && n == 42);
			  CHECK(throws_call_make(t, 5, &e) == SINTER_OK && throws_call_open(t, e, &n) == SINTER_OK && n == 5);
			  CHECK(throws_call_garbage(t, 1000000, &n) == SINTER_OK && n == 42);
			  CHECK(throws_call_hoard(t, 1000000) == SINTER_TRAP_EXCEPTION_LIMIT);
			  CHECK(throws_call_open(t, throws_get_held(t), &n) == SINTER_OK && n == 10);
			  throws_free(t);

			  nested_imports imports = {NULL, back};
			  nested_instance *nested;
			  CHECK(nested_new(&imports, &nested) == SINTER_OK);
			  CHECK(nested_call_catch(nested, &n) == SINTER_OK && n == 2);
			  puts(nested_message(inner));
			}`))), outcome{stdout: "uncaught exception\n"})
	})
}
