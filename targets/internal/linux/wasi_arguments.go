package linux

// wasi-libc, and with it Rust, drops the leading slash of a path, so "/tmp/x" and "tmp/x" reach the
// runtime as the same bytes. Nothing else tells them apart: the byte before them may belong to
// another string, or to a buffer that they were copied into. So the working directory is such a
// guest's root, and a path is absolute only where an absolute argument names that path or a folder
// that holds it. If the path might also be meant for the working directory, the call fails.
//
// On its way to an argument a guest may look at the folders above it, as realpath does, or make
// them, as mkdir -p does. That much is allowed, unless the working directory has them. The guest may
// instead have meant folders of its own, so they are made there too once it puts something in them.
//
// An argument of one name, such as /tmp, may by chance be the name of a folder that the guest keeps
// for itself, and empties before it makes it. So a guest that has listed anything in such a top
// folder may remove nothing there.
//
// A guest that cleans the argument ../x from its root, as realpath does, comes to /x, and so to the
// working directory's x. Until it has shown that it keeps "..", it may not change a file that is there.
//
// Paths are compared when clean. The arguments, and the folders above them, are the nodes of a hash table.

// pathNote returns what the user should know of an executable that has such paths, or "".
func (l *linker) pathNote() string {
	if !l.hasAmbiguousPaths() {
		return ""
	}
	return "this program's library does not tell /x from x, so the working directory is the root: " +
		"a path leaves it only by .., or where an absolute argument names that path, or a folder that holds it"
}

// hasAmbiguousPaths reports whether a guest finds its folders by name, and is not known to do so exactly.
func (l *linker) hasAmbiguousPaths() bool {
	return l.Executable && !l.isConfined() && l.usesPaths() && l.importsWASI("fd_prestat_dir_name") && !l.isGo
}

// The fields of a node.
const (
	nodeNext, nodeText, nodeLength, nodeMarks = 0, 8, 16, 24

	nodeClimbing = 32 // an argument that is this path after some "..", or 0
	nodeBytes    = 40
)

// The marks of a node.
const (
	isAbsoluteArgument = 1 << iota
	isRelativeArgument
	isAboveArgument
	wasRead     // the guest has read this argument, or something in it
	wasSeen     // the guest has been told of this folder above an argument
	wasMade     // the guest has asked to make it
	wasListed   // the guest has listed this top folder, or one in it
	wasReported // the user has been told that nothing in it will be removed
)

func (node val) marked(marks int) val { return node.load(nodeMarks).and(marks) }
func (node val) mark(marks any)       { node.store(nodeMarks, node.load(nodeMarks).or(marks)) }

// bucket returns the head of the chain for the first bytes of a clean path.
func (b *body) bucket(text, length val) val {
	const buckets = 1 << 12
	return b.routine("bucket", func(b *body, p []val) {
		hash := b.variable(0)
		b.each(p[0], p[1], 1, func(at val) { hash.set(hash.mul(33).add(at.load8(0))) })
		b.ret(b.static("buckets", 8*buckets).add(hash.rem(buckets - 3).mul(8)))
	}, text, length)
}

// findNode returns the node for the first bytes of a clean path, or else one that has no marks.
func (b *body) findNode(text val, length any) val {
	return b.routine("find_node", func(b *body, p []val) {
		text, length := p[0], p[1]
		node := b.variable(b.bucket(text, length).load(0))
		b.while(func() val { return node }, func() {
			b.when(node.load(nodeLength).eq(length), func() { b.retIf(b.shared(node.load(nodeText), text).below(length).not(), node) })
			node.set(node.load(nodeNext))
		})
		b.ret(b.noNode())
	}, text, length)
}

func (b *body) noNode() val { return b.static("no_node", nodeBytes) }

// allocate takes bytes from the room that noteArguments has reserved.
func (b *body) allocate(size any) val {
	free := b.static("free", 8)
	address := free.load(0)
	free.store(0, address.add(size))
	return address
}

func (b *body) addNode(text, length val, marks any) {
	b.routine("add_node", func(b *body, p []val) {
		text, length := p[0], p[1]
		node := b.variable(b.findNode(text, length))
		b.when(node.eq(b.noNode()), func() {
			bucket := b.bucket(text, length)
			node.set(b.allocate(nodeBytes))
			node.store(nodeNext, bucket.load(0), text, length)
			bucket.store(0, node)
		})
		node.mark(p[2])
	}, text, length, marks)
}

// noteArguments fills the table. An argument may name a path as a whole, after "=", or after an option's letter.
func (b *body) noteArguments() {
	const readings, dash = 3, int('-')
	count, size := b.measureStrings(argsField)
	b.when(count.above(1), func() {
		room := b.reserve(size.mul(readings*(1+nodeBytes)), protReadWrite)
		b.when(room.negative(), func() { b.fail("cannot map the memory that the program needs") })
		b.static("free", 8).store(0, room)
		b.eachString(b.context().get(argsField).add(8), func(argument val) {
			b.noteArgument(argument)
			value := argument.add(b.span(argument, int('=')))
			b.when(value.load8(0), func() { b.noteArgument(value.add(1)) })
			b.when(argument.load8(0).eq(dash).and(b.length(argument).above(len("-o"))), func() {
				b.when(argument.load8(1).ne(dash), func() { b.noteArgument(argument.add(len("-o"))) })
			})
		})
	})
}

func (b *body) noteArgument(argument val) {
	b.routine("note_argument", func(b *body, p []val) {
		path, size := b.variable(p[0]), b.length(p[0])
		b.retIf(size.not().or(size.above(maxPath)), 0)
		isAbsolute := path.load8(0).eq(slash)
		// A library that has chdir drops this too.
		b.while(func() val { return isDots(path, b.span(path, slash), 1) }, func() { path.set(b.skipSlashes(path.add(1))) })
		text := b.allocate(size.add(1))
		length := b.clean(text, path)
		b.addNode(text, length, isAbsolute.choose(isAbsoluteArgument, isRelativeArgument))
		b.when(isAbsolute, func() {
			b.eachFolder(text, length, func(n val) { b.addNode(text, n, isAboveArgument) })
		})
		rest := b.variable(text)
		b.while(func() val { return isDots(rest, b.span(rest, slash), 2) }, func() { rest.set(b.skipSlashes(rest.add(len("..")))) })
		b.when(rest.ne(text), func() {
			b.addNode(rest, b.length(rest), 0)
			b.findNode(rest, b.length(rest)).store(nodeClimbing, text)
		})
	}, argument)
}

// eachFolder repeats code for the length of each folder's path on the way along a clean path.
func (b *body) eachFolder(text, length val, code func(n val)) {
	b.times(length, func(n val) { b.when(text.add(n).load8(0).eq(slash), func() { code(n) }) })
}

// clean writes a path with no slash at either end, no two together, and no "." or ".." but at its
// start, and returns the length. A "." there is kept as the sign of a relative path.
func (b *body) clean(into, path val) val {
	return b.routine("clean", func(b *body, p []val) {
		into, name := p[0], b.variable(b.skipSlashes(p[1]))
		n, dots := b.variable(0), b.variable(0) // the lengths of the result, and of its start
		b.while(func() val { return name.load8(0) }, func() {
			length := b.span(name, slash)
			isHere, isUp := isDots(name, length, 1), isDots(name, length, 2)
			b.either(isUp.and(n.above(dots)), func() {
				b.loop(func(proceed func(val)) {
					n.set(n.sub(1))
					proceed(both(n, into.add(n).load8(0).ne(slash)))
				})
			}, func() {
				b.when(both(isHere, n).not(), func() {
					into.add(n).store8(0, slash)
					n.set(n.add(n.ne(0)))
					b.copy(into.add(n), name, length)
					n.set(n.add(length))
					dots.set(isHere.or(isUp).choose(n, dots))
				})
			})
			name.set(b.skipSlashes(name.add(length)))
		})
		into.add(n).store8(0, 0)
		b.ret(n)
	}, into, path)
}

// cleanPath is a path of the guest that chooseRoot is looking at. It has a slash ahead of it.
type cleanPath struct {
	*body
	here         val // the working directory
	text, length val
}

// upTo runs code while the path ends after n bytes, and returns its result.
func (c cleanPath) upTo(n val, code func() val) val {
	end := c.text.add(n)
	kept := end.load8(0)
	end.store8(0, 0)
	result := code()
	end.store8(0, kept)
	return result
}

func (c cleanPath) existsHere(n val) val {
	return c.upTo(n, func() val { return c.kindAt(c.here, c.text).negative().not() })
}

func (c cleanPath) existsInRoot(n val) val {
	return c.upTo(n, func() val { return c.kindAt(c.here, c.text.sub(1)).negative().not() })
}

// hasRival is true if the first n bytes name something in the working directory, and it is not what they name in the root.
// If the path goes on, only a folder counts, which the slash after it sees to.
func (c cleanPath) hasRival(n val, statFlags any) val {
	return c.upTo(n.add(n.below(c.length)), func() val {
		return c.routine("has_rival", func(b *body, p []val) {
			here, text, flags := p[0], p[1], p[2]
			b.retIf(b.kindAt(here, text).negative(), 0)
			x, y := b.slot(statBytes), b.slot(statBytes)
			b.retIf(b.sys("newfstatat", here, text, x, flags), 1)
			b.retIf(b.sys("newfstatat", here, text.sub(1), y, flags), 1)
			b.ret(x.load(statDevice).ne(y.load(statDevice)).or(x.load(statInode).ne(y.load(statInode))))
		}, c.here, c.text, statFlags)
	})
}

// refuseIf fails the call if the path could mean two files, and names both.
func (c cleanPath) refuseIf(cond val) {
	c.when(cond, func() { c.ret(c.refusePath(c.text.sub(1), c.text.sub(1))) })
}

// refusePath names a file outside the working directory and one inside, whose path has a slash ahead of it. It returns the error.
func (b *body) refusePath(outside, inside val) val {
	return b.routine("refuse_path", func(b *body, p []val) {
		for _, part := range []val{
			b.text("ambiguous path: the program may mean "), p[0], b.text(" or "), b.workingFolder(), p[1],
			b.text("; name it another way, or build the program with --dir\n"),
		} {
			b.print(part)
		}
		b.ret(errPerm)
	}, outside, inside)
}

func (b *body) noteListing(topFolder val) { b.when(topFolder, func() { topFolder.mark(wasListed) }) }

// checkRemoval returns an error if the guest may be emptying a top folder that it takes for its own.
func (b *body) checkRemoval(topFolder val) val {
	return b.routine("check_removal", func(b *body, p []val) {
		node := p[0]
		b.retIf(node.not(), 0)
		b.retIf(node.marked(wasListed).not(), 0)
		b.retIf(node.marked(wasReported), errPerm)
		node.mark(wasReported)
		name, length := b.slot(1+maxPath+1).add(1), node.load(nodeLength)
		b.copy(name, node.load(nodeText), length)
		name.add(length).store8(0, 0)
		path := name.prefixed(slash)
		b.ret(b.refusePath(path, path))
	}, topFolder)
}

// chooseRoot returns a path, with a slash ahead of it if it leaves the working directory, or an error.
// If it is a top folder that lets the path out, it stores that argument's node.
func (b *body) chooseRoot(here, path, how, topFolder val) val {
	return b.routine("choose_root", func(b *body, p []val) {
		path, how, topFolder := p[1], p[2], p[3]
		b.retIf(path.load8(0).eq(slash), path)
		c := cleanPath{body: b, here: p[0], text: b.slot(1 + maxPath + 1).add(1)}
		c.length = b.clean(c.text, path)
		c.text.prefixed(slash)

		// Find the longest absolute argument that holds the path, and whether a relative one is no shorter.
		none := b.noNode()
		node, parent := b.variable(none), b.variable(none)
		argument, aboveArgument, isAlsoRelative := b.variable(none), b.variable(none), b.variable(0)
		visit := func(n val) {
			parent.set(node)
			node.set(b.findNode(c.text, n))
			b.when(node.marked(isAbsoluteArgument), func() {
				argument.set(node)
				aboveArgument.set(parent)
				isAlsoRelative.set(0)
			})
			isAlsoRelative.set(isAlsoRelative.or(node.marked(isRelativeArgument)))
		}
		b.eachFolder(c.text, c.length, visit)
		b.when(c.length, func() { visit(c.length) })

		b.when(argument.ne(none), func() {
			c.refuseIf(isAlsoRelative)
			c.checkNamed(argument, aboveArgument, how)
			topFolder.store(0, aboveArgument.eq(none).choose(argument, 0))
			b.ret(path.prefixed(slash))
		})
		first := b.span(c.text, slash)
		b.when(isDots(c.text, first, 2), func() { b.keepsDots().store(0, 1) })
		b.when(how.and(changes|makesFolder).eq(changes).and(isAlsoRelative.not()), c.checkNotClimbing)
		onlyPasses := how.and(opens | changes).not().or(how.and(makesFolder))
		b.when(both(node.marked(isAboveArgument), onlyPasses), func() {
			b.when(c.existsInRoot(first).and(c.existsHere(c.length).not()), func() {
				node.mark(how.and(makesFolder).choose(wasMade, wasSeen))
				b.ret(path.prefixed(slash))
			})
		})
		// The argument "/" holds every path, and is as often a separator as a folder.
		b.when(both(b.findNode(c.text, 0).marked(isAbsoluteArgument), isAlsoRelative.not()), func() {
			isDotted := isDots(c.text, first, 1).or(isDots(c.text, first, 2))
			c.refuseIf(isDotted.choose(c.length.eq(len(".")), c.existsInRoot(first)))
		})
		b.when(how.and(makes), func() { c.makeOwnFolders(parent, how) })
		b.ret(path)
	}, here, path, how, topFolder)
}

// checkNamed refuses a path that an absolute argument holds, if it could be meant for the working directory.
func (c cleanPath) checkNamed(argument, above, how val) {
	length, aboveLength := argument.load(nodeLength), above.load(nodeLength)
	isWhole := length.eq(c.length)
	c.refuseIf(c.hasRival(length, both(isWhole, how.and(onEntry)).choose(atNoFollow, 0)))
	c.when(how.and(changes), func() {
		c.when(aboveLength, func() { c.refuseIf(c.hasRival(aboveLength, 0)) })
		// A guest that has read the file, and has a folder of its own for it, may be making a copy.
		hasFolder := aboveLength.choose(above.marked(wasMade), isWhole)
		c.when(both(hasFolder, argument.marked(wasRead)), func() {
			c.refuseIf(c.existsInRoot(c.length).and(how.and(makesFolder).not()))
		})
	})
	argument.mark(how.and(opens|changes).eq(opens).choose(wasRead, 0))
}

// keepsDots returns the address of a word that is set once the guest has given a path that starts with "..".
func (b *body) keepsDots() val { return b.static("keeps_dots", 8) }

// checkNotClimbing refuses a path that exists, and may be what the guest has made of an argument that starts with "..".
func (c cleanPath) checkNotClimbing() {
	check := func(n val) {
		argument := c.findNode(c.text, n).load(nodeClimbing)
		c.when(argument, func() {
			c.when(c.existsHere(c.length), func() {
				c.ret(c.upTo(n, func() val { return c.refusePath(argument, c.text.sub(1)) }))
			})
		})
	}
	c.when(c.keepsDots().load(0).not(), func() {
		c.eachFolder(c.text, c.length, check)
		check(c.length)
	})
}

// makeOwnFolders makes those folders on a relative path that the guest has asked for. A new file
// beside an argument, with no such folder to go in, may be meant for either root. A new folder
// just fails, unless the guest has seen its parent: that is how some learn to make the parent first.
func (c cleanPath) makeOwnFolders(parent, how val) {
	c.eachFolder(c.text, c.length, func(n val) {
		c.when(c.findNode(c.text, n).marked(wasMade), func() {
			c.upTo(n, func() val { return c.sys("mkdirat", c.here, c.text, 0o777) })
		})
	})
	isBeside := how.and(makesFolder).choose(parent.marked(wasSeen), parent.marked(isAboveArgument))
	c.when(isBeside, func() { c.refuseIf(c.existsHere(parent.load(nodeLength)).not()) })
}
