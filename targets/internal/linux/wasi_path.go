package linux

// WASI has no working directory and no root, only preopened folders with names. Each guest
// library maps paths onto those in its own way, so an executable offers three:
//
//	3  the working directory, by its full name and "//". Guests that assume a first folder get this
//	   one. Go takes the name for its working directory if PWD is not set; the slashes keep any
//	   path from matching it, since Go would match part of a word, and wasi-libc a relative path.
//	4  "/". Go makes every path absolute, and so uses only this one.
//	5  ".". To wasi-libc, and so to Rust, this name is the same as "/", and the later one wins.
//	   They drop a path's leading slash before the runtime sees it: see meansRoot.

import "github.com/sinter/sinter/targets/internal/elf"

const slash = int('/')

// static returns the address of zeroed memory that all instances share.
func (b *body) static(name string, size uint64) val {
	if b.statics[name] == nil {
		b.statics[name] = &elf.Symbol{Name: namePrefix + name, Section: b.file.Zeros, Offset: b.file.Zeros.Append(nil, size, 16), Size: size}
		b.file.List(b.statics[name])
	}
	return b.addressOf(b.statics[name])
}

func (b *body) preopen() {
	open := func(path string, flags int, name val) {
		b.routine("preopen", func(b *body, p []val) {
			mode := b.cpu.OpenDirectory | openCloseExec
			host := b.variable(b.sys("openat", atWorkingDir, p[0], mode))
			b.when(host.negative(), func() { host.set(b.sys("openat", atWorkingDir, p[0], mode|openPathOnly)) })
			// One that cannot be opened still takes its number.
			b.addDescriptor(host.negative().choose(1<<31-1, host), p[1], p[2], 0)
		}, b.text(path), flags, name)
	}
	name := b.static("folder", maxPath+2)
	b.when(b.sys("getcwd", name, maxPath).negative().not(), func() { b.correctPWD(name) })
	name.add(b.length(name)).store16(0, slash<<8|slash)
	open(".", 0, name)
	open("/", 0, b.text("/"))
	open(".", isEitherRoot, b.text("."))
}

// correctPWD replaces a PWD that does not name the working directory, as a shell would.
// Many programs start others in a folder and leave it as it was.
func (b *body) correctPWD(folder val) {
	const prefix = "PWD="
	b.routine("correct_pwd", func(b *body, p []val) {
		place := b.variable(b.context().get(envField))
		b.loop(func(proceed func(val)) {
			b.retIf(place.load(0).not(), 0)
			proceed(b.shared(place.load(0), b.text(prefix)).ne(len(prefix)))
			place.set(place.add(8))
		})
		value, here, there := place.load(0).add(len(prefix)), b.slot(statBytes), b.slot(statBytes)
		wrong := b.sys("newfstatat", atWorkingDir, p[0], here, 0).or(b.sys("newfstatat", atWorkingDir, value, there, 0))
		for _, field := range []int{statDevice, statInode} {
			wrong = wrong.or(here.load(field).ne(there.load(field)))
		}
		b.when(wrong.or(value.load8(0).ne(slash)), func() {
			variable := b.static("pwd", uint64(len(prefix)+maxPath))
			b.copy(variable, b.text(prefix), len(prefix))
			b.copy(variable.add(len(prefix)), p[0], b.length(p[0]))
			place.store(0, variable)
		})
	}, folder)
}

// cString copies a path of the guest into the frame, and leaves room for a slash ahead of it.
func (b *body) cString(text, length val) val {
	return b.try(b.routine("c_string", func(b *body, p []val) {
		b.retIf(p[2].above(maxPath-1), errNameTooLong)
		b.copy(p[0], p[1], p[2])
		p[0].add(p[2]).store8(0, 0)
		b.ret(b.length(p[0]).eq(p[2]).choose(p[0], errInval))
	}, b.slot(1+maxPath).add(1), text, length))
}

// path returns the C string for a path in a folder. changes is true if the call makes, removes or alters the entry.
func (b *body) path(folder, text, length val, changes any) val {
	path := b.cString(text, length)
	if !b.Executable {
		return path
	}
	path.store8(-1, slash)
	return path.sub(b.meansRoot(folder, path, changes))
}

// meansRoot returns 1 if a path has lost its leading slash, and otherwise 0. The user's arguments
// decide, if one names the path, or a folder above it or something below it. Otherwise the path is
// absolute only if its first name exists in the root and not in the working directory. Even then, a
// change to that first name itself is made in the working directory.
func (b *body) meansRoot(folder, path val, changes any) val {
	return b.routine("means_root", func(b *body, p []val) {
		folder, path, changes := p[0], p[1], p[2]
		first := b.span(path, slash)
		b.retIf(folder.has(isEitherRoot).not().or(first.not()), 0)

		best, args := b.variable(0), b.context().get(argsField)
		b.eachString(args.load(0).choose(args.add(8), args), func(arg val) {
			value := arg.add(b.span(arg, int('='))) // as in --output=/tmp/x
			for _, text := range []val{arg, value.add(value.load8(0).ne(0))} {
				score := b.likeness(text, path)
				best.set(score.above(best).choose(score, best))
			}
		})
		b.retIf(best, best.and(1).not())

		end := path.add(first)
		separator := end.load8(0)
		isLast := end.add(separator.ne(0)).load8(0).not()
		b.retIf(changes.choose(isLast, 0), 0)
		end.store8(0, 0)
		exists := func(name val) val {
			return b.sys("newfstatat", folder.host(), name, b.slot(statBytes), atNoFollow).not()
		}
		inRoot := b.variable(0)
		b.when(exists(path.sub(1)), func() { inRoot.set(exists(path).not()) })
		end.store8(0, separator)
		b.ret(inRoot)
	}, folder, path, changes)
}

// likeness returns 0 unless one of an argument and a path is the other or lies in it. Otherwise it is
// larger the more they share, and odd if the argument is relative, which thus wins a tie.
func (b *body) likeness(arg, path val) val {
	return b.routine("likeness", func(b *body, p []val) {
		const dot = int('.')
		arg, path := b.variable(p[0]), p[1]
		isRelative := arg.load8(0).ne(slash)
		b.retIf(arg.load8(0).not(), 0)
		b.when(arg.load16(0).eq(slash<<8|dot), func() { arg.set(arg.add(1)) })
		b.loop(func(proceed func(val)) {
			proceed(arg.load8(0).eq(slash))
			arg.set(arg.add(1))
		})
		b.when(arg.load8(0).not(), func() { arg.set(b.text(".")) })
		n := b.shared(arg, path)
		b.retIf(n.not(), 0)
		x, y := arg.add(n).load8(0), path.add(n).load8(0)
		rest := x.or(y) // of the longer one
		b.retIf(x.choose(y, 0), 0)
		b.retIf(rest.ne(0).and(rest.ne(slash)).and(path.add(n).load8(-1).ne(slash)), 0)
		b.ret(n.shl(1).or(rest.not()).shl(1).or(isRelative))
	}, arg, path)
}

// follows is true if a lookup's flags ask to follow a symbolic link.
func follows(flags val) val { return flags.and(1) }

func (b *body) pathOpen(p []val) {
	const create, directory, exclusive, truncate = 1, 2, 4, 8
	folder, lookup, how, wanted, flags, result := p[0], p[1], p[4], p[5], p[7], p[8]
	path := b.path(folder, p[2], p[3], how.and(create|truncate))
	dropped := folder.load(entryNotPassed)
	needs := bitMap{{create, rightCreateFile}, {truncate, rightPathSetSize}}.toLinux(how)
	b.retIf(wanted.and(dropped).and(rightRead|rightWrite).or(needs.and(folder.load(entryDropped))), errNotCapable)

	writes := how.and(directory).choose(0, wanted.and(writingRights))
	mode := writes.choose(wanted.and(readingRights).choose(openReadWrite, openWriteOnly), 0).
		or(bitMap{{create, openCreate}, {directory, b.cpu.OpenDirectory}, {exclusive, openExclusive}, {truncate, openTruncate}}.toLinux(how)).
		or(fdFlags.toLinux(flags)).
		or(follows(lookup).choose(0, b.cpu.OpenNoFollow)).
		or(openCloseExec | openNoTTY)
	result.store32(0, b.try(b.addDescriptor(b.sys("openat", folder.host(), path, mode, 0o666), 0, 0, dropped)))
}

func (b *body) pathCreateDirectory(p []val) {
	b.ret(b.sys("mkdirat", p[0].host(), b.path(p[0], p[1], p[2], 1), 0o777))
}

func remove(flags int) func(*body, []val) {
	return func(b *body, p []val) { b.ret(b.sys("unlinkat", p[0].host(), b.path(p[0], p[1], p[2], 1), flags)) }
}

func (b *body) pathFilestatGet(p []val) {
	stat := b.slot(statBytes)
	b.try(b.sys("newfstatat", p[0].host(), b.path(p[0], p[2], p[3], 0), stat, follows(p[1]).choose(0, atNoFollow)))
	b.putFilestat(p[4], stat)
}

func (b *body) pathFilestatSetTimes(p []val) {
	b.ret(b.sys("utimensat", p[0].host(), b.path(p[0], p[2], p[3], 1), b.timesFor(p[4], p[5], p[6]), follows(p[1]).choose(0, atNoFollow)))
}

func (b *body) pathLink(p []val) {
	b.ret(b.sys("linkat", p[0].host(), b.path(p[0], p[2], p[3], 0), p[4].host(), b.path(p[4], p[5], p[6], 1), follows(p[1]).choose(atFollow, 0)))
}

func (b *body) pathRename(p []val) {
	b.ret(b.sys("renameat", p[0].host(), b.path(p[0], p[1], p[2], 1), p[3].host(), b.path(p[3], p[4], p[5], 1)))
}

func (b *body) pathSymlink(p []val) {
	b.ret(b.sys("symlinkat", b.cString(p[0], p[1]), p[2].host(), b.path(p[2], p[3], p[4], 1)))
}

func (b *body) pathReadlink(p []val) {
	target := b.slot(maxPath)
	n := b.try(b.sys("readlinkat", p[0].host(), b.path(p[0], p[1], p[2], 0), target, maxPath)).min(p[4])
	b.copy(p[3], target, n)
	p[5].store32(0, n)
}
