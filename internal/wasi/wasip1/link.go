package wasip1

// A guest leaves no link that leads out of its folder, for other programs to follow.
//
// Each relative target that it stores climbs first, no higher than the folder, and then
// only descends. A chain of such links stays inside, whatever their names come to mean.
// How high a link reaches depends on where it is, so that is checked again when
// it moves up, alone or with a directory.

import (
	"context"
	"path"
	"path/filepath"
	"strings"
)

// depth returns how far the directory of p is below the guest's folder, or less if that cannot be told.
func (p *place) depth() int {
	dir := p.base.folder
	for above := 0; !p.base.preopened && above < maxDepth; above++ {
		if st, err := dir.stat("."); err == nil && st.sameFile(p.base.mount.root) {
			return above + len(p.opened)
		}
		parent, err := dir.enter("..")
		if err != nil {
			break
		}
		defer parent.Close()
		dir = parent
	}
	return len(p.opened)
}

// levelsUp counts the ".." in a target.
func levelsUp(target string) (levels int) {
	for name := range strings.SplitSeq(filepath.ToSlash(target), "/") {
		if name == ".." {
			levels++
		}
	}
	return levels
}

// confine returns the target to store for a new link at p.
func (p *place) confine(target string) (string, error) {
	target = filepath.ToSlash(target)
	if isAbsolute(target) {
		if _, inside := p.base.within(target); !inside || levelsUp(target) > 0 {
			return "", errPerm
		}
		return target, nil
	}
	// In "a/../b", a could be made a link later. So that is stored as "b", if it means the same at present.
	if clean := path.Clean(target); levelsUp(clean) < levelsUp(target) {
		if !p.climbsOnlyFromDirectories(target) {
			return "", errPerm
		}
		target = clean
	}
	if levels := levelsUp(target); levels > 0 && levels > p.depth() {
		return "", errPerm
	}
	return target, nil
}

// climbsOnlyFromDirectories reports whether no link, and nothing missing, comes before a ".." of target.
func (p *place) climbsOnlyFromDirectories(target string) bool {
	trail := append([]folder{p.base.folder}, p.opened...)
	left := levelsUp(target)
	for name := range strings.SplitSeq(target, "/") {
		switch {
		case left == 0:
			return true
		case name == "" || name == ".":
		case name == "..":
			if trail, left = trail[:len(trail)-1], left-1; len(trail) == 0 {
				return false
			}
		default:
			dir, err := trail[len(trail)-1].enter(name)
			if err != nil {
				return false
			}
			defer dir.Close()
			trail = append(trail, dir)
		}
	}
	return true
}

// checkMove refuses to give the entry at from a place from which a link would lead out.
func checkMove(ctx context.Context, from, to *place) error {
	if !from.isLink() && !from.isDir() || from.base == to.base && len(to.opened) >= len(from.opened) {
		return nil
	}
	return checkLinks(ctx, from.dir, entry{name: from.name, kind: from.stat.kind}, to.depth())
}

// checkLinks looks at all links in or beneath e, as if dir were at the given depth.
func checkLinks(ctx context.Context, dir folder, e entry, depth int) error {
	if e.kind == kindUnknown {
		st, err := dir.stat(e.name)
		if err != nil {
			return err
		}
		e.kind = st.kind
	}
	switch {
	case e.kind == kindSymlink:
		target, err := dir.readlink(e.name)
		if err == nil && !isAbsolute(target) && levelsUp(target) > depth {
			return errPerm
		}
		return err
	case e.kind != kindDirectory:
		return ctx.Err()
	case depth >= maxDepth:
		return errNameTooLong
	}
	inner, err := dir.openFolder(e.name)
	if err != nil {
		return err
	}
	defer inner.Close()
	entries, err := inner.list()
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := checkLinks(ctx, inner, e, depth+1); err != nil {
			return err
		}
	}
	return ctx.Err()
}
