package linux

// A descriptor has every right that suits its kind of file, less those that the guest has given
// up. Only the latter are stored: the kernel refuses the rest by itself. Of the rights that
// path_open asks for only reading and writing count, as in package wasip1.

type rights = int

const (
	rightDatasync rights = 1 << iota
	rightRead
	rightSeek
	rightSetFlags
	rightSync
	rightTell
	rightWrite
	rightAdvise
	rightAllocate
	rightCreateDirectory
	rightCreateFile
	rightLinkSource
	rightLinkTarget
	rightOpen
	rightReaddir
	rightReadlink
	rightRenameSource
	rightRenameTarget
	rightPathStat
	rightPathSetSize
	rightPathSetTimes
	rightStat
	rightSetSize
	rightSetTimes
	rightSymlink
	rightRemoveDirectory
	rightUnlink
	rightPoll
	rightShutdown
	rightAccept

	commonRights  = rightSetFlags | rightStat | rightSetTimes | rightPoll | rightSync | rightDatasync
	seekingRights = rightSeek | rightTell | rightAdvise
	writingRights = rightWrite | rightAllocate | rightSetSize
	contentRights = rightRead | writingRights | seekingRights
	socketRights  = rightShutdown | rightAccept
	folderRights  = changingRights&^rightSetTimes | rightOpen | rightReaddir | rightReadlink | rightPathStat

	// changingRights are those that a read-only folder refuses.
	changingRights = rightCreateDirectory | rightCreateFile | rightLinkSource | rightLinkTarget | rightRenameSource | rightRenameTarget |
		rightPathSetSize | rightPathSetTimes | rightSetTimes | rightSymlink | rightRemoveDirectory | rightUnlink
)

// require returns an entry if it has some rights, or else the error that POSIX would give.
func (b *body) require(entry val, needs any) val {
	return b.routine("require", func(b *body, p []val) {
		entry, needs := p[0], p[1]
		missing := entry.load(entryDropped).and(needs)
		b.retIf(both(entry.has(isFolder), needs.and(contentRights)), needs.and(rightWrite|rightAllocate).choose(errBadF, errIsDir))
		b.retIf(missing, missing.and(rightRead|rightWrite).choose(errBadF, errNotCapable))
		b.ret(both(entry.has(isReadOnly), needs.and(changingRights)).choose(errReadOnly, entry))
	}, entry, needs)
}

// rightsOf returns what a descriptor allows, and what it passes on to those opened through it.
// The file is of the given kind, and open with the given flags of Linux.
func (b *body) rightsOf(entry, kind, flags val) (own, passed val) {
	access := flags.and(openAccess)
	suited := b.variable(b.word(commonRights).
		or(access.eq(openWriteOnly).choose(0, rightRead)).
		or(access.choose(writingRights, 0)))
	inherited := b.variable(0)
	b.when(kind.eq(kindFolder), func() {
		suited.set(commonRights | folderRights)
		inherited.set(commonRights | folderRights | contentRights)
	})
	b.when(kind.eq(kindStream).or(kind.eq(kindDatagrams)), func() {
		suited.set(commonRights | socketRights | rightRead | rightWrite)
		inherited.set(suited)
	})
	// A C library takes a device that cannot seek for a terminal.
	b.when(kind.eq(kindRegular).or(kind.eq(kindBlocks)).or(kind.eq(kindCharacters)), func() {
		suited.set(suited.or(b.isTerminal(entry.host(), kind).choose(0, seekingRights)))
	})
	return suited.without(entry.load(entryDropped)), inherited.without(entry.load(entryNotPassed))
}

func (b *body) fdFdstatSetRights(p []val) {
	entry, own, passed := p[0], p[1], p[2]
	status := b.slot(fdstatBytes)
	b.try(b.putFdstat(entry, status))
	oldOwn, oldPassed := status.load(fdstatRights), status.load(fdstatPassed)
	b.retIf(own.without(oldOwn).or(passed.without(oldPassed)), errNotCapable)
	entry.store(entryDropped, entry.load(entryDropped).or(oldOwn.without(own)))
	entry.store(entryNotPassed, entry.load(entryNotPassed).or(oldPassed.without(passed)))
}
