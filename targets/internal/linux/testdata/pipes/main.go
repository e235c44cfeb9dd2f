// Pipes copies the files that its arguments name to both outputs: to one through
// package os, and to the other through the runtime, which cannot wait for room.
package main

import "os"

func main() {
	for _, name := range os.Args[1:] {
		text, err := os.ReadFile(name)
		if err != nil {
			panic(err)
		}
		os.Stdout.Write(text)
		print(string(text))
	}
}
