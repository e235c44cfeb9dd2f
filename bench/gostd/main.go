// Command gostd builds tests of Go's standard library for wasip1, runs them
// under Sinter and under wazero, and fails if a test passes only under wazero.
//
//	go run ./bench/gostd [-short] [-sinter EXECUTABLE] [-flags '-O0 --verify'] [PACKAGE...]
//
// Each run gets a scratch folder with a copy of the package's source, and a
// small stand-in for the root directory. It sees none of the host's files, so
// the few tests of package os that open /dev/null fail under both engines.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sinter/sinter/bench/internal/engine"
)

var (
	sinterPath  = flag.String("sinter", "", "use this `executable`, instead of building cmd/sinter")
	sinterFlags = flag.String("flags", "", "more `flags` for sinter run")
	testsDir    = flag.String("tests", "", "use the tests already built in this `folder`, instead of updating bench/out/gostd")
	short       = flag.Bool("short", false, "pass -test.short")
	timeout     = flag.Duration("timeout", 10*time.Minute, "the limit on one package under one engine")
)

var defaultPackages = []string{"strconv", "math", "math/big", "sort", "regexp", "encoding/json", "compress/flate", "io/fs", "os"}

func main() {
	flag.Parse()
	packages := flag.Args()
	if len(packages) == 0 {
		packages = defaultPackages
	}
	if err := compareAll(packages); err != nil {
		fmt.Fprintln(os.Stderr, "gostd:", err)
		os.Exit(1)
	}
}

func compareAll(packages []string) error {
	root, err := engine.Root()
	if err != nil {
		return err
	}
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	source := filepath.Join(strings.TrimSpace(string(goroot)), "src")
	wazero, err := engine.Build(root, "wazero")
	if err != nil {
		return err
	}
	sinter := []string{*sinterPath}
	if *sinterPath == "" {
		if sinter, err = engine.Build(root, "sinter"); err != nil {
			return err
		}
	}
	passed, failed := 0, 0
	for _, pkg := range packages {
		wasm, err := buildTest(root, pkg)
		if err != nil {
			return err
		}
		want, err := runTest(append(wazero, "run"), wasm, source, pkg)
		if err != nil {
			return err
		}
		got, err := runTest(slices.Concat(sinter, []string{"run"}, strings.Fields(*sinterFlags)), wasm, source, pkg)
		if err != nil {
			return err
		}
		if want.passes() == 0 {
			return fmt.Errorf("no test of %s passes under wazero:\n%s", pkg, want.tail())
		}
		lost := regressions(want, got)
		passed, failed = passed+want.passes()-len(lost), failed+len(lost)
		fmt.Printf("%-15s wazero: %v; sinter: %v\n", pkg, want, got)
		for _, name := range lost {
			fmt.Printf("    %s passes only under wazero\n", name)
		}
		if len(lost) > 0 {
			fmt.Println(got.tail())
		}
	}
	fmt.Printf("%d passed, %d failed\n", passed, failed)
	if failed > 0 {
		return errors.New("some tests pass only under wazero")
	}
	return nil
}

func buildTest(root, pkg string) (string, error) {
	name := strings.ReplaceAll(pkg, "/", "_") + ".wasm"
	if *testsDir != "" {
		return filepath.Join(*testsDir, name), nil
	}
	path := filepath.Join(root, "bench", "out", "gostd", name)
	cmd := exec.Command("go", "test", "-c", "-o", path, pkg)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	return path, engine.Step(root, cmd)
}

// furnish fills a scratch folder with what tests expect to find.
func furnish(scratch, source, pkg string) error {
	for _, dir := range []string{"tmp", "root/etc", "root/tmp", "root/" + scratch} {
		if err := os.MkdirAll(filepath.Join(scratch, dir), 0o777); err != nil {
			return err
		}
	}
	for _, name := range []string{"group", "hosts", "passwd"} {
		if err := os.WriteFile(filepath.Join(scratch, "root/etc", name), []byte("# "+name+"\n"), 0o666); err != nil {
			return err
		}
	}
	for _, name := range []string{"go.env", "LICENSE", "CONTRIBUTING.md"} {
		content, err := os.ReadFile(filepath.Join(source, "..", name))
		if err == nil {
			err = os.WriteFile(filepath.Join(scratch, name), content, 0o666)
		}
		if err != nil {
			return err
		}
	}
	// Tests also read the data and sources of their neighbours.
	top, _, _ := strings.Cut(pkg, "/")
	return errors.Join(
		os.CopyFS(filepath.Join(scratch, "src", top), os.DirFS(filepath.Join(source, top))),
		os.CopyFS(filepath.Join(scratch, "src", "testdata"), os.DirFS(filepath.Join(source, "testdata"))),
	)
}

func runTest(command []string, wasm, source, pkg string) (outcome, error) {
	scratch, err := os.MkdirTemp("", "gostd")
	if err != nil {
		return outcome{}, err
	}
	defer os.RemoveAll(scratch)
	if err := furnish(scratch, source, pkg); err != nil {
		return outcome{}, err
	}
	line := slices.Concat(command, []string{
		"--no-cache", "--dir", scratch + "/root::/", "--dir", scratch,
		"--env", "PWD=" + scratch + "/src/" + pkg, "--env", "TMPDIR=" + scratch + "/tmp", "--env", "GOROOT=" + scratch,
		wasm, "-test.v", fmt.Sprint("-test.short=", *short),
	})
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	defer cancel()
	output, err := exec.CommandContext(ctx, line[0], line[1:]...).CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return outcome{}, err
	}
	if ctx.Err() != nil {
		output = fmt.Appendf(output, "\nstopped: not finished after %v\n", *timeout)
	}
	return parse(string(output), err == nil), nil
}

// An outcome is the verdict on each test and subtest: PASS, FAIL or SKIP.
type outcome struct {
	verdicts map[string]string
	output   string
}

var (
	verdictLine = regexp.MustCompile(`(?m)^ *--- (PASS|FAIL|SKIP): (.+) \([\d.]+s\)$`)
	routineLine = regexp.MustCompile(`(?m)^ *(=== |--- PASS|--- SKIP).*\n`)
)

// parse counts a clean exit as one more test that passed.
func parse(output string, cleanExit bool) outcome {
	o := outcome{map[string]string{}, output}
	for _, match := range verdictLine.FindAllStringSubmatch(output, -1) {
		o.verdicts[match[2]] = match[1]
	}
	if cleanExit {
		o.verdicts["the exit status"] = "PASS"
	}
	return o
}

func (o outcome) count(verdict string) (n int) {
	for _, v := range o.verdicts {
		if v == verdict {
			n++
		}
	}
	return n
}

func (o outcome) passes() int { return o.count("PASS") }

func (o outcome) String() string {
	return fmt.Sprintf("%d pass, %d fail, %d skip", o.passes(), o.count("FAIL"), o.count("SKIP"))
}

// tail returns the end of the output, without the lines about tests that went well.
func (o outcome) tail() string {
	text := routineLine.ReplaceAllString(o.output, "")
	return text[max(len(text)-4000, 0):]
}

// regressions lists the tests that pass in want but not in got.
func regressions(want, got outcome) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(want.verdicts)), func(name string) bool {
		return want.verdicts[name] != "PASS" || got.verdicts[name] == "PASS"
	})
}
