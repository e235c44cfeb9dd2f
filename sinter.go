// Package sinter is the root of an optimizing compiler toolkit. Start at package
// core to compile, host to run, and check to test what was compiled.
package sinter

import (
	"embed"
	"io/fs"
)

// Only a package at the root can embed all of these.
//
//go:embed go.mod go.sum sinter.go check core host internal targets wasmbuild
var source embed.FS

// Source returns the source of the compiler that this program was built with. Sinter
// builds its WebAssembly form from that, and knows its own machine code by it.
// Which files it holds, and what is in them, changes from one release to the next.
func Source() fs.FS { return source }
