// Package api_test keeps the record of the public Go API, which is in the text files here: one for
// each package, with a line for each name. "make api" rewrites them.
//
// They are a diff to review: a line that changes or goes needs an upgrade step in CHANGELOG.md.
package api_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/testing/promise"
	"github.com/sinter/sinter/internal/testing/testenv"
)

const module = "github.com/sinter/sinter"

func TestAPIIsRecorded(t *testing.T) {
	stale, _ := filepath.Glob("*.txt")
	for _, pkg := range publicPackages(t) {
		file := strings.ReplaceAll(strings.TrimPrefix(pkg.Path(), module+"/"), "/", "-") + ".txt"
		if pkg.Path() == module {
			file = "sinter.txt"
		}
		stale = slices.DeleteFunc(stale, func(name string) bool { return name == file })
		promise.Keep(t, file, describe(pkg))
	}
	for _, file := range stale {
		t.Errorf("the package of %s is gone", file)
	}
}

// publicPackages returns those that another module can import.
func publicPackages(t *testing.T) (packages []*types.Package) {
	list := func(args ...string) []string {
		cmd := exec.Command(testenv.Tool(t, "go"), append([]string{"list"}, args...)...)
		cmd.Dir, cmd.Stderr = "..", t.Output()
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.FieldsFunc(string(out), func(c rune) bool { return c == '\n' })
	}
	paths := list("-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...")
	paths = slices.DeleteFunc(paths, regexp.MustCompile(`/(internal|node_modules)(/|$)`).MatchString)
	exports := list(append([]string{"-export", "-f", "{{.Export}}"}, paths...)...)
	reader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[slices.Index(paths, path)])
	})
	for _, path := range paths {
		pkg, err := reader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, pkg)
	}
	return packages
}

// record collects the lines of one package.
type record struct {
	pkg   *types.Package
	lines []string
}

func describe(pkg *types.Package) []string {
	r := &record{pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			r.add("const %s %s = %s", name, r.text(object.Type()), object.Val().ExactString())
		case *types.Var:
			r.add("var %s %s", name, r.text(object.Type()))
		case *types.Func:
			r.add("func %s%s", name, r.signature(object))
		case *types.TypeName:
			r.addType(name, object.Type())
		}
	}
	return r.lines
}

func (r *record) add(format string, args ...any) {
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

// parameterName matches what can change without harm. A chan that starts a type is no name.
var parameterName = regexp.MustCompile(`(\(|, )[a-z_]\w* `)

func (r *record) text(t types.Type) string {
	text := types.TypeString(t, func(other *types.Package) string {
		if other == r.pkg {
			return ""
		}
		return strings.TrimPrefix(other.Path(), module+"/")
	})
	return parameterName.ReplaceAllStringFunc(text, func(name string) string {
		if strings.HasSuffix(name, "(chan ") || strings.HasSuffix(name, " chan ") {
			return name
		}
		return parameterName.ReplaceAllString(name, "$1")
	})
}

func (r *record) signature(f *types.Func) string { return strings.TrimPrefix(r.text(f.Type()), "func") }

func (r *record) addType(name string, t types.Type) {
	head := r.text(t) // with any type parameters
	if alias, ok := t.(*types.Alias); ok {
		r.add("type %s = %s", head, r.text(alias.Rhs()))
	}
	switch under := t.Underlying().(type) {
	case *types.Struct:
		r.add("type %s struct", head)
		for i := range under.NumFields() {
			if field := under.Field(i); field.Exported() {
				line := fmt.Sprintf("field %s.%s %s %s", name, field.Name(), r.text(field.Type()), under.Tag(i))
				if line = strings.TrimSpace(line); field.Embedded() {
					line += ", embedded"
				}
				r.add("%s", line)
			}
		}
	case *types.Interface:
		r.add("type %s interface", head)
		for method := range under.Methods() {
			if !method.Exported() {
				r.add("type %s is implemented only here", name)
				break
			}
		}
	default:
		r.add("type %s %s", head, r.text(under))
	}
	values := types.NewMethodSet(t)
	for method := range values.Methods() {
		if f := method.Obj().(*types.Func); f.Exported() {
			r.add("func (%s) %s%s", name, f.Name(), r.signature(f))
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if f := method.Obj().(*types.Func); f.Exported() && values.Lookup(f.Pkg(), f.Name()) == nil {
			r.add("func (*%s) %s%s", name, f.Name(), r.signature(f))
		}
	}
}
