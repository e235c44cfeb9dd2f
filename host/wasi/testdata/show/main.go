// Show prints each file that it is given, or "-" if it cannot read it.
package main

import "os"

func main() {
	for _, name := range os.Args[1:] {
		text, err := os.ReadFile(name)
		if err != nil {
			text = []byte("-")
		}
		os.Stdout.WriteString(string(text) + " ")
	}
}
