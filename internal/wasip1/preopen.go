package wasip1

// A guest's library asks for the names of the preopened folders, and then
// chooses among them for each path. Most libraries do that well, and get the
// names as they were given.
//
// Go's takes the first name for the working directory, and matches names as
// plain prefixes: it finds "env" in "." for ".env", and "base" in "/data" for
// "/database". No choice of names suits both it and the others. So it is shown
// views instead: descriptors whose names, put back before the rest of a path,
// give the whole path, for which the folder is then chosen here.

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A mount is one of the folders that the guest was given.
type mount struct {
	name     string
	readOnly bool
	sameName bool // it has one absolute path for guest and host
}

func preopen(dir Dir) (*descriptor, error) {
	var root folder
	var err error
	switch {
	case dir.Root != nil && dir.Host != "":
		return nil, fmt.Errorf("folder %q has both Host and Root set", dir.Host)
	case dir.Root != nil:
		dir.Host = dir.Root.Name()
		root, err = folderOfRoot(dir.Root)
	default:
		root, err = openHostFolder(dir.Host)
	}
	if err != nil {
		return nil, err
	}
	d := newPreopen(root, cmp.Or(dir.Guest, filepath.ToSlash(dir.Host)), dir.ReadOnly)
	host, err := filepath.Abs(dir.Host)
	d.mount.sameName = err == nil && host == filepath.Clean(d.mount.name) && hasAbsoluteName(d)
	return d, nil
}

func newPreopen(root folder, name string, readOnly bool) *descriptor {
	name = cmp.Or(strings.TrimRight(name, "/"), "/") // C's library does not find "sub" in "sub/"
	return &descriptor{
		kind: kindDirectory, rights: directoryRights, inheriting: directoryRights | fileRights,
		folder: root, mount: &mount{name: name, readOnly: readOnly}, preopened: true, closer: root,
	}
}

func (s *System) fdPrestatGet(c call) error {
	if !s.askedForNames {
		s.askedForNames = true
		if hasGoLibrary(c.memory) {
			s.suitGoLibrary()
		}
	}
	name, err := s.preopenName(c)
	if err != nil {
		return err
	}
	c.put64(1, uint64(len(name))<<32) // after the tag 0, a directory
	return nil
}

func (s *System) fdPrestatDirName(c call) error {
	name, err := s.preopenName(c)
	if err != nil {
		return err
	}
	buf := c.array(1, 1)
	if len(buf) < len(name) {
		return errNameTooLong
	}
	copy(buf, name)
	return nil
}

func (s *System) preopenName(c call) (string, error) {
	d, err := s.get(c, 0, 0)
	switch {
	case err != nil:
		s.showViews = false // Go's library asks only once, so whoever asks again is not it
		return "", err
	case s.showViews && d.view != "":
		return d.view, nil
	case s.showViews:
		return "", errNotDir // which it passes over
	case !d.preopened:
		return "", errBadF
	}
	return d.mount.name, nil
}

// hasGoLibrary looks for the messages of the very code that is asking for names, which,
// unlike a custom section, no tool strips. Go's constants fill its lowest pages.
func hasGoLibrary(memory []byte) bool {
	const pageSize = 64 << 10
	end := 0
	for page := range slices.Chunk(memory, pageSize) {
		if bytes.Count(page, []byte{0}) == len(page) {
			break
		}
		end += len(page)
	}
	constants := memory[:end]
	return bytes.Contains(constants, []byte("fd_prestat: ")) && bytes.Contains(constants, []byte("fd_prestat_dir_name: "))
}

// suitGoLibrary runs while that starts, just after it has made the standard streams non-blocking unasked.
// Its runtime dies if a write to the standard error would block. And a Go writer
// takes a non-blocking write in the background, which the program might not live to see.
func (s *System) suitGoLibrary() {
	if stdout, err := s.lookUp(1, 0); err == nil {
		stdout.writesWait = stdout.file == nil
	}
	if stderr, err := s.lookUp(2, 0); err == nil {
		stderr.writesWait = true
	}
	if len(s.preopens) > 0 {
		s.addViews()
	}
}

// A mountPoint is a clean absolute path at which a Go guest finds a folder.
type mountPoint struct {
	path   string
	folder *descriptor
}

func (s *System) addViews() {
	cwd := s.workingDirectory()
	allRelative := !slices.ContainsFunc(s.preopens, hasAbsoluteName)
	for _, d := range s.preopens {
		name := path.Clean(d.mount.name)
		if !path.IsAbs(name) {
			s.mountPoints = append(s.mountPoints, mountPoint{path.Join(cwd, name), d})
		}
		// For C's library "/name" and "name" are one. So they are here, if that hides nothing.
		if path.IsAbs(name) || allRelative && levelsUp(name) == 0 {
			s.mountPoints = append(s.mountPoints, mountPoint{path.Join("/", name), d})
		}
	}
	views := []string{"/"}
	if cwd != "/" {
		// The first only names the working directory. The second takes the paths beneath it.
		views = []string{cwd, cwd + "/", "/"}
	}
	for _, view := range views {
		s.fds = append(s.fds, &descriptor{view: view})
	}
	s.showViews = true
}

func hasAbsoluteName(d *descriptor) bool { return path.IsAbs(d.mount.name) }

// workingDirectory returns where a Go guest starts. Relative names get a place
// that no absolute name has, deep enough that ".." is not the root.
func (s *System) workingDirectory() string {
	for _, variable := range s.env {
		if pwd, ok := strings.CutPrefix(variable, "PWD="); ok && pwd != "" {
			return path.Join("/", pwd)
		}
	}
	depth := 0
	for _, d := range s.preopens {
		if !hasAbsoluteName(d) {
			depth = max(depth, 1+levelsUp(d.mount.name))
		}
	}
	if depth == 0 {
		return path.Clean(s.preopens[0].mount.name)
	}
	return "/.sinter" + strings.Repeat("/cwd", depth)
}

// levelsUp counts the ".." with which a relative path starts, once clean.
func levelsUp(name string) int {
	return slices.IndexFunc(strings.Split(path.Clean(name)+"/", "/"), func(part string) bool { return part != ".." })
}

// throughView returns the innermost folder that holds a path, and the path from
// there. Of two with one name, the later counts, as it does in C's library.
func (s *System) throughView(view, rest string) (*descriptor, string, error) {
	whole := view + rest
	if rest == "." {
		whole = view
	}
	var best mountPoint
	for _, m := range s.mountPoints {
		if _, inside := beneath(m.path, whole); inside && len(m.path) >= len(best.path) {
			best = m
		}
	}
	if best.folder == nil {
		return nil, "", errNoEnt
	}
	rest, _ = beneath(best.path, whole)
	return best.folder, rest, nil
}

// beneath returns an absolute path as one from a folder, if it starts there.
func beneath(folder, name string) (string, bool) {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(folder, "/"))
	return "." + rest, ok && (rest == "" || rest[0] == '/')
}
