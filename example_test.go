package sinter_test

import (
	"fmt"
	"io/fs"

	"github.com/sinter/sinter"
)

func ExampleSource() {
	fmt.Println(fs.Glob(sinter.Source(), "core/passes.*"))
	// Output: [core/passes.go] <nil>
}
