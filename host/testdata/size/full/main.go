// Full is the README's example of package host, with WASI and the cache.
package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/host/wasi"
)

func main() {
	ctx := context.Background()
	module := must(host.Compile(ctx, must(io.ReadAll(os.Stdin)), host.WithCache(host.Cache{})))
	system := must(wasi.New(wasi.Config{Stdout: os.Stdout}))
	defer system.Close()
	store := host.NewStore()
	defer store.Close()
	instance := must(store.Instantiate(ctx, module, system.Imports()))
	fmt.Println(must(instance.Call(ctx, "add", 40, 2)))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
