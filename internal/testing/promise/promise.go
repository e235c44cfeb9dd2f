// Package promise holds a test's description of a public interface to the record of it in api/,
// so that every change to the interface shows in a diff.
package promise

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the record of the API")

// Keep fails unless a file holds just the given lines. With -update it writes them there.
func Keep(t *testing.T, file string, lines []string) {
	t.Helper()
	now := strings.Join(lines, "\n") + "\n"
	if *update {
		if err := os.WriteFile(file, []byte(now), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	recorded, _ := os.ReadFile(file) // a new interface has none
	if diff := cmp.Diff(strings.ReplaceAll(string(recorded), "\r\n", "\n"), now); diff != "" {
		t.Errorf("%s is out of date; if this change is meant, run make api (-recorded +now):\n%s", file, diff)
	}
}
