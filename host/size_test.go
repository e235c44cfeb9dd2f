package host_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/testing/testenv"
)

// unwanted are parts that a program which runs WebAssembly has no use for. Each pattern matches
// names of functions, but for a package's own initialization.
var unwanted = map[string]string{
	"the Octave front end":  `sinter/core/internal/(infer|script|libm)\.\(`,
	"the IR's parser":       `sinter/internal/ssa/sir\.\(\*parser\)`,
	"the drawing of graphs": `sinter/core/internal/(dot|describe)\.[A-Z(]`,
	"the other CPU":         `sinter/targets/internal/arm64\.`,
	"the wasm target":       `sinter/targets/internal/wasm\.`,
	"the ELF writer":        `sinter/targets/internal/(elf|linux)\.\(`,
	"a heavy library":       `^(regexp|text/template|go/|encoding/gob|net/http)`,
}

// withCacheOrWASI are parts that come only with those.
var withCacheOrWASI = map[string]string{
	"the cache":              `sinter/host/internal/diskcache\.[A-Z(]`,
	"the precompiled format": `sinter/internal/program/modfile\.[A-Z(]`,
	"JSON":                   `^encoding/json\.\(\*decodeState\)`,
	"WASI":                   `sinter/internal/wasi/wasip1\.`,
}

// functionsOf builds a program for linux/amd64, and lists the functions that are linked into it.
func functionsOf(t *testing.T, program string) (names []string) {
	run := func(args ...string) string {
		cmd := exec.Command(testenv.Tool(t, "go"), args...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=linux", "GOARCH=amd64"), t.Output()
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	file := filepath.Join(t.TempDir(), "program")
	run("build", "-ldflags=-w", "-o", file, program)
	for line := range strings.Lines(run("tool", "nm", file)) {
		if fields := strings.Fields(line); len(fields) > 2 && strings.EqualFold(fields[1], "t") {
			names = append(names, fields[2])
		}
	}
	return names
}

// When this fails, "go build -ldflags=-dumpdep" shows what refers to the function. It is often an init
// function, or a table that is filled at start-up: see package lazy.
func TestLinksOnlyWhatIsUsed(t *testing.T) {
	if testenv.IsEmulated() {
		t.Skip("the native run builds the same programs")
	}
	expect := func(program string, names []string, parts map[string]string, linked bool) {
		for part, pattern := range parts {
			i := slices.IndexFunc(names, regexp.MustCompile(pattern).MatchString)
			if i >= 0 && !linked {
				t.Errorf("%s links %s: %s", program, part, names[i])
			} else if i < 0 && linked {
				t.Errorf("%s should link %s, but nothing matches %s", program, part, pattern)
			}
		}
	}
	readme, full := functionsOf(t, "./testdata/size/readme"), functionsOf(t, "./testdata/size/full")
	expect("readme", readme, unwanted, false)
	expect("readme", readme, withCacheOrWASI, false)
	expect("full", full, unwanted, false)
	expect("full", full, withCacheOrWASI, true)
	// The command links everything, so this finds a pattern that a change of name has left matching nothing.
	expect("the command", functionsOf(t, "../cmd/sinter"), unwanted, true)
}
