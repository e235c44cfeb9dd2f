package wasip1

// A path is resolved one name at a time, each directory on the way opened from
// the one before. ".." closes the innermost, and fails when only
// the starting directory is left. A link's target takes the place of its name.
// The result is a directory and a single name in it, so an operation stays
// inside even if a link appears there after the walk.

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinter/sinter/internal/wasi/cachename"
)

const (
	maxPath  = 4096
	maxLinks = 40
	maxDepth = 512
)

// within returns an absolute link target as a path from d. That works only
// where guest and host would read the link alike, and it points into d.
func (d *descriptor) within(target string) (string, bool) {
	if !d.preopened || !d.mount.sameName {
		return "", false
	}
	return beneath(path.Clean(d.mount.name), target)
}

// A lookup says what to do when the last name of a path is a link.
type lookup int

const (
	keepLink   lookup = iota // follow it only if the path ends in a slash
	followLink               // follow it
	entryOnly                // never follow it: the entry itself is to change
)

func lookupMode(flags uint32) lookup { return lookup(flags & 1) }

// A place is a directory entry, which need not exist.
type place struct {
	dir    folder
	name   string // "." for the directory itself
	exists bool
	stat   filestat // zero unless it exists
	slash  bool     // the path ended in a slash, so only a directory fits

	base   *descriptor
	opened []folder // the directories from base to dir
}

func (p *place) close() {
	for len(p.opened) > 0 {
		p.leave()
	}
}

func (p *place) enter(name string) error {
	if len(p.opened) == maxDepth {
		return errNameTooLong
	}
	if len(p.opened) >= fewDescriptors {
		if err := spareDescriptor(len(p.opened)); err != nil {
			return err
		}
	}
	dir, err := p.dir.enter(name)
	if err != nil {
		return err
	}
	p.dir, p.opened = dir, append(p.opened, dir)
	return nil
}

func (p *place) leave() {
	p.dir.Close()
	n := len(p.opened) - 1
	p.dir, p.opened = p.base.folder, p.opened[:n]
	if n > 0 {
		p.dir = p.opened[n-1]
	}
}

func (p *place) isDir() bool  { return p.stat.kind == kindDirectory }
func (p *place) isLink() bool { return p.stat.kind == kindSymlink }

// resolve finds the path in argument pathArg from the directory in argument fdArg.
func (s *System) resolve(c call, fdArg, pathArg int, need rights, mode lookup) (*place, error) {
	base, err := s.get(c, fdArg, 0)
	if err != nil {
		return nil, err
	}
	text, err := pathText(c, pathArg)
	if err == nil && base.view != "" {
		base, text, err = s.throughView(base.view, text)
	}
	if err != nil {
		return nil, err
	}
	if err := base.allow(need); err != nil {
		return nil, err
	}
	if path.IsAbs(text) {
		return nil, errPerm
	}
	p := &place{dir: base.folder, base: base}
	if err := p.walk(text, mode); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func pathText(c call, i int) (string, error) {
	switch b := c.array(i, 1); {
	case len(b) == 0:
		return "", errNoEnt
	case len(b) >= maxPath:
		return "", errNameTooLong
	case slices.Contains(b, 0):
		return "", errInval
	}
	return c.text(i), nil
}

func (p *place) walk(rest string, mode lookup) (err error) {
	for links := 0; ; {
		p.name, rest, p.slash = strings.Cut(rest, "/")
		rest = strings.TrimLeft(rest, "/")
		last := rest == ""
		if p.name == ".." {
			if len(p.opened) == 0 {
				return errPerm
			}
			p.leave()
			p.name = "."
		}
		if p.name == "." && !last {
			continue
		}
		if isEntry, _ := cachename.Parse(p.name); isEntry {
			return errPerm
		}
		p.stat, err = p.dir.stat(p.name)
		if p.exists = err == nil; !p.exists {
			if last && errnoOf(err) == errNoEnt {
				return nil
			}
			return err
		}
		switch {
		case p.isLink() && (!last || mode == followLink || mode == keepLink && p.slash):
			if links++; links > maxLinks {
				return errLoop
			}
			target, err := p.followTarget()
			if err != nil {
				return err
			}
			if p.slash {
				target += "/"
			}
			rest = target + rest
		case last && (mode == entryOnly || !p.slash || p.isDir()):
			return nil
		case !p.isDir():
			return errNotDir
		default:
			if err := p.enter(p.name); err != nil {
				return err
			}
		}
	}
}

// followTarget reads the link at p, and moves p to where its target starts.
func (p *place) followTarget() (string, error) {
	target, err := p.dir.readlink(p.name)
	if err != nil {
		return "", err
	}
	if target = filepath.ToSlash(target); !isAbsolute(target) {
		return target, nil
	}
	target, ok := p.base.within(target)
	if !ok {
		return "", errPerm
	}
	p.close()
	return target, nil
}

func isAbsolute(target string) bool { return path.IsAbs(target) || filepath.VolumeName(target) != "" }
