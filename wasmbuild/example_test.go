package wasmbuild_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sinter/sinter/wasmbuild"
)

func Example() {
	ctx := context.Background()
	compiler, err := wasmbuild.Load(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer compiler.Close()

	files, err := compiler.Call(ctx, wasmbuild.Request{
		Command: "build",
		Params:  map[string]any{"name": "f.wat", "target": "amd64", "emit": "ir", "after": "simplify"},
		Files:   [][]byte{[]byte(`(func (export "f") (result i32) (i32.mul (i32.const 6) (i32.const 7)))`)},
	}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", files[0])
	// Output:
	// sir 1
	//
	// export func @f() -> i32 {
	//   return 42
	// }
}
