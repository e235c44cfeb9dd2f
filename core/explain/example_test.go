package explain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/targets"
)

func Example() {
	ctx := context.Background()
	source := `(func $square (export "square") (param i32) (result i32) (i32.mul (local.get 0) (local.get 0)))`
	module, err := core.Parse(ctx, "square.wat", []byte(source), core.Options{})
	if err != nil {
		log.Fatal(err)
	}
	explainer, err := module.Explainer(ctx, core.Options{})
	if err != nil {
		log.Fatal(err)
	}
	target, err := targets.Lookup("arm64")
	if err != nil {
		log.Fatal(err)
	}
	square := explainer.Funcs()[0]
	story, err := explainer.Func(ctx, square.Index, target, false)
	if err != nil {
		log.Fatal(err)
	}
	first := story.Steps[0]
	fmt.Printf("%s after %s:\n", square.Name, first.Pass)
	for _, line := range first.Lines {
		fmt.Println(line.Text)
	}
	// Output:
	// square after read:
	// func @square(%0: i32) -> i32 {
	//   %1 = mul.i32 %0, %0
	//   return %1
	// }
}
