// Expr compiles a formula in x, and calls it from Go for each further argument.
//
//	go run ./examples/expr 'sum k = 1 to x of 1 / (k * k)' 10 1000000
//	go run ./examples/expr -ir 'let y = sin(x) in if y < 0 then -y else sqrt(y)'
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"strconv"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/core/ir"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/targets"
)

func main() {
	log.SetFlags(0)
	showIR := flag.Bool("ir", false, "print the formula's IR")
	if flag.Parse(); flag.NArg() == 0 {
		log.Fatal("usage: expr [-ir] FORMULA [X...]")
	}
	module, err := translate(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	if *showIR {
		fmt.Print(ir.Print(module))
	}
	ctx, store := context.Background(), host.NewStore()
	defer store.Close()
	formula, err := load(ctx, store, module)
	if err != nil {
		log.Fatal(err)
	}
	for _, arg := range flag.Args()[1:] {
		x, err := strconv.ParseFloat(arg, 64)
		if err == nil {
			x, err = formula(ctx, x)
		}
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(x)
	}
}

// library holds the functions that a formula can call in Go.
var library = map[string]func(float64) float64{"sin": math.Sin, "cos": math.Cos, "exp": math.Exp, "log": math.Log}

// load compiles a translated formula, and returns it as a Go function.
func load(ctx context.Context, store *host.Store, module *core.Module) (func(context.Context, float64) (float64, error), error) {
	var options core.Options
	if host.CheckNative() == nil { // otherwise it is interpreted
		options.Target = targets.Host()
	}
	program, err := module.Compile(ctx, options)
	if err != nil {
		return nil, err
	}
	loaded, err := host.LoadProgram(program)
	if err != nil {
		return nil, err
	}
	functions := map[string]host.Extern{}
	for name, fn := range library {
		functions[name] = host.Wrap(func(_ *host.Caller, x float64) (float64, error) { return fn(x), nil })
	}
	instance, err := store.Instantiate(ctx, loaded, host.Imports{"math": functions})
	if err != nil {
		return nil, err
	}
	return host.Bind[float64, float64](instance.Func("formula"))
}
