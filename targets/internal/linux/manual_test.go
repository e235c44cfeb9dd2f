package linux_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// TestListingsOfTheManual runs each listing in the IR that has a main, and links each other one. A
// comment may give the exit status, which is otherwise 0, and the output.
func TestListingsOfTheManual(t *testing.T) {
	listing := regexp.MustCompile("(?s)```sir\r?\n(.*?)```")
	exits, prints := regexp.MustCompile(`// Exits with (\d+)`), regexp.MustCompile(`// Prints (".*")`)
	onEachCPU(t, func(m machine) {
		pages, err := filepath.Glob("../../../docs/*.md")
		m.check(err)
		programs := 0
		for _, page := range pages {
			text, err := os.ReadFile(page)
			m.check(err)
			for _, match := range listing.FindAllStringSubmatch(string(text), -1) {
				source := match[1]
				if !strings.Contains(source, "func @main") {
					m.link("gcc", "listing.so", "-shared", m.object("listing.sir", source))
					continue
				}
				got := m.run(m.executable("listing.sir", source))
				want := outcome{stdout: got.stdout}
				if comment := exits.FindStringSubmatch(source); comment != nil {
					want.status, err = strconv.Atoi(comment[1])
					m.check(err)
				}
				if comment := prints.FindStringSubmatch(source); comment != nil {
					want.stdout, err = strconv.Unquote(comment[1])
					m.check(err)
				}
				m.expect(got, want)
				programs++
			}
		}
		if programs == 0 {
			m.Error("the manual has no program")
		}
	})
}
