package linux

// The kernel's offsets in a folder may need 63 bits, and a guest's telldir keeps 32. So a folder is
// read whole whenever the guest starts from its beginning, and a cookie is an index into that
// listing. Removing entries between calls thus makes the guest miss no others.

// The fields of a listing, which is a mapping of its own.
const (
	listingCapacity = 0
	listingEnd      = 8  // the offset after the last entry
	listingIndex    = 16 // where the last call started, as an index
	listingOffset   = 24 // and as an offset
	listingEntries  = 32 // as getdents64 wrote them
)

// The fields of struct linux_dirent64.
const direntInode, direntSize, direntType, direntName = 0, 16, 18, 19

func (b *body) dropListing(entry val) {
	listing := entry.load(entryListing)
	b.when(listing, func() { b.sys("munmap", listing, listing.load(listingCapacity)) })
	entry.store(entryListing, 0)
}

// readListing gives an entry a fresh listing, or returns an error.
func (b *body) readListing(entry val) val {
	const firstCapacity, leastRoom, mostAtOnce = 32 << 10, 4 << 10, 1 << 20
	return b.routine("read_listing", func(b *body, p []val) {
		entry := p[0]
		b.retIf(entry.has(isUnlistable), errAccess)
		b.retIf(b.try(b.kindOfHost(entry.host())).ne(kindFolder), errNotDir)
		b.try(b.sys("lseek", entry.host(), 0, seekStart))
		b.dropListing(entry)
		listing := b.variable(b.try(b.reserve(firstCapacity, protReadWrite)))
		listing.store(listingCapacity, firstCapacity, listingEntries, 0, listingEntries)
		check := func(result val) val {
			b.when(result.negative(), func() {
				b.sys("munmap", listing, listing.load(listingCapacity))
				b.ret(result)
			})
			return result
		}
		b.loop(func(proceed func(val)) {
			capacity, end := listing.load(listingCapacity), listing.load(listingEnd)
			b.when(capacity.sub(end).below(leastRoom), func() {
				listing.set(check(b.sys("mremap", listing, capacity, capacity.mul(2), mayMove)))
				listing.store(listingCapacity, capacity.mul(2))
			})
			room := listing.load(listingCapacity).sub(end).min(mostAtOnce)
			size := check(b.sys("getdents64", entry.host(), listing.add(end), room))
			proceed(size)
			listing.store(listingEnd, end.add(size))
		})
		entry.store(entryListing, listing)
	}, entry)
}

func (b *body) fdReaddir(p []val) {
	const headerBytes = 24
	entry, into, room, cookie, result := p[0], p[1], p[2], p[3], p[4]
	b.when(cookie.not().or(entry.load(entryListing).not()), func() { b.try(b.readListing(entry)) })
	if b.hasAmbiguousPaths() {
		b.noteListing(entry.load(entryTopFolder))
	}
	listing := entry.load(entryListing)
	b.when(cookie.below(listing.load(listingIndex)), func() { listing.store(listingIndex, 0, listingEntries) })

	index, offset := b.variable(listing.load(listingIndex)), b.variable(listing.load(listingOffset))
	remains := func() val { return offset.below(listing.load(listingEnd)) }
	advance := func() {
		index.set(index.add(1))
		offset.set(offset.add(listing.add(offset).load16(direntSize)))
	}
	b.while(func() val { return remains().and(index.below(cookie)) }, advance)
	listing.store(listingIndex, index, offset)

	used := b.variable(0)
	add := func(from val, size any) {
		n := room.sub(used).min(size)
		b.copy(into.add(used), from, n)
		used.set(used.add(n))
	}
	b.while(func() val { return remains().and(used.below(room)) }, func() {
		dirent := listing.add(offset)
		length, kind := b.length(dirent.add(direntName)), b.kindOf(dirent.load8(direntType))
		advance()
		add(b.record(index, dirent.load(direntInode), length.or(kind.shl(32))), headerBytes)
		add(dirent.add(direntName), length)
	})
	result.store32(0, used)
}
