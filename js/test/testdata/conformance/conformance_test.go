// Package conformance holds the built npm package to the WASI conformance suite. wasi.test.js runs it.
package conformance

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/wasi/wasitest"
)

func TestJavaScript(t *testing.T)  { wasitest.Run(t, engine("javascript")) }
func TestInterpreter(t *testing.T) { wasitest.Run(t, engine("interpreter")) }

// An engine runs guests through runner.js, on a copy of their folder.
type engine string

func (engine) Sandboxed() bool { return true }
func (engine) InMemory() bool  { return true }

type request struct {
	Args  []string          `json:"args,omitempty"`
	Env   map[string]string `json:"env"`
	Stdin []byte            `json:"stdin"`
	tree
}

type reply struct {
	ExitCode      int
	Stdout        []byte
	Stderr, Error string
	tree
}

func (e engine) Load(t *testing.T, wasm []byte) wasitest.Program {
	guest := filepath.Join(t.TempDir(), "guest.wasm")
	node := exec.Command("node", "runner.js", guest, string(e))
	node.Stderr = os.Stderr
	requests, err1 := node.StdinPipe()
	replies, err2 := node.StdoutPipe()
	if err := errors.Join(err1, err2, os.WriteFile(guest, wasm, 0o666), node.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(requests.Close(), node.Wait()); err != nil {
			t.Error(err)
		}
	})
	encoder, decoder := json.NewEncoder(requests), json.NewDecoder(replies)
	return func(inv wasitest.Invocation) (int, error) {
		req, err := requestOf(inv)
		if err != nil {
			return 0, err
		}
		if err := encoder.Encode(req); err != nil {
			return 0, err
		}
		var r reply
		if err := decoder.Decode(&r); err != nil {
			return 0, err
		}
		inv.Stdout.Write(r.Stdout)
		io.WriteString(inv.Stderr, r.Stderr)
		if r.Error != "" {
			return 0, errors.New(r.Error)
		}
		return r.ExitCode, r.replace(inv.Dir)
	}
}

func requestOf(inv wasitest.Invocation) (req request, err error) {
	req = request{Args: inv.Args, Env: map[string]string{}, Stdin: []byte{}}
	for _, variable := range inv.Env {
		name, value, _ := strings.Cut(variable, "=")
		req.Env[name] = value
	}
	if inv.Stdin != nil {
		if req.Stdin, err = io.ReadAll(inv.Stdin); err != nil {
			return req, err
		}
	}
	req.tree, err = readTree(os.DirFS(inv.Dir))
	return req, err
}

type tree struct {
	Files   map[string][]byte `json:"files"`
	Folders []string          `json:"folders"`
	Links   map[string]string `json:"links"`
}

func readTree(dir fs.FS) (tree, error) {
	t := tree{Files: map[string][]byte{}, Links: map[string]string{}}
	err := fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			t.Folders = append(t.Folders, path)
		case entry.Type() == fs.ModeSymlink:
			t.Links[path], err = fs.ReadLink(dir, path)
		default:
			t.Files[path], err = fs.ReadFile(dir, path)
		}
		return err
	})
	return t, err
}

// replace makes t all that a folder holds.
func (t tree) replace(dir string) error {
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o777)); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range t.Folders {
		err = errors.Join(err, root.Mkdir(path, 0o777))
	}
	for path, data := range t.Files {
		err = errors.Join(err, root.WriteFile(path, data, 0o666))
	}
	for path, target := range t.Links {
		err = errors.Join(err, root.Symlink(target, path))
	}
	return err
}
