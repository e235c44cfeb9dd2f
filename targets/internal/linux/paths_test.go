package linux_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/internal/testing/testenv"
	"github.com/sinter/sinter/internal/wasi/cachename"
)

func readGuest(t *testing.T, path string) string {
	wasm, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(wasm)
}

func guestInC(t *testing.T, source string, flags ...string) string {
	return readGuest(t, testenv.WASIProgram(t, source, flags...))
}

// buildGuest runs a compiler, and returns the module that it has written to OUT.
func buildGuest(t *testing.T, command string) string {
	path := filepath.Join(t.TempDir(), "guest.wasm")
	words := strings.Fields(strings.Replace(command, "OUT", path, 1))
	cmd := exec.Command(testenv.Tool(t, words[0]), words[1:]...)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := cmd.CombinedOutput(); err != nil {
		testenv.Missing(t, "%s cannot build for WASI: %v\n%s", words[0], err, out)
	}
	return readGuest(t, path)
}

// guest builds an executable quickly, and returns its path and its note.
func (m machine) guest(wasm string, dirs ...core.Dir) (path, note string) {
	m.Helper()
	program, err := m.compile("guest.wasm", wasm, core.Options{Output: core.Executable, Level: core.O0, Dirs: dirs})
	m.check(err)
	var file strings.Builder
	m.check(program.WriteELF(&file))
	return m.write("guest", file.String()), program.Note()
}

// runScript runs a guest in a folder, with a line of input for each part of a script.
func (m machine) runScript(program, folder string, env, args []string, script string) outcome {
	m.Helper()
	return m.runWith(func(cmd *exec.Cmd) {
		cmd.Dir, cmd.Env, cmd.Stdin = folder, env, strings.NewReader(strings.ReplaceAll(script, ";", "\n")+"\n")
	}, program, args...)
}

// Each language's library has its own way to map a path onto preopened folders.
func TestPathsOfEachLanguage(t *testing.T) {
	for language, build := range map[string]func(*testing.T) string{
		"c": func(t *testing.T) string { return guestInC(t, "testdata/paths/paths.c") },
		"rust": func(t *testing.T) string {
			return buildGuest(t, "/usr/bin/rustc --target wasm32-wasi -C strip=debuginfo -o OUT testdata/paths/paths.rs")
		},
		"go": func(t *testing.T) string { return buildGuest(t, "go build -buildvcs=false -o OUT ./testdata/paths/go") },
	} {
		t.Run(language, func(t *testing.T) {
			wasm := build(t)
			onEachCPU(t, func(m machine) {
				if language != "c" {
					m.needNative()
				}
				m.checkPaths(wasm, language == "go")
			})
		})
	}
}

func (m machine) checkPaths(wasm string, isExact bool) {
	program, note := m.guest(wasm)
	if isExact != (note == "") {
		m.Errorf("the note is %q", note)
	}
	work := m.path("work")
	outside := m.write("work2/file", "outside")
	m.write("work/file", "here")
	m.write("work/.file", "hidden")
	m.write("work/sub/é", "below")
	m.check(os.Symlink(work, m.path("work2/link")))
	try := func(env, args []string, script, want string) {
		m.Helper()
		m.expect(m.runScript(program, work, env, args, script), outcome{stdout: strings.ReplaceAll(want, ";", "\n") + "\n"})
	}
	for _, env := range [][]string{{}, {"PWD=" + work}, {"A=b", "PWD=" + m.dir}, {"PWD=" + m.path("work2/link")}} {
		try(env, nil, "r file;r ./file;r sub/é;r ../work2/file;r absent;r "+outside[1:], "here;here;below;outside;missing;missing")
	}
	for _, arg := range []string{outside, "--input=" + outside, m.dir, m.dir + "/"} {
		try(nil, []string{"-v", arg}, "r "+outside+";r file", "outside;here")
	}
	try(nil, []string{m.dir}, "w "+outside+".new;r ../work2/file.new;w new;r "+work+"/new;w usr;r "+work+"/usr", "made;made;made")

	// The same path exists below the root and below the working directory.
	m.write("work"+outside, "shadow")
	if isExact {
		try(nil, []string{outside}, "r "+outside+";r "+outside[1:], "outside;shadow")
	} else {
		try(nil, nil, "r "+outside+";r "+outside[1:], "shadow;shadow")
	}

	// Relative paths fail in a working directory that has been removed.
	m.check(os.Mkdir(m.path("gone"), 0o777))
	m.expect(m.runWith(func(cmd *exec.Cmd) {
		cmd.Args = append([]string{"sh", "-c", `cd gone && rmdir ../gone && unset PWD && exec "$@"`, "sh"}, cmd.Args...)
		cmd.Path, cmd.Stdin = testenv.Tool(m, "sh"), strings.NewReader("r "+outside[1:]+"\n")
	}, program), outcome{stdout: "missing\n"})

	program, note = m.guest(wasm, core.Dir{Host: "."}, core.Dir{Host: "../work2", Guest: "/data"})
	if note != "" {
		m.Errorf("a confined guest has the note %q", note)
	}
	m.write("work2/base", "not in /database")
	try([]string{"PWD=" + work}, []string{work}, "r file;r .file;r sub/é;r /data/file;r /database;r ../work2/file;r "+work+"/file",
		"here;hidden;below;outside;missing;missing;missing")
	if isExact {
		program, _ = m.guest(wasm, core.Dir{Host: "."})
		m.write("work/.sinter/file", "not above")
		try(nil, nil, "l file;l sub/é;r /file;r ../file;r ..", "here;below;here;missing;missing")
	}
}

// A fileCase runs testdata/paths/files.c. In its texts $D is the absolute path of a folder that
// holds the file "note", $T is that path without its leading slash, and $ROOTED is its start, such as /tmp.
type fileCase struct {
	name, args string
	own        string // a file that the working directory has; a folder if it ends in a slash
	script     string
	want       string
	ambiguous  string            // the path, if any, whose two meanings are reported
	outside    map[string]string // changes to the files of $D; "" for one that has gone
}

var fileCases = []fileCase{
	{name: "no argument", script: "write $T/new;read $D/note;unlink $T/note;clear $T;touch $T/note", want: strings.Repeat("ENOENT ", 5)},
	{name: "no argument for entries", script: "rename $T/note x;link $T/note x;symlink x $T/x;mkdir $T/x;rmdir $T", want: strings.Repeat("ENOENT ", 5)},
	{name: "the working directory is the root", own: "$T/note", script: "read $D/note;clear $T;read $T/note", want: "inside ok ENOENT"},
	{name: "copy to a relative path", args: "$D/note out", script: "read $D/note;write out;read out", want: "outside ok made"},
	{name: "copy to an absolute path", args: "$D/note --out=$D/out", script: "read $D/note;write $D/out", want: "outside ok", outside: map[string]string{"out": "made"}},
	{name: "rewrite in place", args: "-i$D/note", script: "read $D/note;write $D/note", want: "outside ok", outside: map[string]string{"note": "made"}},
	{name: "below an argument", args: "$D/", script: "mkdir $D/a/;write $D/a/b;link $D/a/b $D/c;symlink c $D/d;read $D/d;rename $D/a/b $D/e;unlink $D/d;rmdir $D/a;unlink $D/note",
		want: "ok ok ok ok made ok ok ok ok", outside: map[string]string{"c": "made", "e": "made", "note": ""}},
	{name: "unclean argument", args: "/$D/../outside/./note", script: "read $D/note;read /$D/../outside/./note", want: "outside outside"},
	{name: "out of an argument", args: "$D/sub $D/no", script: "mkdir $D/sub;read $D/sub/../note;read $D/note", want: "ok ENOENT ENOENT"},
	{name: "above an argument", args: "$D/note", script: "stat $D;clear $T;rmdir $T;rename $T x", want: "ok ENOENT ENOENT ENOENT"},
	{name: "own folder above an argument", args: "$D/note", own: "$T/stale", script: "clear $T;read $T/stale;read $D/note", want: "ok ENOENT outside"},
	{name: "make the way to an argument", args: "$D/note $D/a/b/out", script: "read $D/note;mkdirs $D/a/b;write $D/a/b/out;mkdirs $D/a/b;write $D/a/b/out",
		want: "outside ok ok ok ok", outside: map[string]string{"a/b/out": "made"}},
	{name: "make own folders", args: "$D/note", script: "mkdirs $T;write $T/own;read $T/own;read $D/note", want: "ok ok made outside"},
	{name: "make own folders from the bottom", args: "$D/note", script: "mkdir $T/own;mkdirs $T;mkdir $T/own;stat $T/own", want: "ENOENT ok ok ok"},
	{name: "a file is no rival to a folder", args: "$D/out", own: "$T", script: "write $D/out", want: "ok", outside: map[string]string{"out": "made"}},
	{name: "an option is no path", args: "--$T $D", script: "read $D/note", want: "outside"},
	{name: "a folder beside an argument", args: "$D/note", script: "stat $D;mkdir $D/new", want: "ok EPERM", ambiguous: "$D/new"},
	{name: "beside an argument", args: "$D/note", script: "write $D/note.gz", want: "EPERM", ambiguous: "$D/note.gz"},
	{name: "both files exist", args: "$D/note", own: "$T/note", script: "read $T/note", want: "EPERM", ambiguous: "$D/note"},
	{name: "both folders exist", args: "$D/note", own: "$T/", script: "write $T/note", want: "EPERM", ambiguous: "$D/note"},
	{name: "both are arguments", args: "$D/note ./$T/note", script: "write $T/note", want: "EPERM", ambiguous: "$D/note"},
	{name: "copy with parents", args: "$D/note", script: "mkdirs $T;read $D/note;write $T/note", want: "ok outside EPERM", ambiguous: "$D/note"},
	{name: "clear own folder", args: "$D", own: "$T/", script: "clear $T", want: "EPERM", ambiguous: "$D"},
	{name: "remove own file", args: "$D", own: "$T/", script: "unlink $T/note", want: "EPERM", ambiguous: "$D/note"},
	{name: "rename onto own file", args: "$D", own: "$T/", script: "write x;rename x $T/note", want: "ok EPERM", ambiguous: "$D/note"},
	{name: "the folder named as the root", own: "own", script: "inroot own;inroot $T/note", want: "ok ENOENT"},
	{name: "an argument in the folder named as the root", args: "$D/note", script: "inroot $T/note", want: "ok"},
	{name: "a relative path that leads up", args: "../outside/note out", script: "read ../outside/note;write out;read out", want: "outside ok made"},
	{name: "an argument that has lost its dots", args: "../out", own: "out", script: "write /out;read out", want: "EPERM inside", ambiguous: "../out"},
	{name: "a folder that has lost its dots", args: "../out", own: "out/a", script: "unlink /out/a;read out/a", want: "EPERM inside", ambiguous: "../out"},
	{name: "a guest that keeps dots", args: "../outside/note", own: "outside/note", script: "read ../outside/note;write outside/note", want: "outside ok"},
	{name: "both with and without dots", args: "../out out", own: "out", script: "write out", want: "ok"},
	{name: "two absolute paths", args: "$D/note $D/out", script: "read $D/note;write $D/out", want: "outside ok", outside: map[string]string{"out": "made"}},
	{name: "a device", args: "/dev/null /dev/null", script: "read /dev/null;append /dev/null", want: " ok"},
	{name: "files in a top folder", args: "$ROOTED", script: "write $D/a;write $D/b;unlink $D/a", want: "ok ok ok", outside: map[string]string{"b": "made"}},
	{name: "empty a top folder", args: "$ROOTED", script: "clear $T;unlink $T/note;rmdir $T;read $D/note", want: "ok EPERM EPERM outside", ambiguous: "$ROOTED"},
	{name: "empty a named folder in a top one", args: "$ROOTED $D", script: "clear $D", want: "ok", outside: map[string]string{"note": ""}},
	{name: "the root as an argument", args: "/", script: "write own;read own;clear $T", want: "ok made EPERM", ambiguous: "$D"},
}

func TestPathsThatLoseTheirSlash(t *testing.T) {
	for library, flags := range map[string][]string{"plain": nil, "chdir": {"-DWITH_CHDIR"}} {
		t.Run(library, func(t *testing.T) {
			wasm := guestInC(t, "testdata/paths/files.c", flags...)
			onEachCPU(t, func(m machine) {
				program, _ := m.guest(wasm)
				for _, c := range fileCases {
					m.Run(c.name, func(t *testing.T) { c.run(m.in(t), program) })
				}
			})
		})
	}
}

func (c fileCase) run(m machine, program string) {
	outside := filepath.Dir(m.write("outside/note", "outside"))
	m.check(os.Mkdir(m.path("work"), 0o777))
	work, err := filepath.EvalSymlinks(m.path("work"))
	m.check(err)
	top, _, _ := strings.Cut(outside[1:], "/")
	expand := strings.NewReplacer("$D", outside, "$T", outside[1:], "$ROOTED", "/"+top).Replace
	if strings.HasSuffix(c.own, "/") {
		m.check(os.MkdirAll(filepath.Join(work, expand(c.own)), 0o777))
	} else if c.own != "" {
		m.write("work/"+expand(c.own), "inside")
	}
	want := outcome{stdout: strings.TrimRight(c.want, " ") + " "}
	if path := expand(c.ambiguous); path != "" {
		want.stderr = "ambiguous path: the program may mean " + path + " or " + work + strings.TrimPrefix(path, "..") +
			"; name it another way, or build the program with --dir\n"
	}
	m.expect(m.runScript(program, work, nil, strings.Fields(expand(c.args)), expand(c.script)), want)

	files := map[string]string{"note": "outside"}
	maps.Copy(files, c.outside)
	maps.DeleteFunc(files, func(_, text string) bool { return text == "" })
	m.expectFiles(outside, files)
}

// A preopened folder takes the number of a closed stream in the process, and the guest's stream is not that folder.
func TestClosedStreamIsNoFolder(t *testing.T) {
	wasm := guestInC(t, "testdata/paths/files.c")
	onEachCPU(t, func(m machine) {
		m.needNative()
		program, _ := m.guest(wasm, core.Dir{Host: m.dir, Guest: "."})
		m.expect(m.runWith(func(cmd *exec.Cmd) {
			cmd.Args = append([]string{"sh", "-c", `exec "$@" >&-`, "sh"}, cmd.Args...)
			cmd.Path, cmd.Stdin = testenv.Tool(m, "sh"), strings.NewReader("close 1\nwrite new\n")
		}, program), outcome{})
		if text, err := os.ReadFile(m.path("new")); string(text) != "made" {
			m.Errorf("the new file holds %q, %v", text, err)
		}
	})
}

// expectFiles checks all the regular files beneath a folder.
func (m machine) expectFiles(folder string, want map[string]string) {
	m.Helper()
	got, tree := map[string]string{}, os.DirFS(folder)
	m.check(fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		got[name] = string(text)
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		m.Errorf("the files in %s (-want +got):\n%s", folder, diff)
	}
}

func TestConfinedOpensOnlyHarmlessDevices(t *testing.T) {
	wasm := guestInC(t, "testdata/paths/files.c")
	onEachCPU(t, func(m machine) {
		program, _ := m.guest(wasm, core.Dir{Host: "/dev"}, core.Dir{Host: "/proc/self", Guest: "/self"})
		script := "append /dev/null;append /dev/zero;append /dev/tty;read /self/environ;read /self/mem"
		m.expect(m.runScript(program, m.dir, nil, nil, script), outcome{stdout: "ok ok " + strings.Repeat("Permission denied ", 3)})
	})
}

func TestConfinedMovesNoLinkToWhereItLeadsOut(t *testing.T) {
	wasm := guestInC(t, "testdata/paths/files.c")
	onEachCPU(t, func(m machine) {
		m.write("work/file", "work")
		m.write("other/sub/file", "other")
		m.check(os.Symlink("../other", m.path("work/alias")))
		m.check(os.Symlink("../file", m.path("work/out")))
		program, _ := m.guest(wasm, core.Dir{Host: "."}, core.Dir{Host: "alias", Guest: "/other"})
		for _, step := range [][2]string{
			{"rename out /other/out;link out /other/out;rename out renamed", "EPERM EPERM ok "},
			// Without the alias, the depth of a folder in /other cannot be told.
			{"symlink ../file /other/sub/up;unlink alias;rename /other/sub/up /other/up;rename /other/sub /other/renamed", "ok ok EPERM ok "},
		} {
			m.expect(m.runScript(program, m.path("work"), nil, nil, step[0]), outcome{stdout: step[1]})
		}
	})
}

func TestConfinedToSeveralFolders(t *testing.T) {
	wasm := guestInC(t, "testdata/paths/files.c")
	onEachCPU(t, func(m machine) {
		secret, same := m.write("secret", "secret"), filepath.Dir(m.write("same/file", "same"))
		m.write("data/sub/file", "data")
		m.write("work/file", "work")
		program, _ := m.guest(wasm, core.Dir{Host: "."}, core.Dir{Host: "../data", Guest: "/data/", ReadOnly: true}, core.Dir{Host: same})
		expand := strings.NewReplacer("$SAME", same, "$SECRET", secret, "$CACHED", cachename.Of([32]byte{0xab, 0x09})).Replace
		for _, step := range [][2]string{
			{"read file;read /data/sub/file;read $SAME/file;read $SECRET;read ../secret;read /data/../secret", "work data same ENOENT EPERM EPERM "},
			{"write /data/new;append /data/sub/file;touch /data/sub/file;mkdir /data/new;rmdir /data/sub;unlink /data/sub/file", strings.Repeat("EROFS ", 6)},
			{"rename /data/sub/file x;rename file /data/x;link /data/sub/file x;link file /data/x;symlink x /data/x", strings.Repeat("EROFS ", 5)},
			{"clear /data/sub;append /data/absent;mkdir /data/sub;read /data/sub/file", "ok ENOENT EEXIST data "},
			{"write $CACHED;write $CACHED.1;rename file $CACHED;symlink $CACHED to;write to;write $CACHED-1", "EPERM EPERM EPERM ok EPERM ok "},
			{"symlink $SAME/file $SAME/link;read $SAME/link;symlink $SECRET $SAME/out;symlink $SAME/file link", "ok same EPERM EPERM "},
			{"symlink $SAME/../secret $SAME/out;read $SAME/out;rename $SAME/link link;read link", "EPERM ENOENT ok EPERM "},
			{"mkdirs a/b/c;symlink .. up;symlink ../../.. a/b/up;symlink b/../../file a/up;symlink ../../../file a/b/c/up;read a/b/c/up", "ok EPERM EPERM EPERM ok work "},
			{"rename a/b/c/up a/up;link a/b/c/up a/up;rename a/b b;rename a/b a/d;mkdir a/d/e;rename a/d/e e;read a/d/c/up", "EPERM EPERM EPERM ok ok ok work "},
		} {
			m.expect(m.runScript(program, m.path("work"), nil, []string{secret}, expand(step[0])), outcome{stdout: step[1]})
		}
		m.expectFiles(m.path("data"), map[string]string{"sub/file": "data"})
		m.expect(m.runScript(program, m.path("data/sub"), nil, nil, "read file"),
			outcome{status: 1, stderr: "cannot open the folder \"../data\", which the program was built to use\n"})
	})
}
