// A WASI command that works on files, through Go's library.
package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	fmt.Println(os.Args, os.Getenv("WHO"), string(must(io.ReadAll(os.Stdin))))
	check(os.MkdirAll("/out/deep", 0o777))
	check(os.WriteFile("/out/a", bytes.ToUpper(must(os.ReadFile("/in/text"))), 0o666))
	file := must(os.OpenFile("/out/a", os.O_RDWR|os.O_APPEND, 0))
	must(file.WriteString("!?"))
	check(file.Truncate(must(file.Seek(-1, io.SeekEnd))))
	check(os.Rename("/out/a", "/out/deep/b"))
	check(os.Remove("/in/text"))
	fmt.Println(must(os.ReadDir("/")), must(os.Stat("/out/deep/b")).Size())
	_, err := os.Open("/nothing")
	fmt.Fprintln(os.Stderr, err, os.Remove("/out"))
	start := time.Now()
	time.Sleep(time.Hour)
	fmt.Println(time.Since(start) >= time.Hour)
	os.Exit(3)
}
