// Each line of input is "r PATH", which prints a file, or "w PATH", which makes one.
package main

import (
	"bufio"
	"os"
)

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if path := lines.Text()[2:]; lines.Text()[0] == 'w' {
			os.WriteFile(path, []byte("made"), 0o666)
		} else if text, err := os.ReadFile(path); err == nil {
			os.Stdout.Write(append(text, '\n'))
		} else {
			os.Stdout.WriteString("missing\n")
		}
	}
}
