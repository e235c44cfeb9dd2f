package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEmptyInput(t *testing.T) {
	dir := t.TempDir()
	inputs, out := []string{filepath.Join(dir, "empty.wat"), filepath.Join(dir, "empty.sir")}, filepath.Join(dir, "out.module")
	for _, input := range inputs {
		if err := os.WriteFile(input, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	commands := [][]string{{"run"}, {"run", "--interpret"}, {"check"}, {"build", "--target", "wasm", "-o", out}}
	for _, emit := range []string{"exe", "obj", "module", "asm", "ir", "dot"} {
		commands = append(commands, []string{"build", "--emit", emit, "-o", out})
	}
	for _, input := range append(inputs, "-") {
		for _, command := range commands {
			status, stdout, stderr := sinter(t, "", append(command, input)...)
			if status == 0 || stdout != "" || !strings.Contains(stderr, ":1:1: the input is empty") {
				t.Errorf("%v %s: got %d, %q, %q", command, input, status, stdout, stderr)
			}
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != len(inputs) {
		t.Errorf("an output was written: %v", files)
	}
}
