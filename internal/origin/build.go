package origin

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

const sourceVariable = "SINTER_SOURCE"

// build is what an executable can tell of how it was made.
type build struct {
	record      string // the digest that its source had recorded
	version     string // of Sinter's module, if that fixes the source
	stamped     bool   // the version is that of a commit in a checkout, whose author may not have recorded it
	modified    bool   // version control saw changes that were not committed
	home        string // the folder that Sinter was built from, if that is known
	replacement string // the relative path that replaced Sinter's module, if one did

	main       string    // the path of the main package
	executable string    // a hash that covers the Go build ID
	written    time.Time // when the executable was
	near       []string  // folders in or above which a checkout may be
}

// startDir is the working folder before the program could change it.
var startDir, _ = os.Getwd()

func describeBuild() *build {
	b := &build{record: strings.TrimSpace(record)}
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) { // not under -trimpath
		b.home = filepath.Join(file, "..", "..", "..")
	}
	name, _ := os.Executable()
	b.readExecutable(name)
	b.near = []string{os.Getenv(sourceVariable), filepath.Dir(name), startDir}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.readInfo(info)
	}
	return b
}

// buildIDReach is how far into an executable the linker may put the build ID.
const buildIDReach = 64 << 10

func (b *build) readExecutable(name string) {
	b.executable = fmt.Sprint(time.Now().UnixNano()) // if it cannot be read, it is like no other
	if runtime.GOOS == "linux" {
		name = "/proc/self/exe" // which stays this program when a new build takes its name
	}
	file, err := os.Open(name)
	if err != nil {
		return
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, buildIDReach))
	if err != nil {
		return
	}
	b.executable = fmt.Sprintf("%.16x", sha256.Sum256(head))
	if info, err := file.Stat(); err == nil {
		b.written = info.ModTime()
	}
}

func (b *build) readInfo(info *debug.BuildInfo) {
	b.main = info.Path
	modules := append([]*debug.Module{&info.Main}, info.Deps...)
	i := slices.IndexFunc(modules, func(m *debug.Module) bool { return m.Path == modulePath })
	if i < 0 {
		return
	}
	switch m := modules[i]; {
	case m.Replace != nil && isVersion(m.Replace.Version):
		b.version = m.Replace.Path + "@" + m.Replace.Version
	case m.Replace != nil && filepath.IsAbs(m.Replace.Path):
		b.home = m.Replace.Path
	case m.Replace != nil:
		b.replacement = m.Replace.Path
	case strings.HasSuffix(m.Version, "+dirty"):
		b.modified = true
	case isVersion(m.Version):
		b.version = m.Path + "@" + m.Version
		b.stamped = m.Sum == ""
	case m == &info.Main && strings.HasSuffix(info.Path, ".test") && b.home == "":
		if found := b.checkoutsAbove(startDir); len(found) > 0 { // go test runs a test in its package's folder
			b.home = found[0]
		}
	}
}

func isVersion(version string) bool { return strings.HasPrefix(version, "v") }

// checkouts lists the folders at hand that record the build's digest. They may have been edited since.
func (b *build) checkouts() (dirs []string) {
	for _, start := range append([]string{b.home}, b.near...) {
		if start != "" {
			dirs = append(dirs, b.checkoutsAbove(start)...)
		}
	}
	return slices.Compact(dirs)
}

func (b *build) checkoutsAbove(start string) (dirs []string) {
	dir, _ := filepath.Abs(start)
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if candidate := filepath.Join(dir, b.replacement); recordOf(candidate) == b.record {
			dirs = append(dirs, candidate)
		} else if recordOf(dir) == b.record {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
