package output_test

import (
	"context"
	"log"
	"os"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/core/output"
)

// This does what "sinter build --emit ir" does.
func Example() {
	ctx := context.Background()
	var options core.Options
	format, err := output.Choose("ir", "amd64", &options)
	if err != nil {
		log.Fatal(err)
	}
	source := `(func (export "answer") (result i32) (i32.mul (i32.const 6) (i32.const 7)))`
	module, err := core.Parse(ctx, "answer.wat", []byte(source), options)
	if err != nil {
		log.Fatal(err)
	}
	program, err := output.Compile(ctx, module, options)
	if err != nil {
		log.Fatal(err)
	}
	if err := format.Write(program, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// sir 1
	//
	// export func @answer() -> i32 {
	//   return 42
	// }
}
