package selfsource

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sinter/sinter"
)

// Recipe says how to build a program of the source.
type Recipe struct {
	File, Package string
	GOOS, GOARCH  string
	Mode          string // for -buildmode, if not the default
	Needs         string // the one module that it needs besides the standard library, if any
}

// The WebAssembly builds.
var (
	Core      = Recipe{File: "core.wasm", Package: "./wasmbuild/internal/corewasm", GOOS: "wasip1", GOARCH: "wasm", Mode: "c-shared"}
	Reference = Recipe{File: "reference.wasm", Package: "./core/internal/refprogram", GOOS: "wasip1", GOARCH: "wasm", Mode: "c-shared"}
)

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
	if program, err = r.build(ctx, ownSource(), work); err != nil {
		return "", nil, err
	}
	sealed := filepath.Join(work, "sealed")
	if err := os.WriteFile(sealed, seal(program), 0o777); err != nil {
		return "", nil, err
	}
	os.Rename(sealed, name) // if that fails, another process has the same file open
	return name, program, nil
}

// seal appends a checksum, so that a file damaged by a crash or a full disk is built again.
func seal(module []byte) []byte {
	sum := sha256.Sum256(module)
	return slices.Concat(module, sum[:])
}

func readSealed(name string) (module []byte, ok bool) {
	file, err := os.ReadFile(name)
	size := len(file) - sha256.Size
	if err != nil || size < 0 {
		return nil, false
	}
	return file[:size], sha256.Sum256(file[:size]) == [sha256.Size]byte(file[size:])
}

// CacheEntry returns the folder for what is made of this source, and marks it as used.
func CacheEntry() (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	entry := filepath.Join(root, "sinter", "core", ownKey())
	if err := os.MkdirAll(entry, 0o777); err != nil {
		return "", err
	}
	os.Chtimes(entry, time.Time{}, time.Now())
	return entry, nil
}

// An entry is evicted once it has lain unused for a while, unless it is among the latest.
const (
	keptEntries = 4
	keptFor     = time.Hour
)

func evict(cache string, now time.Time) {
	list, _ := os.ReadDir(cache)
	var entries []fs.FileInfo
	for _, e := range list {
		if info, err := e.Info(); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, e := range entries {
		if i >= keptEntries && now.Sub(e.ModTime()) > keptFor {
			os.RemoveAll(filepath.Join(cache, e.Name()))
		}
	}
}

type sourceFile struct {
	name    string
	content []byte
}

var (
	ownSource = sync.OnceValue(func() []sourceFile { return readSource(sinter.Source()) })
	ownKey    = sync.OnceValue(func() string { return keyOf(ownSource()) })
)

// readSource returns the files that a build may read, in order. They are in memory, so nothing can fail.
func readSource(tree fs.FS) (files []sourceFile) {
	fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, _ error) error {
		if path.Base(name) == "testdata" {
			return fs.SkipDir
		}
		if !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			content, _ := fs.ReadFile(tree, name)
			files = append(files, sourceFile{name, content})
		}
		return nil
	})
	return files
}

func keyOf(files []sourceFile) string {
	hash := sha256.New()
	fmt.Fprintln(hash, runtime.Version())
	for _, f := range files {
		fmt.Fprintln(hash, f.name, len(f.content))
		hash.Write(f.content)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// build compiles the source in an empty folder.
func (r *Recipe) build(ctx context.Context, files []sourceFile, work string) ([]byte, error) {
	for _, f := range files {
		name := filepath.Join(work, filepath.FromSlash(f.name))
		if f.name == "go.mod" {
			f.content = r.trimRequirements(f.content)
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, f.content, 0o666)); err != nil {
			return nil, err
		}
	}
	args := []string{"build", "-buildmode=" + cmp.Or(r.Mode, "default"), "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", r.File}
	cmd := exec.CommandContext(ctx, "go", append(args, r.Package)...)
	cmd.Dir = work
	// An empty GOFLAGS would give way to one set by "go env -w".
	cmd.Env = append(cmd.Environ(), "GOOS="+r.GOOS, "GOARCH="+r.GOARCH, "CGO_ENABLED=0", "GOWORK=off", "GO111MODULE=on", "GOFLAGS=-mod=readonly")
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w%s", err, strings.TrimRight("\n"+string(out), "\n"))
	}
	return os.ReadFile(filepath.Join(work, r.File))
}

// trimRequirements leaves a go.mod that needs nothing fetched but what the program uses.
func (r *Recipe) trimRequirements(goMod []byte) (kept []byte) {
	for line := range strings.Lines(string(goMod)) {
		if strings.HasPrefix(line, "module ") || strings.HasPrefix(line, "go ") {
			kept = append(kept, line...)
		} else if r.Needs != "" && strings.Contains(line, r.Needs+" ") {
			kept = append(kept, "require "+strings.TrimPrefix(line, "require ")...)
		}
	}
	return kept
}
