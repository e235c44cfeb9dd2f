// Readme is the README's example of package host. It calls add in the module on its standard input.
package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/sinter/sinter/host"
)

func main() {
	ctx := context.Background()
	module := must(host.Compile(ctx, must(io.ReadAll(os.Stdin))))
	store := host.NewStore()
	defer store.Close()
	instance := must(store.Instantiate(ctx, module, nil))
	fmt.Println(must(instance.Call(ctx, "add", 40, 2)))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
