package ssa_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const modulePath = "github.com/sinter/sinter"

// An Op may be compared for equality and used as an index. Whatever else
// depends on its number belongs in the table of operations.
func TestOrderOfOpsMeansNothing(t *testing.T) {
	repo := parseRepository(t, "../..")
	ops := 0
	for importPath, files := range repo.files {
		files = slices.Concat(files, repo.tests[importPath])
		repo.check(importPath, files, false)
		for _, file := range files {
			ast.Inspect(file, func(n ast.Node) bool {
				if f, ok := n.(*ast.FuncDecl); ok && f.Name.Name == "Hash" && file.Name.Name == "ssa" {
					return false
				}
				if e, ok := n.(ast.Expr); ok && repo.isOp(e) {
					ops++
				}
				for _, operand := range repo.numericOperands(n) {
					if repo.isOp(operand) {
						t.Errorf("%s: this depends on the order of the ops", repo.positions.Position(n.Pos()))
						break
					}
				}
				return true
			})
		}
	}
	if ops < 1000 {
		t.Errorf("found only %d expressions of type Op", ops)
	}
}

// numericOperands returns the expressions that n orders, computes with or converts.
func (r *repository) numericOperands(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.BinaryExpr:
		if n.Op != token.EQL && n.Op != token.NEQ {
			return []ast.Expr{n.X, n.Y}
		}
	case *ast.AssignStmt:
		if n.Tok != token.ASSIGN && n.Tok != token.DEFINE {
			return n.Lhs
		}
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.SliceExpr:
		return []ast.Expr{n.Low, n.High}
	case *ast.CallExpr:
		if name, ok := n.Fun.(*ast.Ident); ok && (name.Name == "min" || name.Name == "max") {
			return n.Args
		}
		if r.info.Types[n.Fun].IsType() {
			return []ast.Expr{n.Fun, n.Args[0]}
		}
	}
	return nil
}

// repository is the syntax and the types of all the module's packages.
type repository struct {
	positions *token.FileSet
	files     map[string][]*ast.File // by import path
	tests     map[string][]*ast.File // likewise, those inside a package; an external test is a package of its own
	checked   map[string]*types.Package
	info      types.Info
}

func parseRepository(t *testing.T, root string) *repository {
	r := &repository{
		positions: token.NewFileSet(),
		files:     map[string][]*ast.File{},
		tests:     map[string][]*ast.File{},
		checked:   map[string]*types.Package{},
		info:      types.Info{Types: map[ast.Expr]types.TypeAndValue{}},
	}
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "node_modules" || entry.Name() == "testdata" {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(name, ".go") {
			return nil
		}
		file, err := parser.ParseFile(r.positions, name, nil, parser.SkipObjectResolution)
		importPath := path.Join(modulePath, strings.TrimPrefix(filepath.ToSlash(filepath.Dir(name)), root))
		switch {
		case err != nil:
		case strings.HasSuffix(file.Name.Name, "_test"):
			r.files[importPath+"_test"] = append(r.files[importPath+"_test"], file)
		case strings.HasSuffix(name, "_test.go"):
			r.tests[importPath] = append(r.tests[importPath], file)
		default:
			r.files[importPath] = append(r.files[importPath], file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// check finds the types in a package. Those from outside the module stay unknown, and so errors are ignored.
func (r *repository) check(importPath string, files []*ast.File, declarationsOnly bool) *types.Package {
	config := types.Config{Importer: r, IgnoreFuncBodies: declarationsOnly, Error: func(error) {}}
	pkg, _ := config.Check(importPath, r.positions, files, &r.info)
	return pkg
}

// Import implements [types.Importer].
func (r *repository) Import(importPath string) (*types.Package, error) {
	if r.files[importPath] == nil {
		return nil, fs.ErrNotExist
	}
	if r.checked[importPath] == nil {
		r.checked[importPath] = r.check(importPath, r.files[importPath], true)
	}
	return r.checked[importPath], nil
}

func (r *repository) isOp(e ast.Expr) bool {
	named, ok := types.Unalias(r.info.Types[e].Type).(*types.Named)
	return ok && named.Obj().Name() == "Op" && named.Obj().Pkg().Path() == modulePath+"/internal/ssa"
}
