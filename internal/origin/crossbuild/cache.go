package crossbuild

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/sinter/sinter/internal/origin"
)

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
	key := sha256.Sum256(fmt.Appendln(nil, origin.Identity(), origin.Version(), runtime.Version()))
	entry := filepath.Join(root, "sinter", "core", fmt.Sprintf("%.16x", key))
	if err := os.MkdirAll(entry, 0o700); err != nil {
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
