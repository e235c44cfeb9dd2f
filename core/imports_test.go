package core_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/testing/testenv"
)

const modulePath = "github.com/sinter/sinter/"

// TestImportsPointOneWay checks the layering. Paths in this module lose its prefix.
func TestImportsPointOneWay(t *testing.T) {
	const (
		shared = `internal/(ssa|mach|wasm|diag|scratch|compiled|explain|vm|layout)`
		users  = `cmd|check|wasmbuild|internal/reactor|host|bench`
		system = `os|os/\w+|syscall|net|runtime/cgo|C|golang\.org/x/sys`
	)
	rules := []struct{ from, mustNotReach, mustNotImport string }{
		{`core`, `targets|` + users, system},
		{`targets`, `core|` + users, system},
		{shared, `core|targets|` + users, system},
		{`core|targets|host`, `cmd|check|wasmbuild|internal/reactor|bench|.*/wazero|.*/wasmtime-go|.*/cobra`, `C`},
	}
	within := func(pattern string) func(string) bool {
		return regexp.MustCompile(`^(` + pattern + `)(/|$)`).MatchString
	}
	list := exec.Command(testenv.Tool(t, "go"), "list", "-f", `{{.ImportPath}};{{join .Deps " "}};{{join .Imports " "}}`, "./...")
	list.Dir = ".."
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range rules {
		from, checked := within(rule.from), 0
		for line := range strings.Lines(strings.ReplaceAll(string(out), modulePath, "")) {
			fields := strings.Split(line, ";")
			if !from(fields[0]) || strings.HasSuffix(fields[0], "test") { // such a package serves only tests
				continue
			}
			checked++
			for i, forbidden := range []func(string) bool{within(rule.mustNotReach), within(rule.mustNotImport)} {
				for _, dependency := range strings.Fields(fields[i+1]) {
					if forbidden(dependency) {
						t.Errorf("%s depends on %s", fields[0], dependency)
					}
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", rule.from)
		}
	}
}

// TestNoPassNamesACPU looks at names and strings. A comment may give a CPU as an example.
func TestNoPassNamesACPU(t *testing.T) {
	cpu := regexp.MustCompile(`(?i)amd64|arm64|x86|aarch64`)
	files := token.NewFileSet()
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		if cpu.MatchString(path) {
			t.Errorf("%s is for one CPU", path)
		}
		for node := range ast.Preorder(file) {
			var text string
			switch n := node.(type) {
			case *ast.Ident:
				text = n.Name
			case *ast.BasicLit:
				text = n.Value
			}
			if cpu.MatchString(text) {
				t.Errorf("%s: %s names a CPU", files.Position(node.Pos()), text)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
