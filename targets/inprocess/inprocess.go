// Package inprocess has the one target that package host needs. A program that imports it in place
// of package targets links no other CPU, no writer of ELF files and no WebAssembly target.
package inprocess

// Target returns the value of core.Options.Target for code that runs in this process, or nil if there is
// none for its CPU. It makes the same code as targets.Host, but no executable and no object.
func Target() interface{ Name() string } { return target }
