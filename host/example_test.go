package host_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/sinter/sinter/host"
)

func Example() {
	ctx := context.Background()
	module, err := host.Compile(ctx, []byte(`(module
		(func (export "add") (param i32 i32) (result i32)
			(i32.add (local.get 0) (local.get 1))))`))
	if err != nil {
		log.Fatal(err)
	}
	defer module.Close()

	store := host.NewStore()
	defer store.Close()
	instance, err := store.Instantiate(ctx, module, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(instance.Call(ctx, "add", 40, 2))
	// Output: [42] <nil>
}

// instantiate is what the first example does, for the others.
func instantiate(store *host.Store, text string, imports host.Imports) *host.Instance {
	module, err := host.Compile(context.Background(), []byte(text), host.WithName("example.wat"))
	if err != nil {
		log.Fatal(err)
	}
	defer module.Close()
	instance, err := store.Instantiate(context.Background(), module, imports)
	if err != nil {
		log.Fatal(err)
	}
	return instance
}

func ExampleWrap() {
	type span struct{ Address, Size uint32 }
	print := host.Wrap(func(c *host.Caller, s span) (host.Void, error) {
		text, err := c.Memory().Read(uint64(s.Address), uint64(s.Size))
		fmt.Printf("%s\n", text)
		return host.Void{}, err
	})

	store := host.NewStore()
	defer store.Close()
	instantiate(store, `(module
		(import "env" "print" (func $print (param i32 i32)))
		(memory (data "hello"))
		(func $main (call $print (i32.const 0) (i32.const 5)))
		(start $main))`, host.Imports{"env": {"print": print}})
	// Output: hello
}

func ExampleBind() {
	store := host.NewStore()
	defer store.Close()
	instance := instantiate(store, `(module
		(func (export "divide") (param i64 i64) (result i64 i64)
			(i64.div_s (local.get 0) (local.get 1))
			(i64.rem_s (local.get 0) (local.get 1))))`, nil)

	type division struct{ Quotient, Remainder int64 }
	divide, err := host.Bind[[2]int64, division](instance.Func("divide"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(divide(context.Background(), [2]int64{17, 5}))
	// Output: {3 2} <nil>
}

func ExampleTrap() {
	store := host.NewStore()
	defer store.Close()
	instance := instantiate(store, `(module
  (func $invert (export "invert") (param i32) (result i32)
    i32.const 1
    local.get 0
    i32.div_u))`, nil)

	_, err := instance.Call(context.Background(), "invert", 0)
	if trap, ok := errors.AsType[*host.Trap](err); ok && trap.Kind == host.TrapDivideByZero {
		fmt.Println(trap)
	}
	// Output:
	// trap: integer divide by zero
	//   at invert (example.wat:5:5)
}

func ExampleFunc_Call_timeout() {
	store := host.NewStore()
	defer store.Close()
	forever := instantiate(store, `(module (func (export "forever") (loop br 0)))`, nil).Func("forever")

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	_, err := forever.Call(ctx)
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output: true
}

func ExampleInstance_Exports() {
	store := host.NewStore()
	defer store.Close()
	library := instantiate(store, `(module (func (export "answer") (result i32) i32.const 42))`, nil)
	program := instantiate(store, `(module
		(import "library" "answer" (func $answer (result i32)))
		(func (export "ask") (result i32) call $answer))`, host.Imports{"library": library.Exports()})
	fmt.Println(program.Call(context.Background(), "ask"))
	// Output: [42] <nil>
}

func ExampleLoadPrecompiled() {
	ctx := context.Background()

	// A real program would embed the output of "sinter build --emit module".
	file, err := host.Precompile(ctx, []byte(`(func (export "answer") (result i32) (i32.const 42))`))
	if err != nil {
		log.Fatal(err)
	}

	module, err := host.LoadPrecompiled(ctx, file)
	if err != nil {
		log.Fatal(err)
	}
	store := host.NewStore()
	defer store.Close()
	instance, err := store.Instantiate(ctx, module, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(instance.Call(ctx, "answer"))
	// Output: [42] <nil>
}
