package linux

// The calls that take a path. Each first locates it, which is all that differs between an executable
// that is confined (wasi_confine.go) and one that is not (wasi_preopen.go, wasi_arguments.go).

const slash, dot = int('/'), int('.')

// These say how a call uses a path. One with none but the first only looks.
const (
	followsLink = 1 << iota // in the last place; this is also WASI's flag
	onEntry                 // it acts on the last name, which the kernel never follows
	opens                   // it gives the guest a hold on the file
	changes
	makes // with changes: it may add the name to its folder
	makesFolder

	removesEntry = onEntry | changes
	makesEntry   = onEntry | changes | makes
)

// location is what a system call needs for a path.
type location struct {
	folder, name val
	follows      val // whether the kernel may follow a link in the last place
	topFolder    val // see entryTopFolder
}

func (at location) atFlags() val { return at.follows.choose(0, atNoFollow) }

// locate finds a path from cString in the folder of an entry, or returns from the function with an error.
func (b *body) locate(entry, path val, use any) location {
	how := b.word(use)
	if b.isConfined() {
		folder := b.slot(8)
		name := b.try(b.walk(entry, path, how, folder))
		return location{folder.load(0), name, b.word(0), b.word(0)}
	}
	b.when(entry.isOwnFolder(), func() { b.retIf(b.leadsOut(path), errPerm) })
	folder, name, topFolder := b.variable(entry.host()), b.variable(path), b.record(entry.load(entryTopFolder))
	switch {
	case b.hasAmbiguousPaths():
		b.when(entry.has(isEitherRoot), func() { name.set(b.try(b.chooseRoot(entry.host(), path, how, topFolder))) })
	case b.Executable && b.isGo:
		b.when(entry.has(isRoot), func() {
			inside := b.fromWorkingFolder(path, how)
			b.when(inside, func() {
				folder.set(atWorkingDir)
				name.set(inside)
			})
		})
	}
	return location{folder, name, how.and(followsLink), topFolder.load(0)}
}

// isOwnFolder is true if a descriptor is not preopened. WASI lets no path that starts there spell a way out.
func (entry val) isOwnFolder() val { return entry.load(entryName).not() }

// leadsOut is true if a path is absolute, or climbs above its start.
func (b *body) leadsOut(path val) val {
	return b.routine("leads_out", func(b *body, p []val) {
		name, depth := b.variable(p[0]), b.variable(0)
		b.retIf(name.load8(0).eq(slash), 1)
		b.while(func() val { return name.load8(0) }, func() {
			length := b.span(name, slash)
			depth.set(depth.add(isDots(name, length, 2).choose(-1, isDots(name, length, 1).not())))
			b.retIf(depth.negative(), 1)
			name.set(b.skipSlashes(name.add(length)))
		})
	}, path)
}

// cString copies a path of the guest into the frame, with room ahead for all that may be put before it.
func (b *body) cString(text, length val) val {
	headroom := len("./")
	if b.isConfined() {
		headroom += linkRoom + b.longestView()
	}
	return b.try(b.routine("c_string", func(b *body, p []val) {
		b.retIf(p[2].not(), errNoEnt)
		b.retIf(p[2].above(maxPath-1), errNameTooLong)
		b.copy(p[0], p[1], p[2])
		p[0].add(p[2]).store8(0, 0)
		b.ret(b.length(p[0]).eq(p[2]).choose(p[0], errInval))
	}, b.slot(headroom+maxPath).add(headroom), text, length))
}

// beneath returns where the rest of an absolute path starts after that of a folder, which is at
// a slash or at its end. It returns 0 if the path does not start in that folder.
func (b *body) beneath(folder, path val) val {
	return b.routine("beneath", func(b *body, p []val) {
		folder, path := p[0], p[1]
		n := b.shared(folder, path)
		b.retIf(folder.add(n).load8(0), 0)
		b.retIf(n.eq(len("/")), path)
		next := path.add(n).load8(0)
		b.ret(next.not().or(next.eq(slash)).choose(path.add(n), 0))
	}, folder, path)
}

// prefixed puts a byte ahead of a C string that has room for it.
func (text val) prefixed(c int) val {
	text.store8(-1, c)
	return text.sub(1)
}

// skipSlashes returns the first byte of a C string that is no slash.
func (b *body) skipSlashes(text val) val {
	at := b.variable(text)
	b.while(func() val { return at.load8(0).eq(slash) }, func() { at.set(at.add(1)) })
	return b.word(at)
}

// isDots is true if a name of the given length is "." (for 1) or ".." (for 2).
func isDots(name, length val, count int) val {
	return length.eq(count).and(name.load8(0).eq(dot)).and(name.load8(count - 1).eq(dot))
}

func (b *body) pathOpen(p []val) {
	const create, directory, exclusive, truncate, allOptions = 1, 2, 4, 8, 15
	parent, lookup, path, options, wanted, flags, result := p[0], p[1], p[2], p[4], p[5], p[7], p[8]
	hasAll := func(bits int) val { return options.and(bits).eq(bits) }
	b.retIf(options.above(allOptions).or(flags.above(allFdFlags)).or(hasAll(create|directory)), errInval)
	b.try(b.require(parent, bitMap{{create, rightCreateFile}, {truncate, rightPathSetSize}}.toLinux(options)))
	dropped, reads, writes := parent.load(entryNotPassed), wanted.and(rightRead), wanted.and(rightWrite)
	b.retIf(both(dropped.and(reads.or(writes)), options.and(directory).not()), errNotCapable)

	at := b.locate(parent, path, hasAll(create|exclusive).choose(onEntry, lookup.and(followsLink)).
		or(bitMap{{create, changes | makes}, {truncate, changes}}.toLinux(options)).
		or(writes.choose(opens|changes, opens)))
	b.when(both(writes, parent.has(isReadOnly)), func() {
		kind := b.try(b.kindAt(at.folder, at.name))
		b.ret(kind.eq(kindFolder).choose(errIsDir, errReadOnly))
	})
	mode := writes.choose(reads.choose(openReadWrite, openWriteOnly), 0).
		or(bitMap{{create, openCreate}, {directory, b.cpu.OpenDirectory}, {truncate, openTruncate}}.toLinux(options)).
		or(hasAll(create|exclusive).choose(openExclusive, 0)).
		or(changeableFlags.toLinux(flags)).
		or(fixedFlags.toLinux(flags)).
		or(at.follows.choose(0, b.cpu.OpenNoFollow)).
		or(openCloseExec | openNoTTY)
	host := b.variable(b.sys("openat", at.folder, at.name, mode, 0o666))
	marks := b.variable(flags.and(syncFlags).or(parent.has(isReadOnly)))
	onlySearches := options.eq(directory).and(wanted.and(rightRead | rightWrite | rightReaddir).not())
	b.when(host.eq(errAccess).and(onlySearches), func() {
		host.set(b.sys("openat", at.folder, at.name, mode.or(openPathOnly)))
		marks.set(marks.or(isUnlistable))
	})
	b.try(host)
	b.when(writes.not(), func() { marks.set(marks.or(b.kindOfHost(host).eq(kindFolder).choose(isFolder, 0))) })
	number := b.try(b.addDescriptor(host, marks, 0, dropped))
	b.entry(b.context(), number).store(entryTopFolder, at.topFolder)
	result.store32(0, number)
}

// kindAt returns the kind of an entry, which may be a link, or an error.
func (b *body) kindAt(folder any, name val) val {
	return b.routine("kind_at", func(b *body, p []val) {
		stat := b.slot(statBytes)
		b.try(b.sys("newfstatat", p[0], p[1], stat, atNoFollow))
		b.ret(b.kindOfStat(stat))
	}, folder, name)
}

func (b *body) pathCreateDirectory(p []val) {
	allowed := b.require(p[0], rightCreateDirectory)
	b.retIf(allowed.eq(errNotCapable), allowed)
	at := b.locate(p[0], p[1], makesEntry|makesFolder)
	b.when(allowed.negative(), func() { // a guest that makes each folder of a path must get past those that exist
		b.ret(b.kindAt(at.folder, at.name).negative().choose(allowed, errExist))
	})
	b.ret(b.sys("mkdirat", at.folder, at.name, 0o777))
}

func remove(flags int) func(*body, []val) {
	return func(b *body, p []val) {
		at := b.locate(p[0], p[1], removesEntry)
		if b.hasAmbiguousPaths() {
			b.try(b.checkRemoval(at.topFolder))
		}
		b.ret(b.sys("unlinkat", at.folder, at.name, flags))
	}
}

func (v *wasiVersion) pathFilestatGet(b *body, p []val) {
	at, stat := b.locate(p[0], p[2], p[1].and(followsLink)), b.slot(statBytes)
	b.try(b.sys("newfstatat", at.folder, at.name, stat, at.atFlags()))
	v.putFilestat(b, p[4], stat)
}

func (b *body) pathFilestatSetTimes(p []val) {
	times := b.timesFor(p[4], p[5], p[6])
	at := b.locate(p[0], p[2], p[1].and(followsLink).or(changes))
	b.ret(b.sys("utimensat", at.folder, at.name, times, at.atFlags()))
}

func (b *body) pathLink(p []val) {
	from := b.locate(p[0], p[2], p[1].and(followsLink).or(opens))
	to := b.locate(p[4], p[5], makesEntry)
	b.ret(b.sys("linkat", from.folder, from.name, to.folder, to.name, from.follows.choose(atFollow, 0)))
}

func (b *body) pathRename(p []val) {
	from := b.locate(p[0], p[1], removesEntry)
	to := b.locate(p[3], p[4], makesEntry)
	b.ret(b.sys("renameat", from.folder, from.name, to.folder, to.name))
}

func (b *body) pathSymlink(p []val) {
	target, entry := b.cString(p[0], p[1]), p[2]
	at := b.locate(entry, p[3], makesEntry)
	b.when(target.load8(0).eq(slash), func() {
		if b.isConfined() {
			b.try(b.within(entry, target))
		} else {
			b.retIf(entry.isOwnFolder(), errPerm)
		}
	})
	b.ret(b.sys("symlinkat", target, at.folder, at.name))
}

func (b *body) pathReadlink(p []val) {
	at, target := b.locate(p[0], p[1], 0), b.slot(maxPath)
	n := b.try(b.sys("readlinkat", at.folder, at.name, target, maxPath)).min(p[4])
	b.copy(p[3], target, n)
	p[5].store32(0, n)
}
