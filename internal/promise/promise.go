// Package promise holds a test's description of a public interface to the record of it in api/.
package promise

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what is new to the record of the API")

// Keep fails unless now has just the lines of a file. With -update it first records
// new lines, but never drops one.
func Keep(t *testing.T, file string, now []string) {
	t.Helper()
	text, _ := os.ReadFile(file) // a new interface has none
	recorded := strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '\r' })
	lost := without(recorded, now)
	for _, line := range lost {
		t.Errorf("%s: this is gone, which breaks its users: %s", file, line)
	}
	if *update && len(lost) == 0 {
		if err := os.WriteFile(file, []byte(strings.Join(now, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range without(now, recorded) {
		t.Errorf("%s: this is new; if it is to stay forever, run make api: %s", file, line)
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
