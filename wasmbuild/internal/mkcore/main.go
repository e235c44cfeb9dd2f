// Mkcore builds the checkout that it runs in as WebAssembly, into the file that its argument names.
package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sinter/sinter/wasmbuild/internal/reactor/client"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: mkcore OUT")
	}
	output, err := filepath.Abs(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		log.Fatal(err)
	}
	checkout := filepath.Dir(strings.TrimSpace(string(goMod)))
	if err := client.Recipe.Make(context.Background(), checkout, output); err != nil {
		log.Fatal(err)
	}
}
