package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/sinter/sinter/internal/wasm"
)

// module returns the path of the module that a column runs: p's own, or what the wasm target makes of it.
func (b *bench) module(p program, c column) (string, error) {
	input := filepath.Join(p.corpus, p.Wasm)
	if c.retarget == nil {
		return input, nil
	}
	path := filepath.Join(b.scratch, fmt.Sprintf("%s-%x.wasm", p.Name, c.name))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if out, err := exec.Command(c.retarget[0], slices.Concat(c.retarget[1:], []string{"-o", path, input})...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%.1000s", err, out)
	}
	return path, nil
}

// codeKilobytes returns the size of a module's instructions.
func codeKilobytes(path string) (float64, error) {
	binary, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	m, err := wasm.Decode(binary, wasm.Features3)
	if err != nil {
		return 0, err
	}
	size := 0
	for _, f := range m.Funcs {
		size += len(f.Body.Code)
	}
	return float64(size) / 1000, nil
}
