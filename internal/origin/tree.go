package origin

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// recordName is the file in which a tree records its own digest.
const recordName = "internal/origin/digest.txt"

// The compiler's source is the files with these extensions under these names, less the tests.
var (
	sourceRoots      = []string{"go.mod", "go.sum", "check", "core", "host", "internal", "targets", "wasmbuild"}
	sourceExtensions = []string{".mod", ".sum", ".go", ".s", ".h", ".syso", ".pgo", ".m", ".txt", ".wat"}
)

// Tree is a folder with Sinter's source, as it was at one moment.
type Tree struct {
	Dir     string
	digest  string
	changed time.Time // when its latest file was written
}

// Unchanged reports whether the folder still holds what it did.
func (t *Tree) Unchanged() bool {
	now, err := scan(t.Dir)
	return err == nil && now.digest == t.digest
}

func scan(dir string) (*Tree, error) {
	files := os.DirFS(dir)
	names, err := sourceFiles(files)
	if err != nil {
		return nil, err
	}
	tree, hash := &Tree{Dir: dir}, sha256.New()
	var content bytes.Buffer // for each file in turn, since this is on the way of a program's start
	for _, name := range names {
		written, err := readInto(&content, files, name)
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(hash, name, content.Len())
		content.WriteTo(hash)
		if written.After(tree.changed) {
			tree.changed = written
		}
	}
	tree.digest = fmt.Sprintf("%x", hash.Sum(nil))
	return tree, nil
}

// readInto appends a file to a buffer, and returns when the file was last written.
func readInto(content *bytes.Buffer, files fs.FS, name string) (time.Time, error) {
	file, err := files.Open(name)
	if err != nil {
		return time.Time{}, err
	}
	defer file.Close()
	if _, err := content.ReadFrom(file); err != nil {
		return time.Time{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// sourceFiles lists the files that the digest covers, in order.
func sourceFiles(files fs.FS) (names []string, err error) {
	visit := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case !entry.IsDir() && isSource(name):
			names = append(names, name)
		}
		return nil
	}
	for _, root := range sourceRoots {
		if err := fs.WalkDir(files, root, visit); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func isSource(name string) bool {
	hidden := strings.HasPrefix(path.Base(name), ".")
	isTest := strings.HasSuffix(name, "_test.go")
	return slices.Contains(sourceExtensions, path.Ext(name)) && !hidden && !isTest && name != recordName
}

// recordOf returns the digest that a folder claims to have, or "" if it is not Sinter's source.
func recordOf(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, filepath.FromSlash(recordName)))
	return strings.TrimSpace(string(text))
}
