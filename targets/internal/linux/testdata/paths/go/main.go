// Each line of input is "r PATH", which prints a file, "w PATH", which makes one, or "l PATH", which prints one
// by way of its absolute path without links.
package main

import (
	"bufio"
	"os"
	"path/filepath"
)

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		op, path := lines.Text()[0], lines.Text()[2:]
		if op == 'l' {
			path, _ = filepath.Abs(path)
			path, _ = filepath.EvalSymlinks(path)
		}
		if op == 'w' {
			os.WriteFile(path, []byte("made"), 0o666)
		} else if text, err := os.ReadFile(path); err == nil {
			os.Stdout.Write(append(text, '\n'))
		} else {
			os.Stdout.WriteString("missing\n")
		}
	}
}
