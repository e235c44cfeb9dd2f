//go:build unix

package origin

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestPipesAreNotWaitedFor(t *testing.T) {
	dir := newCheckout(t)
	for _, name := range []string{recordName, "core/x.go"} {
		name = filepath.Join(dir, name)
		os.Remove(name)
		if err := unix.Mkfifo(name, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := scan(dir); err == nil || recordOf(dir) != "" {
		t.Errorf("got the error %v and the record %q", err, recordOf(dir))
	}
}

func TestScanNotesAnotherUsersFile(t *testing.T) {
	dir := newCheckout(t)
	if must(scan(dir)).foreign {
		t.Error("the user's own files are foreign")
	}
	defer func(real int) { user = real }(user)
	if user == 0 {
		os.Chown(filepath.Join(dir, "core/x.go"), 2, -1)
	}
	user++
	if !must(scan(dir)).foreign {
		t.Error("another user's file is not foreign")
	}
}
