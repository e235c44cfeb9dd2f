package main

import "fmt"

func Example() {
	fmt.Println(run([]string{"hello, wörld"}))
	// Output:
	// plugin: shouting
	// HELLO, WöRLD
	// <nil>
}
