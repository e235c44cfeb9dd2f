package core_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/sinter/sinter/core"
)

func ExampleCompile() {
	source := `(func (export "square") (param i32) (result i32)
		(i32.mul (local.get 0) (local.get 0)))`
	program, err := core.Compile(context.Background(), "square.wat", []byte(source), core.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := program.WriteIR(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// sir 1
	//
	// export func @square(%0: i32) -> i32 {
	//   %1 = mul.i32 %0, %0
	//   return %1
	// }
}

func ExampleError() {
	source := "(func (result i32)\n  (i32.cnst 1))"
	_, err := core.Compile(context.Background(), "typo.wat", []byte(source), core.Options{})
	if e, ok := errors.AsType[*core.Error](err); ok {
		fmt.Println(e.File, e.Line, e.Column)
	}
	// Output: typo.wat 2 4
}

func ExampleModule_Compile() {
	ctx := context.Background()
	module, err := core.Parse(ctx, "empty.wat", []byte(`(func (export "f"))`), core.Options{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = module.Compile(ctx, core.Options{
		Level:  core.O0,
		OnPass: func(s core.Step) { fmt.Printf("after %s:\n%s", s.Pass, s.IR()) },
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// after read:
	// func @f() {
	//   return
	// }
}
