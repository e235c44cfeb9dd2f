package targets_test

import (
	"bytes"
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

func Example_executable() {
	target, err := targets.Lookup("arm64")
	if err != nil {
		log.Fatal(err)
	}
	source := `(func (export "main") (result i32) (i32.const 42))`
	program, err := core.Compile(context.Background(), "answer.wat", []byte(source), core.Options{Target: target, Output: core.Executable})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := program.WriteELF(&file); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", file.Bytes()[:4])
	// Output: "\x7fELF"
}
