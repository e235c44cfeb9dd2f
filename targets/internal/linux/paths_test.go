package linux_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/testenv"
)

// Each language's library has its own way to map a path onto preopened folders.
func TestPathsOfEachLanguage(t *testing.T) {
	for language, command := range map[string]string{
		"c":    "clang-14 --target=wasm32-wasi --sysroot=/usr -o OUT testdata/paths/paths.c",
		"rust": "/usr/bin/rustc --target wasm32-wasi -C strip=debuginfo -o OUT testdata/paths/paths.rs",
		"go":   "go build -buildvcs=false -o OUT ./testdata/paths/go",
	} {
		t.Run(language, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "paths.wasm")
			words := strings.Fields(strings.Replace(command, "OUT", path, 1))
			cmd := exec.Command(testenv.Tool(t, words[0]), words[1:]...)
			cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
			if out, err := cmd.CombinedOutput(); err != nil {
				testenv.Missing(t, "%s cannot build for WASI: %v\n%s", words[0], err, out)
			}
			wasm, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			onEachCPU(t, func(m machine) {
				if language != "c" {
					m.needNative()
				}
				m.checkPaths(m.build("paths.wasm", string(wasm), core.Options{Output: core.Executable, Level: core.O0}))
			})
		})
	}
}

func (m machine) checkPaths(program string) {
	work := m.path("work")
	outside := m.write("work2/file", "outside")
	m.write("work/file", "here")
	m.write("work/sub/é", "below")
	try := func(env, args []string, script, want string) {
		m.Helper()
		m.expect(m.runWith(func(cmd *exec.Cmd) {
			cmd.Dir, cmd.Env, cmd.Stdin = work, env, strings.NewReader(strings.ReplaceAll(script, ";", "\n")+"\n")
		}, program, args...), outcome{stdout: strings.ReplaceAll(want, ";", "\n") + "\n"})
	}
	for _, env := range [][]string{{}, {"PWD=" + work}, {"A=b", "PWD=" + m.dir}} {
		try(env, nil, "r file;r ./file;r sub/é;r ../work2/file;r "+outside+";r "+work+"/file;r absent", "here;here;below;outside;outside;here;missing")
	}
	try(nil, nil, "w "+outside+".new;r ../work2/file.new;w new;r "+work+"/new;w usr;r "+work+"/usr", "made;made;made")

	// The same path now exists below the root and below the working directory.
	shadow := outside[1:]
	m.write("work/"+shadow, "shadow")
	try(nil, nil, "r "+shadow, "shadow")
	try(nil, []string{"-v", shadow}, "r "+shadow, "shadow")
	for _, arg := range []string{outside, "--input=" + outside, m.dir, m.dir + "/"} {
		try(nil, []string{"-v", arg}, "r "+outside+";r file", "outside;here")
	}
}
