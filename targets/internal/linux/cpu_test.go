package linux_test

import (
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/testing/testenv"
)

func TestEachFeatureOfTheCPUIsChecked(t *testing.T) {
	m := machine{cpu: "amd64", triple: "x86_64-linux-gnu"}.in(t)
	m.needNative()
	emulator := testenv.Tool(t, "qemu-x86_64")
	program := m.executable("hello.wat", m.testdata("hello.wat"))
	user := m.link("gcc", "main", m.object("none.wat", "(module (memory 1))"), m.write("main.c", `#include "none.h"
		int main(void) {
		  none_instance *instance;
		  return none_new(NULL, &instance) == SINTER_ERROR_CPU;
		}`))
	if m.run(emulator, "-cpu", "max", program).status != 0 {
		t.Skip("the emulator lacks x86-64-v3")
	}
	m.expect(m.run(emulator, "-cpu", "max", user), outcome{})
	// The emulator calls LZCNT "abm".
	for _, cpu := range []string{"qemu64", "max,-abm", "max,-popcnt", "max,-bmi1,-bmi2", "max,-bmi2", "max,-avx2", "max,-avx", "max,-xsave"} {
		if got := m.run(emulator, "-cpu", cpu, program); got.status != 1 || !strings.Contains(got.stderr, "x86-64-v3") {
			t.Errorf("an executable on %s: %+v", cpu, got)
		}
		if got := m.run(emulator, "-cpu", cpu, user); got.status != 1 {
			t.Errorf("a library on %s: %+v", cpu, got)
		}
	}
}
