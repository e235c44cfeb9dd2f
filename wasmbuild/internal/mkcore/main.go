// Mkcore writes the compiler's WebAssembly build to the file that its argument names.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/sinter/sinter/wasmbuild"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: mkcore OUT")
	}
	os.Unsetenv("SINTER_CORE_WASM") // it may well name the file that is to be replaced
	module, err := wasmbuild.Module(context.Background())
	if err == nil {
		err = os.MkdirAll(filepath.Dir(os.Args[1]), 0o777)
	}
	if err == nil {
		err = os.WriteFile(os.Args[1], module, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}
