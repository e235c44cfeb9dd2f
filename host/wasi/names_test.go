package wasi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sinter/sinter/host/wasi"
	"github.com/sinter/sinter/internal/wasi/wasitest"
)

func TestGoGuestFindsTheRightFile(t *testing.T) {
	module := compile(t, wasitest.Build(t, "./testdata/show"))
	top := t.TempDir()
	for _, name := range []string{"input", "work/input", "work/.env", "work/env", "work/sub/way", "work/subway", "work/tmp/way", "work/.sinter/input"} {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(name), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(top, "work"))
	for _, c := range []struct{ dirs, env, paths, want string }{
		{".", "", ".env input ./sub/way /input ../input", "work/.env work/input work/sub/way work/input -"},
		{"./", "PWD=/a/b", ".env /a/b/input", "work/.env work/input"},
		{"sub", "", "sub/way ./sub/way way subway", "work/sub/way work/sub/way - -"},
		{"./sub/ .", "", "sub/way subway input", "work/sub/way work/subway work/input"},
		{"..", "", "../input ../work/input", "input work/input"},
		{". ..", "", "input ../input", "work/input input"},
		{". sub::/tmp", "", "tmp/way /tmp/way", "work/tmp/way work/sub/way"},
		{"sub::/sub", "", "way /sub/way /subway", "work/sub/way work/sub/way -"},
		{".::/ sub::/sub/", "", "/subway /sub/way .env", "work/subway work/sub/way work/.env"},
	} {
		var out strings.Builder
		config := wasi.Config{Args: strings.Fields("show " + c.paths), Env: strings.Fields(c.env), Stdout: &out}
		for _, dir := range strings.Fields(c.dirs) {
			host, guest, _ := strings.Cut(dir, "::")
			config.Dirs = append(config.Dirs, wasi.Dir{Host: host, Guest: guest})
		}
		if _, err := run(t.Context(), module, config); err != nil || out.String() != c.want+" " {
			t.Errorf("in %s, %s are %q, %v; want %q", c.dirs, c.paths, &out, err, c.want)
		}
	}
}
