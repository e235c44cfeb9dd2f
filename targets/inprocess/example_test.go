package inprocess_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/targets/inprocess"
)

// This program links one front end and one target.
func Example() {
	ctx := context.Background()
	var options core.Options // with no target, the interpreter runs it
	if host.CheckNative() == nil {
		options.Target = inprocess.Target()
	}
	input, err := core.ParseWasm(ctx, "answer.wat", []byte(`(func (export "answer") (result i32) (i32.const 42))`), options)
	if err != nil {
		log.Fatal(err)
	}
	program, err := input.Compile(ctx, options)
	if err != nil {
		log.Fatal(err)
	}
	module, err := host.LoadProgram(program)
	if err != nil {
		log.Fatal(err)
	}
	store := host.NewStore()
	defer store.Close()
	instance, err := store.Instantiate(ctx, module, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(instance.Call(ctx, "answer"))
	// Output: [42] <nil>
}
