package wasi_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/host/wasi"
)

func Example() {
	ctx := context.Background()
	module, err := host.Compile(ctx, []byte(`(module
		(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
		(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
		(memory (export "memory") 1)
		(data (i32.const 0) "\08\00\00\00" "\06\00\00\00" "hello\n")
		(func (export "_start")
			(drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))
			(call $exit (i32.const 3))))`))
	if err != nil {
		log.Fatal(err)
	}
	system, err := wasi.New(wasi.Config{
		Args:   []string{"hello"},
		Stdout: os.Stdout,
		Dirs:   []wasi.Dir{{Host: ".", Guest: "/src", ReadOnly: true}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer system.Close()

	store := host.NewStore()
	defer store.Close()
	instance, err := store.Instantiate(ctx, module, system.Imports())
	if err != nil {
		log.Fatal(err)
	}
	_, err = instance.Call(ctx, "_start")
	if exit, ok := errors.AsType[*wasi.ExitError](err); ok {
		fmt.Println("status", exit.Code)
	} else if err != nil {
		log.Fatal(err)
	}
	// Output:
	// hello
	// status 3
}
