// Package wholefile writes files that appear whole or not at all.
package wholefile

import (
	"cmp"
	"io/fs"
	"os"
	"sync"
)

// unfinished has the names of the temporary files that exist.
var unfinished = struct {
	sync.Mutex
	names map[string]bool
}{names: map[string]bool{}}

// Write has fill write a new file called temporary, and renames that to name. After a failure, nothing has changed.
func Write(name, temporary string, mode fs.FileMode, fill func(*os.File) error) error {
	file, err := create(temporary, mode)
	if err != nil {
		return err
	}
	defer forget(temporary)
	if err := cmp.Or(fill(file), file.Close()); err != nil {
		return err
	}
	unfinished.Lock()
	defer unfinished.Unlock()
	if err := os.Rename(temporary, name); err != nil {
		return err
	}
	delete(unfinished.names, temporary)
	return nil
}

func create(temporary string, mode fs.FileMode) (*os.File, error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		unfinished.names[temporary] = true
	}
	return file, err
}

// forget removes a temporary file, unless it was finished.
func forget(temporary string) {
	unfinished.Lock()
	defer unfinished.Unlock()
	if unfinished.names[temporary] {
		os.Remove(temporary)
		delete(unfinished.names, temporary)
	}
}

// Abandon removes all temporary files, for a process that is about to die. No call of Write returns after it.
func Abandon() {
	unfinished.Lock()
	for name := range unfinished.names {
		os.Remove(name)
	}
}
