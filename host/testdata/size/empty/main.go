// Empty is what the sizes of the other programs are measured from.
package main

import "fmt"

func main() { fmt.Println(42) }
