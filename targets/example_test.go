package targets_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/targets"
)

func ExampleLookup() {
	target, err := targets.Lookup("amd64")
	if err != nil {
		log.Fatal(err)
	}
	source := []byte(`(func (export "answer") (result i32) (i32.const 42))`)
	if _, err := core.Compile(context.Background(), "answer.wat", source, core.Options{Target: target}); err != nil {
		log.Fatal(err)
	}
	fmt.Println("compiled for", target.Name())
	// Output: compiled for amd64
}
