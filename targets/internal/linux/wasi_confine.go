package linux

// A confined executable resolves a path one name at a time, as package wasip1 does, and so needs no
// openat2, which emulators and older kernels lack. Each folder on the way is opened, never through
// a link, and goes on a trail. ".." closes the innermost, and fails when none is left. A link's
// target takes the place of its name. The result is a folder and a single name in it that the
// kernel may not follow, so a call stays inside even if a link appears there after the walk.

import (
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasi/cachename"
)

const (
	maxLinks   = 40
	maxFolders = 512
	// linkRoom is by how much the targets of links may lengthen a path.
	linkRoom = 4 * maxPath
)

func (l *linker) isConfined() bool { return len(l.Dirs) > 0 }

// checkConfinement refuses to confine a program that could reach files other than through WASI.
func checkConfinement(m *ssa.Module, spec compiled.FileSpec) error {
	callsC := slices.ContainsFunc(m.Imports, func(x ssa.Import) bool { return !isWASI(x.Module) })
	if len(spec.Dirs) > 0 && (callsC || !spec.HasInstance) {
		return errors.New("cannot confine the program to folders: that needs WebAssembly, or IR that imports only WASI")
	}
	return nil
}

// trail returns the number of folders that the call in progress has entered, and after it their
// descriptors. A call has two paths at most.
func (b *body) trail() val { return b.static("trail", 8*(1+2*maxFolders)) }

func (b *body) innermostFolder() val { return b.trail().add(b.trail().load(0).mul(8)) }

// leaveFolders cuts the trail down to a length.
func (b *body) leaveFolders(length any) {
	b.routine("leave_folders", func(b *body, p []val) {
		trail := b.trail()
		b.while(func() val { return trail.load(0).above(p[0]) }, func() {
			b.sys("close", b.innermostFolder().load(0))
			trail.store(0, trail.load(0).sub(1))
		})
	}, length)
}

// within returns the part of a link's absolute target after the folder of an entry, or an error.
// Such a link works only where guest and host would read it alike.
func (b *body) within(entry, target val) val {
	return b.routine("within", func(b *body, p []val) {
		b.retIf(p[0].has(hasHostName).not(), errPerm)
		rest := b.beneath(p[0].load(entryName), p[1])
		b.ret(rest.choose(rest, errPerm))
	}, entry, target)
}

// walk returns the last name of a path, or an error, and stores the folder that holds it.
func (b *body) walk(entry, path, how, result val) val {
	return b.routine("walk", func(b *body, p []val) {
		entry, path, how, result := p[0], p[1], p[2], p[3]
		b.retIf(path.load8(0).eq(slash), errPerm)
		start := b.trail().load(0)
		depth := func() val { return b.trail().load(0).sub(start) }
		rest, links, target := b.variable(path), b.variable(0), b.slot(maxPath)
		b.loop(func(func(val)) {
			name, length := b.variable(rest), b.span(rest, slash)
			end := name.add(length)
			separator := end.load8(0)
			rest.set(b.skipSlashes(end))
			isLast := rest.load8(0).not()
			end.store8(0, 0)
			b.retIf(b.isCacheEntry(name), errPerm)
			b.when(isDots(name, length, 2), func() {
				b.retIf(depth().not(), errPerm)
				b.leaveFolders(b.trail().load(0).sub(1))
				name.set(name.add(1))
			})
			folder := depth().choose(b.innermostFolder().load(0), entry.host())
			result.store(0, folder)

			// The walk ends at the last name, and goes on from a folder. All else must be a link.
			isLink := b.variable(0)
			b.either(isLast, func() {
				isLink.set(b.try(b.lastName(folder, name, separator, how)))
				b.retIf(isLink.not(), name)
			}, func() {
				b.when(isDots(name, end.sub(name), 1).not(), func() {
					b.retIf(depth().eq(maxFolders), errNameTooLong)
					isLink.set(b.try(b.enterFolder(folder, name)))
				})
			})
			b.when(isLink, func() {
				size := b.sys("readlinkat", folder, name, target, maxPath)
				b.retIf(size.eq(errInval), errNotDir)
				links.set(links.add(1))
				b.retIf(links.above(maxLinks), errLoop)
				b.retIf(b.try(size).above(end.sub(path).add(linkRoom-1)), errNameTooLong)
				end.store8(0, separator)
				rest.set(end.sub(size))
				b.copy(rest, target, size)
				b.when(rest.load8(0).eq(slash), func() {
					rest.set(b.try(b.within(entry, rest)).prefixed(dot))
					b.leaveFolders(start)
				})
			})
		})
	}, entry, path, how, result)
}

// isCacheEntry is cachename.Parse for a C string. A guest that could write such a file would escape when it is next run.
func (b *body) isCacheEntry(name val) val {
	const lowerCase = 0x20
	sample := cachename.Of([sha256.Size]byte{})
	digits := strings.IndexByte(sample, '.')
	return b.routine("is_cache_entry", func(b *body, p []val) {
		b.times(len(sample), func(i val) {
			c := p[0].add(i).load8(0).or(lowerCase)
			isDigit := c.sub(int('0')).below(10).or(c.sub(int('a')).below(6))
			b.retIf(i.below(digits).choose(isDigit, c.eq(b.constant(sample).add(i).load8(0))).not(), 0)
		})
		next := p[0].load8(len(sample))
		b.ret(next.not().or(next.eq(dot)))
	}, name)
}

// enterFolder puts a folder on the trail and returns 0. It returns 1 if the name is something else, or an error.
func (b *body) enterFolder(parent, name val) val {
	return b.routine("enter_folder", func(b *body, p []val) {
		host := b.sys("openat", p[0], p[1], openPathOnly|openCloseExec|b.cpu.OpenDirectory|b.cpu.OpenNoFollow)
		b.retIf(host.eq(errNotDir).or(host.eq(errLoop)), 1)
		b.try(host)
		b.trail().store(0, b.trail().load(0).add(1))
		b.innermostFolder().store(0, host)
	}, parent, name)
}

// lastName returns 1 if the last name of a path is a link to follow, 0 if it is the call's to use, or an
// error. A slash after the name would make the kernel follow a link, so it is put back only for
// the calls that never do: those on an entry, and an open that creates, which it makes fail.
func (b *body) lastName(folder, name, separator, how val) val {
	return b.routine("last_name", func(b *body, p []val) {
		folder, name, hasSlash, how := p[0], p[1], p[2], p[3]
		b.retIf(hasSlash.or(how.and(followsLink)).not(), 0)
		kind := b.kindAt(folder, name)
		b.retIf(kind.eq(kindLink).and(how.and(onEntry).not()), 1)
		b.retIf(hasSlash.not(), 0)
		b.when(how.and(onEntry|makes), func() {
			name.add(b.length(name)).store16(0, slash)
			b.ret(0)
		})
		b.retIf(b.try(kind).ne(kindFolder), errNotDir)
	}, folder, name, separator, how)
}
