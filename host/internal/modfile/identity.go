package modfile

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"

	"github.com/sinter/sinter"
)

// This is no sync.OnceValue, which would link the source into programs that never ask.
var identity struct {
	sync.Once
	text string
}

// Compiler identifies this build of Sinter. It is a hash of the source, so it changes with every
// edit and needs no upkeep, yet is the same in the command and in a program that imports that source.
func Compiler() string {
	identity.Do(func() { identity.text = identify(sinter.Source()) })
	return identity.text
}

// identify hashes all but the tests. The files are in memory, so nothing can fail.
func identify(source fs.FS) string {
	hash, buffer := sha256.New(), make([]byte, 32<<10)
	fmt.Fprintln(hash, strconv.IntSize, binary.NativeEndian.AppendUint16(nil, 1)) // the code's tables are copies of memory
	fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "testdata" {
			return fs.SkipDir
		}
		if !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			file, _ := source.Open(name)
			defer file.Close()
			size, _ := io.CopyBuffer(hash, file, buffer)
			fmt.Fprintln(hash, name, size)
		}
		return nil
	})
	return fmt.Sprintf("%x", hash.Sum(nil))
}
