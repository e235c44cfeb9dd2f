// Trace has the runtime walk its stack in each way: to grow it, to collect, to recover and to print it.
package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

func at(items []*int, i int) int { return *items[i] }

func descend[T any](depth int, items []*int) int {
	if depth == 0 {
		runtime.GC()
		return at(items, len(items))
	}
	return descend[T](depth-1, append(items, &depth)) + 1
}

func main() {
	defer func() { fmt.Printf("%v\n%s", recover(), debug.Stack()) }()
	descend[int](1000, nil)
}
