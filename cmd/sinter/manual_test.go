package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestListingsOfTheArchitecture runs each command in docs/architecture.md, and compares the function that the page shows.
// IR must match exactly. Of assembly only the mnemonics count, so that the allocator is free to change.
func TestListingsOfTheArchitecture(t *testing.T) {
	page := readText(t, "../../docs/architecture.md")
	_, module, _ := strings.Cut(readText(t, "../../examples/tally.wat"), "\n")
	if !strings.Contains(page, module) {
		t.Error("the page does not show the module of examples/tally.wat")
	}

	listings := regexp.MustCompile("(?s)```console\n\\$ sinter (.*?)\n(.*?)```").FindAllStringSubmatch(page, -1)
	if len(listings) == 0 {
		t.Fatal("the page has no listings")
	}
	for _, listing := range listings {
		command, shown := listing[1], listing[2]
		args := strings.Fields(strings.ReplaceAll(command, "examples/", "../../../examples/"))
		status, stdout, stderr := sinter(t, "", args...)
		if status != 0 {
			t.Errorf("sinter %s: status %d\n%s", command, status, stderr)
			continue
		}
		printed := tallyFunction.FindString(stdout)
		if strings.Contains(command, "--emit asm") {
			shown, printed = mnemonics(shown), mnemonics(printed)
		}
		if diff := cmp.Diff(shown, printed); diff != "" {
			t.Errorf("sinter %s (-page +output):\n%s", command, diff)
		}
	}
}

var (
	// tallyFunction matches from the function's first line, in IR or assembly, to the next blank one.
	tallyFunction = regexp.MustCompile(`(?m)^(export func @tally\(|tally:)(.*\n)(.+\n)*`)
	instruction   = regexp.MustCompile(`(?m)^ +([a-z]\S*).*`)
	registerMove  = regexp.MustCompile(`^ +mov [a-z]\w*, [a-z]\w* +;`)
)

// mnemonics lists those of a listing, leaving out moves between registers.
func mnemonics(listing string) string {
	var names []string
	for _, match := range instruction.FindAllStringSubmatch(listing, -1) {
		if !registerMove.MatchString(match[0]) {
			names = append(names, match[1])
		}
	}
	return strings.Join(names, "\n")
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
