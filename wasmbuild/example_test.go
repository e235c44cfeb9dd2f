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

	source := []byte(`(func (export "f") (result i32) (i32.mul (i32.const 6) (i32.const 7)))`)
	built, err := compiler.Build(ctx, "f.wat", source, wasmbuild.Options{Target: "arm64", Emit: "ir"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", built.Bytes)
	// Output:
	// sir 1
	//
	// export func @f() -> i32 {
	//   return 42
	// }
}
