package origin

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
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
	foreign bool      // a file belongs to another user, who is not root
}

// CopyTo fills a new folder with the files that the digest covers, and fails if they have changed.
// So nothing else that lies in the tree, and nothing that is written there later, can reach a build.
func (t *Tree) CopyTo(dir string) error {
	write := func(name string, content []byte) error {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		return os.WriteFile(name, content, 0o600)
	}
	copied, err := scanEach(t.Dir, write)
	if err != nil {
		return err
	}
	if copied.digest != t.digest {
		return ErrChanged
	}
	return write(recordName, []byte(t.digest))
}

func scan(dir string) (*Tree, error) {
	return scanEach(dir, func(string, []byte) error { return nil })
}

// scanEach passes each file to visit, as it goes into the digest.
func scanEach(dir string, visit func(name string, content []byte) error) (*Tree, error) {
	names, err := sourceFiles(os.DirFS(dir))
	if err != nil {
		return nil, err
	}
	tree, hash := &Tree{Dir: dir}, sha256.New()
	var content bytes.Buffer // for each file in turn, since this is on the way of a program's start
	for _, name := range names {
		info, err := readInto(&content, filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if err := visit(name, content.Bytes()); err != nil {
			return nil, err
		}
		fmt.Fprintf(hash, "%q %d\n", name, content.Len())
		content.WriteTo(hash)
		if info.ModTime().After(tree.changed) {
			tree.changed = info.ModTime()
		}
		tree.foreign = tree.foreign || isForeign(info)
	}
	tree.digest = fmt.Sprintf("%x", hash.Sum(nil))
	return tree, nil
}

// maxFileBytes is far more than any file of the source has.
const maxFileBytes = 16 << 20

// readInto appends a file to a buffer. The folder may be anyone's, so it waits for no pipe and reads no device.
func readInto(content *bytes.Buffer, name string) (fs.FileInfo, error) {
	file, err := os.OpenFile(name, readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is not a file of Sinter's source", name)
	}
	_, err = content.ReadFrom(io.LimitReader(file, info.Size()))
	return info, err
}

// sourceFiles lists the files that the digest covers, in order.
func sourceFiles(files fs.FS) (names []string, err error) {
	visit := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata":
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
	var text bytes.Buffer
	readInto(&text, filepath.Join(dir, recordName))
	return strings.TrimSpace(text.String())
}
