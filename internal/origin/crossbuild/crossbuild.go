// Package crossbuild has the go command build parts of Sinter for other machines, WebAssembly
// or an emulated CPU, from the source that this program was built from. It keeps them in a cache.
package crossbuild

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/sinter/sinter/internal/origin"
)

// Recipe says how to build a program of the source.
type Recipe struct {
	File, Package string
	GOOS, GOARCH  string
	Flags         []string // more for go build
}

// Reactor returns the recipe for a WebAssembly module that is called through its exports.
func Reactor(file, pkg string, flags ...string) Recipe {
	return Recipe{File: file, Package: pkg, GOOS: "wasip1", GOARCH: "wasm", Flags: append(flags, "-buildmode=c-shared")}
}

// building is held during a build, so that one process makes only one.
var building = make(chan struct{}, 1)

// Build returns a program from the cache, where it first puts it if need be. The
// file there has a few more bytes at its end, which do not keep it from running.
func Build(ctx context.Context, r Recipe) (name string, program []byte, err error) {
	entry, err := CacheEntry()
	if err != nil {
		return "", nil, err
	}
	select {
	case building <- struct{}{}:
		defer func() { <-building }()
	case <-ctx.Done():
		return "", nil, ctx.Err()
	}
	name = filepath.Join(entry, r.File)
	if program, ok := readSealed(name); ok {
		return name, program, nil
	}
	evict(filepath.Dir(entry), time.Now())
	work, err := os.MkdirTemp(entry, "build")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(work)
	if program, err = r.fromOwnSource(ctx, work); err != nil {
		return "", nil, err
	}
	sealed := filepath.Join(work, "sealed")
	if err := os.WriteFile(sealed, seal(program), 0o700); err != nil {
		return "", nil, err
	}
	os.Rename(sealed, name) // if that fails, another process has the same file open
	return name, program, nil
}

// fromOwnSource builds the program in an empty folder.
func (r Recipe) fromOwnSource(ctx context.Context, work string) ([]byte, error) {
	source, err := origin.Find()
	if err != nil && origin.Version() != "" {
		var fetchErr error
		if source, fetchErr = fetch(ctx, origin.Version(), work); fetchErr != nil {
			return nil, fmt.Errorf("%w; and downloading it failed: %w", err, fetchErr)
		}
	} else if err != nil {
		return nil, err
	}
	copied, output := filepath.Join(work, "source"), filepath.Join(work, r.File)
	if err := source.CopyTo(copied); err != nil {
		return nil, err
	}
	if err := r.Make(ctx, copied, output); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

// Make builds the program from the checkout at dir, into the file with the absolute name output.
func (r Recipe) Make(ctx context.Context, dir, output string) error {
	args := []string{"build", "-mod=readonly", "-trimpath", "-ldflags=-s -w", "-o", output}
	args = append(args, r.Flags...)
	cmd := goCommand(ctx, dir, append(args, r.Package)...)
	cmd.Env = append(cmd.Env, "GOOS="+r.GOOS, "GOARCH="+r.GOARCH, "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w%s", err, strings.TrimRight("\n"+string(out), "\n"))
	}
	return nil
}

// fetch finds a version of the module in Go's module cache, or has it downloaded there.
func fetch(ctx context.Context, version, work string) (*origin.Tree, error) {
	// The cache may lie within another module, whose go.sum is not to be touched.
	if err := os.WriteFile(filepath.Join(work, "go.mod"), []byte("module fetch\n"), 0o666); err != nil {
		return nil, err
	}
	out, err := goCommand(ctx, work, "mod", "download", "-json", version).Output()
	var download struct{ Dir, Error string }
	switch jsonErr := json.Unmarshal(out, &download); {
	case download.Error != "":
		return nil, errors.New(download.Error)
	case err != nil:
		return nil, err
	case jsonErr != nil:
		return nil, jsonErr
	}
	return origin.Fetched(download.Dir)
}

// goCommand returns a command that no workspace and no flags of the user's can divert.
func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	// An empty GOFLAGS would give way to one set by "go env -w".
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GO111MODULE=on", "GOFLAGS=-buildvcs=false")
	return cmd
}
