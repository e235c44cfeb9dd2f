package linux_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestCorpus runs each program of the benchmark corpus as an executable. It takes minutes.
func TestCorpus(t *testing.T) {
	corpus := os.Getenv("SINTER_CORPUS_DIR")
	if corpus == "" {
		t.Skip("SINTER_CORPUS_DIR does not name a built corpus: see make corpus-executables")
	}
	read := func(m machine, path ...string) string {
		bytes, err := os.ReadFile(filepath.Join(path...))
		m.check(err)
		return string(bytes)
	}
	onEachCPU(t, func(m machine) {
		var programs []struct {
			Name, Wasm, Stdin string
			Args              []string
			Dir               *struct{ Host, Guest string }
			Stdout            string `json:"stdout_sha256"`
			OutputFile        string `json:"output_file"`
			Output            string `json:"output_sha256"`
		}
		m.check(json.Unmarshal([]byte(read(m, corpus, "manifest.json")), &programs))
		for _, p := range programs {
			m.Run(p.Name, func(t *testing.T) {
				m := m.in(t)
				if p.Dir != nil { // an executable sees the real files, so the arguments must name those
					m.check(os.CopyFS(m.path(p.Dir.Host), os.DirFS(filepath.Join(corpus, p.Dir.Host))))
					for i, arg := range p.Args {
						if rest, ok := strings.CutPrefix(arg, p.Dir.Guest); ok {
							p.Args[i] = m.path(p.Dir.Host) + rest
						}
					}
				}
				if p.OutputFile != "" {
					m.check(os.RemoveAll(m.path(p.OutputFile)))
				}
				got := m.runWith(func(cmd *exec.Cmd) {
					if p.Stdin != "" {
						cmd.Stdin = strings.NewReader(read(m, corpus, p.Stdin))
					}
				}, m.executable(p.Name+".wasm", read(m, corpus, p.Wasm)), p.Args...)
				hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
				if got.status != 0 || hash(got.stdout) != p.Stdout {
					t.Errorf("status %d, stdout:\n%.1000s\nstderr:\n%.1000s", got.status, got.stdout, got.stderr)
				}
				if p.OutputFile != "" && hash(read(m, m.path(p.OutputFile))) != p.Output {
					t.Errorf("%s has the wrong contents", p.OutputFile)
				}
			})
		}
	})
}
