// Show prints each file that it is given, or "-" if it cannot read it or resolve its links.
package main

import (
	"os"
	"path/filepath"
)

func main() {
	for _, name := range os.Args[1:] {
		text, err := os.ReadFile(name)
		if absolute, _ := filepath.Abs(name); err == nil {
			_, err = filepath.EvalSymlinks(absolute)
		}
		if err != nil {
			text = []byte("-")
		}
		os.Stdout.WriteString(string(text) + " ")
	}
}
