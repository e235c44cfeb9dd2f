// Package filetest tests a pass on .sir files whose comments say what it must do.
//
// A directive is a comment. It is about the function that
// it stands in, or else the next one. Patterns are matched against the function
// as package sir prints it after the pass, without its first line.
//
//	// check: PATTERN       appears, after what the previous check matched
//	// not: PATTERN         appears nowhere
//	// count N: PATTERN     appears N times
//	// unchanged            the function prints as it did before
//	// remark: PATTERN      the pass made such a remark
//	// no remark: PATTERN   it made none
//	// option: WORD         for the test's own code; see Context.Has
//	// run: 1, 2.5          a call gives the same results, trap and final state before and after
//	// run: 1, 2.5 -> 3     and those results are these
//	// run: 0 -> trap overflow
//
// A pattern is literal text that matches only whole words: "load" matches
// "load.i32" but not "load8_u". In it, * stands for anything within a line and
// {{...}} for a regular expression. Each function is verified after the pass.
package filetest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

// Config says how to transform a file. Set Func, Module or both.
type Config struct {
	// Func transforms one function in place. Functions come in the file's order,
	// and f is the Body in f.Module.Funcs, so earlier ones are already transformed.
	Func func(f *ssa.Func, c *Context)
	// Module transforms a whole module in place, ahead of Func.
	Module func(m *ssa.Module, contexts []Context)
	// Render, if not nil, gives the text that a function's patterns are matched
	// against, in place of its IR. The first line is skipped.
	Render func(f *ssa.Func) string
	// Execute serves run directives.
	Execute Executor
}

// Executor calls a function in a new instance of m. The state is any text that
// describes all that the call left behind or did.
type Executor func(m *ssa.Module, index uint32, args []ssa.Bits) (results []ssa.Bits, trap ssa.TrapKind, state string, err error)

// Context links a function's directives to the pass.
type Context struct {
	options, remarks []string
}

// Has reports whether the function has the directive "option: word".
func (c *Context) Has(word string) bool { return slices.Contains(c.options, word) }

// Remark records a remark, as "applied: text" or "declined: text".
func (c *Context) Remark(_ ssa.Pos, applied bool, text string) {
	if applied {
		c.remarks = append(c.remarks, "applied: "+text)
	} else {
		c.remarks = append(c.remarks, "declined: "+text)
	}
}

// Run tests each file that matches a pattern such as "testdata/*.sir".
func Run(t *testing.T, glob string, config Config) {
	t.Helper()
	paths, _ := filepath.Glob(glob)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", glob)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			src, err := os.ReadFile(path)
			if err == nil {
				err = Check(path, src, config)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}

// Check tests the text of one file, and returns all its failures.
func Check(path string, src []byte, config Config) error {
	before, err := sir.Parse(src)
	if err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	after, _ := sir.Parse(src)
	directives, err := readDirectives(string(src), len(before.Funcs))
	if err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	contexts := make([]Context, len(directives))
	for i := range directives {
		for _, d := range directives[i] {
			if d.name == "option" {
				contexts[i].options = append(contexts[i].options, strings.Fields(d.text)...)
			}
		}
	}
	if err := transform(after, contexts, config); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}

	var failures []error
	for i, list := range directives {
		if len(list) == 0 {
			continue
		}
		printed := sir.PrintFunc(after.Funcs[i].Body)
		if config.Render != nil {
			printed = config.Render(after.Funcs[i].Body)
		}
		s := subject{before: before, after: after, index: uint32(i), execute: config.Execute, remarks: contexts[i].remarks}
		_, s.text, _ = strings.Cut(printed, "\n")
		failed := len(failures)
		for _, d := range list {
			if err := s.check(d); err != nil {
				failures = append(failures, fmt.Errorf("%s:%d: %s: %s: %w", path, d.line, d.name, d.text, err))
			}
		}
		if len(failures) > failed {
			failures = append(failures, errors.New(printed+strings.Join(s.remarks, "\n")))
		}
	}
	return errors.Join(failures...)
}

func transform(m *ssa.Module, contexts []Context, config Config) error {
	if config.Module != nil {
		config.Module(m, contexts)
	}
	for i, decl := range m.Funcs {
		if decl.Imported {
			continue
		}
		if config.Func != nil && i < len(contexts) {
			config.Func(decl.Body, &contexts[i])
		}
		if err := ssa.Verify(decl.Body); err != nil {
			return fmt.Errorf("after the pass: %w\n%s", err, sir.Explain(decl.Body, err))
		}
	}
	return ssa.VerifyDecls(m)
}
