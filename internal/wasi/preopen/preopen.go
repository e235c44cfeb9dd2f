// Package preopen says under what names a guest finds the folders that it is given. It touches
// no files, so that WASI in process and WASI in an executable can both go by it.
//
// A guest's library asks for the names of the preopened folders, and then chooses among them for
// each path. Most libraries do that well, and get the names as they were given.
//
// Go's takes the first name for the working directory, and matches names as plain prefixes: it
// finds "env" in "." for ".env", and "base" in "/data" for "/database". No choice of names suits
// both it and the others. So it is shown views instead: descriptors whose names, put back before
// the rest of a path, give the whole path, for which WASI then chooses the folder.
package preopen

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
)

// Name returns a folder's name as a guest is told it. C's library does not find "sub" in "sub/".
func Name(given string) string { return cmp.Or(strings.TrimRight(given, "/"), "/") }

// HasGoLibrary looks among a guest's constants for the messages of the code with which Go asks
// for names. No tool strips those, as one may a custom section.
func HasGoLibrary(constants ...[]byte) bool {
	has := func(message string) bool {
		return slices.ContainsFunc(constants, func(part []byte) bool { return bytes.Contains(part, []byte(message)) })
	}
	return has("fd_prestat: ") && has("fd_prestat_dir_name: ")
}

// A MountPoint is a clean absolute path at which a Go guest finds a folder.
type MountPoint struct {
	Path   string
	Folder int // an index into the names
}

// ForGo returns the views to show to a Go guest whose folders have the given names, and where it
// finds each folder. A path belongs to the longest mount point that holds it, and of two that are
// the same to the later. pwd is the guest's variable PWD, or "".
func ForGo(names []string, pwd string) (views []string, mounts []MountPoint) {
	cwd := workingDirectory(names, pwd)
	allRelative := !slices.ContainsFunc(names, path.IsAbs)
	for i, name := range names {
		if !path.IsAbs(name) {
			mounts = append(mounts, MountPoint{path.Join(cwd, name), i})
		}
		// For C's library "/name" and "name" are one. So they are here, if that hides nothing.
		if path.IsAbs(name) || allRelative && levelsUp(name) == 0 {
			mounts = append(mounts, MountPoint{path.Join("/", name), i})
		}
	}
	if cwd == "/" {
		return []string{"/"}, mounts
	}
	// The first only names the working directory. The second takes the paths beneath it.
	return []string{cwd, cwd + "/", "/"}, mounts
}

// workingDirectory returns where a Go guest starts. Relative names get a place
// that no absolute name has, deep enough that ".." is not the root.
func workingDirectory(names []string, pwd string) string {
	if pwd != "" {
		return path.Join("/", pwd)
	}
	depth := 0
	for _, name := range names {
		if !path.IsAbs(name) {
			depth = max(depth, 1+levelsUp(name))
		}
	}
	if depth == 0 {
		return path.Clean(names[0])
	}
	return "/.sinter" + strings.Repeat("/cwd", depth)
}

// levelsUp counts the ".." with which a relative path starts, once clean.
func levelsUp(name string) int {
	return slices.IndexFunc(strings.Split(path.Clean(name)+"/", "/"), func(part string) bool { return part != ".." })
}
