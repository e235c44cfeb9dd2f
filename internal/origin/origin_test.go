package origin

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sinter/sinter/internal/testing/testenv"
)

const checkout = "../.."

var update = flag.Bool("update", false, "rewrite digest.txt")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestDigestIsRecorded(t *testing.T) {
	digest := must(scan(checkout)).digest
	if *update {
		write(t, checkout, recordName, digest+"\n", time.Now())
	} else if recordOf(checkout) != digest {
		t.Errorf("the source has changed since %s was written: run make digest", recordName)
	}
}

func TestDigestCoversWhatIsBuilt(t *testing.T) {
	const format = `{{$p := .}}{{if .Module}}{{if .Module.Main}}` +
		`{{range .GoFiles}}{{$p.ImportPath}}/{{.}} {{end}}{{range .SFiles}}{{$p.ImportPath}}/{{.}} {{end}}` +
		`{{range .EmbedFiles}}{{$p.ImportPath}}/{{.}} {{end}}{{end}}{{end}}`
	list := exec.Command(testenv.Tool(t, "go"), "list", "-deps", "-f", format, "./check", "./host/...", "./wasmbuild")
	list.Dir = checkout
	built := strings.Fields(strings.ReplaceAll(string(must(list.Output())), modulePath+"/", ""))
	if !slices.Contains(built, recordName) {
		t.Fatalf("go list gives %q", built)
	}
	covered := must(sourceFiles(os.DirFS(checkout)))
	for _, name := range built {
		if name != recordName && !slices.Contains(covered, name) {
			t.Errorf("the digest does not cover %s", name)
		}
	}
}

// The executables of these tests are written between two moments.
var (
	before  = time.Now().Add(-2 * time.Hour)
	written = before.Add(time.Hour)
	after   = written.Add(time.Minute)
)

func write(t *testing.T, dir, name, content string, at time.Time) {
	name = filepath.Join(dir, name)
	os.MkdirAll(filepath.Dir(name), 0o777)
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	os.Chtimes(name, at, at)
}

// newCheckout returns a small tree whose record is true.
func newCheckout(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "sinter")
	for _, root := range sourceRoots {
		if filepath.Ext(root) == "" {
			root += "/x.go"
		}
		write(t, dir, root, "original", before)
	}
	write(t, dir, recordName, must(scan(dir)).digest, before)
	return dir
}

func TestDigestFollowsTheSource(t *testing.T) {
	for name, counts := range map[string]bool{
		"core/x.go": true, "core/y.go": true, "host/a/x.s": true, "core/x.m": true, "go.sum": true,
		"core/x_test.go": false, "core/testdata/x.go": false, "core/.#x.go": false, "core/core.test": false, "docs/x.txt": false,
	} {
		dir := newCheckout(t)
		tree := must(scan(dir))
		write(t, dir, name, "edited", before)
		if err := tree.CopyTo(t.TempDir()); (err == ErrChanged) != counts {
			t.Errorf("after a change of %s, a copy gives %v", name, err)
		}
	}
}

func TestAFileNamedTestdataHidesNothing(t *testing.T) {
	dir := newCheckout(t)
	write(t, dir, "core/z/testdata", "", before)
	write(t, dir, "core/z/z.go", "added", before)
	if must(scan(dir)).digest == recordOf(dir) {
		t.Error("the digest does not cover core/z/z.go")
	}
}

func TestCopyHoldsOnlyWhatTheDigestCovers(t *testing.T) {
	dir, copied := newCheckout(t), t.TempDir()
	others := []string{"go.work", "vendor/modules.txt", "x.go", "core/x.c", "core/.x.m"}
	for _, name := range others {
		write(t, dir, name, "added", before)
	}
	if err := must(scan(dir)).CopyTo(copied); err != nil {
		t.Fatal(err)
	}
	if got, want := must(scan(copied)).digest, recordOf(dir); got != want || recordOf(copied) != want {
		t.Errorf("the copy has the digest %s and records %s, want %s", got, recordOf(copied), want)
	}
	for _, name := range others {
		if _, err := os.Stat(filepath.Join(copied, name)); err == nil {
			t.Errorf("%s was copied", name)
		}
	}
}

func TestAnotherUsersFolderMustMatchTheRecord(t *testing.T) {
	dir := newCheckout(t)
	b := build{record: recordOf(dir), written: written}
	for _, content := range []string{"original", "edited"} {
		write(t, dir, "core/x.go", content, before)
		home := must(scan(dir))
		home.foreign = true
		if got := b.madeFrom(home); got != (content == "original") {
			t.Errorf("with %s source: got %t", content, got)
		}
	}
}

func TestOnlyADownloadedVersionIsSure(t *testing.T) {
	for sum, want := range map[string]bool{"h1:sum": true, "": false} {
		var b build
		b.readInfo(&debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: "v1.2.3", Sum: sum}})
		if _, sure := b.identify(); sure != want {
			t.Errorf("with the checksum %q: sure is %t", sum, sure)
		}
	}
}

func TestIdentityAndSource(t *testing.T) {
	edit := func(content string, at time.Time) func(*testing.T, string) {
		return func(t *testing.T, dir string) { write(t, dir, "core/x.go", content, at) }
	}
	pulled := func(t *testing.T, dir string) { // and the executable was copied since
		write(t, dir, "core/x.go", "later", before)
		write(t, dir, recordName, must(scan(dir)).digest, before)
	}
	const home, near, far = "home", "near", "far" // where the checkout is, for the executable
	for _, c := range []struct {
		name     string
		place    string
		build    build
		change   func(*testing.T, string)
		identity string
		err      error
	}{
		{"as recorded", home, build{}, nil, "record", nil},
		{"edited before the build", home, build{}, edit("edited", before), "disk", nil},
		{"modified before the build", home, build{modified: true}, edit("edited", before), "disk", nil},
		{"edited after the build", home, build{}, edit("edited", after), "private", ErrChanged},
		{"reverted after the build", home, build{}, edit("original", after), "private", ErrChanged},
		{"at another commit", home, build{}, pulled, "private", ErrChanged},
		{"a version", far, build{version: "v"}, nil, "record", ErrNotFound},
		{"a version, touched", home, build{version: "v"}, edit("original", after), "record", nil},
		{"a version, edited", home, build{version: "v"}, edit("edited", after), "record", ErrChanged},
		{"trimmed", far, build{}, nil, "record", ErrNotFound},
		{"trimmed and modified", far, build{modified: true}, nil, "private", ErrNotFound},
		{"trimmed, in a fresh copy", near, build{}, edit("original", after), "record", nil},
		{"trimmed, in an edited checkout", near, build{}, edit("edited", before), "private", ErrChanged},
		{"trimmed, at another commit", near, build{}, pulled, "record", ErrNotFound},
		{"trimmed, with other files modified", near, build{modified: true}, nil, "private", nil},
		{"trimmed, modified and reverted", near, build{modified: true}, edit("original", after), "private", ErrChanged},
		{"trimmed, replaced", near, build{replacement: "../sinter"}, nil, "record", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, b := newCheckout(t), c.build
			b.record, b.executable, b.written = recordOf(dir), "id", written
			switch {
			case b.replacement != "":
				b.near = []string{filepath.Join(dir, "../app/cmd")}
			case c.place == near:
				b.near = []string{filepath.Join(dir, "core")}
			case c.place == home:
				b.home = dir
			}
			if c.change != nil {
				c.change(t, dir)
			}
			want := map[string]string{"record": b.record, "disk": must(scan(dir)).digest, "private": b.record + "+id"}
			if got, _ := b.identify(); got != want[c.identity] {
				t.Errorf("the identity is %s, want %s of %v", got, c.identity, want)
			}
			if tree, err := b.find(); err != c.err || err == nil && tree.Dir != dir {
				t.Errorf("found %v, %v; want the error %v", tree, err, c.err)
			}
		})
	}
}

func TestBuildInfo(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		module debug.Module
		want   build
	}{
		{debug.Module{Version: "(devel)"}, build{}},
		{debug.Module{Version: "v1.2.3"}, build{version: modulePath + "@v1.2.3"}},
		{debug.Module{Version: "v1.2.3+dirty"}, build{modified: true}},
		{debug.Module{Version: "v1.2.3", Replace: &debug.Module{Path: "a.example/fork", Version: "v1.0.0"}}, build{version: "a.example/fork@v1.0.0"}},
		{debug.Module{Version: "v1.2.3", Replace: &debug.Module{Path: dir, Version: "(devel)"}}, build{home: dir}},
		{debug.Module{Version: "v1.2.3", Replace: &debug.Module{Path: "../x", Version: "(devel)"}}, build{replacement: "../x"}},
	} {
		c.module.Path = modulePath
		var got build
		got.readInfo(&debug.BuildInfo{Deps: []*debug.Module{&c.module}})
		if got.version != c.want.version || got.modified != c.want.modified || got.home != c.want.home || got.replacement != c.want.replacement {
			t.Errorf("%+v: got %+v, want %+v", c.module, got, c.want)
		}
	}
}

func TestATestFindsItsCheckout(t *testing.T) {
	tree, err := Find()
	if err != nil || tree.digest != must(scan(checkout)).digest || tree.digest != Identity() {
		t.Errorf("got %v, %v, and the identity %s", tree, err, Identity())
	}
}

func TestRebuiltProgramTrustsOnlyASureIdentity(t *testing.T) {
	for _, c := range []struct {
		reader, writer Stamp
		want           bool
	}{
		{Stamp{"app", "1", false}, Stamp{"app", "1", false}, true},
		{Stamp{"app", "1", false}, Stamp{"command", "2", false}, true},
		{Stamp{"app", "1", true}, Stamp{"app", "2", true}, true},
		{Stamp{"app", "1", false}, Stamp{"app", "2", true}, false},
		{Stamp{"app", "1", true}, Stamp{"app", "2", false}, false},
	} {
		if c.reader.Accepts(c.writer) != c.want {
			t.Errorf("%+v accepts %+v: want %t", c.reader, c.writer, c.want)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	for b.Loop() {
		must(scan(checkout))
	}
}
