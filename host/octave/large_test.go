package octave_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
)

// crowd has so many variables that code which includes it keeps its own in a frame. It never runs.
func crowd() string {
	var text strings.Builder
	for i := range 300 {
		fmt.Fprintf(&text, "crowd%d = 0; ", i)
	}
	return " if false, " + text.String() + "end; "
}

var (
	firstStatement = regexp.MustCompile(`(?m)^[^%#\n]`)
	functionHeader = regexp.MustCompile(`(?m)^function [^%#\n]*\)$`)
	loopHeader     = regexp.MustCompile(`(?m)^for \w+ = [\w:]+$`)
)

// TestCrowded runs recorded scripts with their variables in frames: first around their loops, and then in the outer loops too.
func TestCrowded(t *testing.T) {
	for _, name := range strings.Fields("rules_try rules_corners rules_handles rules_globals rules_names rules_subscripts error_undefined quicksort kmeans") {
		stem := filepath.Join("../../testdata/octave", name)
		message, _ := os.ReadFile(stem + ".err")
		want := outcome{string(must(os.ReadFile(stem + ".out"))(t)), string(message), min(len(message), 1)}
		source := string(must(os.ReadFile(stem + ".m"))(t))
		start := firstStatement.FindStringIndex(source)[0]
		source = functionHeader.ReplaceAllString(source, "$0"+crowd())
		if _, isFunctionFile := strings.CutPrefix(source[start:], "function "+name); !isFunctionFile {
			source = source[:start] + crowd() + source[start:]
		}
		for _, source := range []string{source, loopHeader.ReplaceAllString(source, "$0,"+crowd())} {
			if got := inProcess(t, name+".m", []byte(source), core.Options{Level: core.O0, Verify: true}, nil); got != want {
				t.Errorf("%s: got %+v\nwant %+v", name, got, want)
			}
		}
	}
}

func TestLongLists(t *testing.T) {
	items := strings.Repeat("k * [1 2], k > 1 && v(k), ", 50)
	source := "v = [1 1]; for k = 1:3, try, x = [" + items + "]; printf('%d ', numel(x), sum(x)); catch, disp(x(1)), end, end"
	if got := run(t, source); got != (outcome{stdout: "150 150 150 350 2\n"}) {
		t.Errorf("got %+v", got)
	}
}
