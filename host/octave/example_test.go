package octave_test

import (
	"context"
	"log"
	"os"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/host/octave"
	"github.com/sinter/sinter/targets"
)

func Example() {
	ctx := context.Background()
	var options core.Options // with no target, the interpreter runs it
	if host.CheckNative() == nil {
		options.Target = targets.Host()
	}
	program, err := core.Compile(ctx, "squares.m", []byte(`printf("%d\n", sum((1:10) .^ 2));`), options)
	if err != nil {
		log.Fatal(err)
	}
	module, err := host.LoadProgram(program)
	if err != nil {
		log.Fatal(err)
	}
	store := host.NewStore()
	defer store.Close()
	instance, err := store.Instantiate(ctx, module, octave.Imports(octave.Config{Stdout: os.Stdout, Stderr: os.Stderr}))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := instance.Call(ctx, "main"); err != nil {
		log.Fatal(err)
	}
	// Output: 385
}
