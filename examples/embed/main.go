// Embed runs a WebAssembly plugin inside a Go program. It compiles the plugin once, and
// gives each request an instance of its own, with limits on memory and time.
//
//	go run ./examples/embed hello world
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/sinter/sinter/host"
)

//go:embed plugin.wat
var plugin []byte

// span is how the plugin passes text: two i32 values.
type span struct{ Address, Size uint32 }

// in returns a copy of the bytes. A guest may pass anything, so Read checks.
func (s span) in(memory *host.Memory) ([]byte, error) {
	return memory.Read(uint64(s.Address), uint64(s.Size))
}

// imports is all of the world that the plugin can reach. Any number of stores can share it.
var imports = host.Imports{"env": {
	"log": host.Wrap(func(c *host.Caller, message span) (host.Void, error) {
		text, err := message.in(c.Memory())
		if err == nil {
			fmt.Printf("plugin: %s\n", text)
		}
		return host.Void{}, err
	}),
}}

// shout serves one request.
func shout(ctx context.Context, module *host.Module, text string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	store := host.NewStore(host.MaxMemory(16 << 20))
	defer store.Close()

	instance, err := store.Instantiate(ctx, module, imports)
	if err != nil {
		return "", err
	}
	allocate, err := host.Bind[uint32, uint32](instance.Func("allocate"))
	if err != nil {
		return "", err
	}
	buffer := span{Size: uint32(len(text))}
	if buffer.Address, err = allocate(ctx, buffer.Size); err != nil {
		return "", err
	}
	memory := instance.Memory("memory")
	if err := memory.Write(uint64(buffer.Address), []byte(text)); err != nil {
		return "", err
	}

	if _, err := instance.Call(ctx, "shout", buffer.Address, buffer.Size); err != nil {
		return "", err
	}
	reply, err := buffer.in(memory)
	return string(reply), err
}

func run(requests []string) error {
	ctx := context.Background()
	module, err := host.Compile(ctx, plugin, host.WithName("plugin.wat"))
	if err != nil {
		return err
	}
	defer module.Close()
	for _, text := range requests {
		reply, err := shout(ctx, module, text)
		if err != nil {
			return err
		}
		fmt.Println(reply)
	}
	return nil
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}
