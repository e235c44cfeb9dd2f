//go:build wasip1

package main

import (
	"bytes"
	"syscall"
)

const (
	realtime, monotonic = 0, 1
	millisecond         = 1_000_000
	hour                = 3600_000 * millisecond
)

func now(clock uint32) uint64 {
	ok(clockTimeGet(clock, 1, result))
	return get64(result)
}

func checkClocks() {
	const year2020 = 1_577_836_800e9
	assert(now(realtime) > year2020)
	for clock := range uint32(4) {
		ok(clockResGet(clock, result))
		assert(get64(result) > 0)
		if clock != realtime {
			assert(now(clock) <= now(clock))
		}
	}
	fails(clockResGet(99, result), syscall.EINVAL)
	fails(clockTimeGet(99, 1, result), syscall.EINVAL)
	ok(schedYield())
}

func checkRandom() {
	const size = 100_000
	buf := alloc(size + 1)
	ok(randomGet(buf, size))
	assert(!bytes.Equal(at(buf)[:32], at(buf)[size-32:size]))
	assert(!bytes.Contains(at(buf)[:size], make([]byte, 16)))
	equal(at(buf)[size], 0)
	ok(randomGet(buf, 0))
}

func checkPreopens() {
	ok(fdFdstatGet(here, result))
	equal(at(result)[0], kindDirectory)
	equal(get64(result+16)&(rightRead|rightWrite), rightRead|rightWrite)
	fails(fdPrestatDirName(here, result, 0), syscall.ENAMETOOLONG, syscall.EINVAL)
	fails(fdPrestatGet(0, result), syscall.EBADF)
	fails(fdPrestatGet(open("sub", directory, listing), result), syscall.EBADF)
	ok(fdClose(here))
	fails(fdPrestatGet(here, result), syscall.EBADF)
}

func checkSockets() {
	fd := open("hello", 0, reading|writing)
	array, count := vectors("x")
	fails(sockAccept(fd, 0, result), syscall.ENOTSOCK)
	fails(sockRecv(fd, array, count, 0, result, result+8), syscall.ENOTSOCK)
	fails(sockSend(fd, array, count, 0, result), syscall.ENOTSOCK)
	fails(sockShutdown(fd, 1), syscall.ENOTSOCK)
	fails(procRaise(0), 0, syscall.ENOTSUP, syscall.ENOSYS) // signal 0 is none
}

func checkBadPointers() {
	fd := open("hello", 0, reading|writing)
	array, count := vectors("x")
	subscription := alloc(48)
	// One pointer lies far past the end of memory; the other wraps around.
	for _, bad := range []uint32{0xf000_0000, 0xffff_ffff} {
		badVector := alloc(8)
		le.PutUint64(at(badVector), uint64(bad)|2<<32)
		for i, e := range []errno{
			argsGet(bad, alloc(4096)), argsGet(alloc(64), bad), argsSizesGet(bad, result), argsSizesGet(result, bad),
			environSizesGet(bad, result), environSizesGet(result, bad),
			clockResGet(0, bad), clockTimeGet(0, 0, bad), randomGet(bad, 2), randomGet(result, bad),
			fdFdstatGet(fd, bad), fdFilestatGet(fd, bad), fdSeek(fd, 0, seekStart, bad), fdTell(fd, bad),
			fdPrestatGet(here, bad), fdPrestatDirName(here, bad, 1),
			fdRead(fd, bad, 1, result), fdRead(fd, badVector, 1, result), fdRead(fd, array, count, bad),
			fdWrite(fd, bad, 1, result), fdWrite(fd, badVector, 1, result), fdWrite(fd, array, count, bad),
			fdPread(fd, bad, 1, 0, result), fdPread(fd, badVector, 1, 0, result), fdPread(fd, array, count, 0, bad),
			fdPwrite(fd, bad, 1, 0, result), fdPwrite(fd, badVector, 1, 0, result), fdPwrite(fd, array, count, 0, bad),
			fdReaddir(here, bad, 64, 0, result), fdReaddir(here, alloc(64), 64, 0, bad),
			pathCreateDirectoryAt(here, bad, 2), pathFilestatGet(here, 0, "hello", bad),
			pathOpen(here, 0, "new", create, writing, 0, 0, bad),
			pathReadlink(here, "up", bad, 8, result), pathReadlink(here, "up", alloc(8), 8, bad),
			pollOneoff(bad, alloc(32), 1, result), pollOneoff(subscription, bad, 1, result), pollOneoff(subscription, alloc(32), 1, bad),
		} {
			if e != syscall.EFAULT {
				fail("call %d with pointer %#x gave errno %d", i, bad, e)
			}
		}
		fails(fdWrite(fd, array, bad, result), syscall.EFAULT, syscall.EINVAL)
		fails(pollOneoff(subscription, alloc(32), bad, result), syscall.EFAULT, syscall.EINVAL)
		fails(pathCreateDirectoryAt(here, result, bad), syscall.EFAULT, syscall.ENAMETOOLONG)
	}
	equal(contents("hello"), "hello, world")
	absent("new")
	ok(environGet(alloc(64), alloc(4096)))
}

func checkBadDescriptors() {
	closed := open("hello", 0, reading)
	ok(fdClose(closed))
	array, count := vectors("x")
	for _, fd := range []uint32{closed, 100_000, 0xffff_ffff, 0xffff_ff9c /* AT_FDCWD */} {
		for i, e := range []errno{
			fdAdvise(fd, 0, 0, 0), fdAllocate(fd, 0, 1), fdClose(fd), fdDatasync(fd), fdSync(fd),
			fdFdstatGet(fd, result), fdFdstatSetFlags(fd, 0), fdFdstatSetRights(fd, 0, 0),
			fdFilestatGet(fd, result), fdFilestatSetSize(fd, 0), fdFilestatSetTimes(fd, 0, 0, 1),
			fdRead(fd, array, count, result), fdPread(fd, array, count, 0, result),
			fdWrite(fd, array, count, result), fdPwrite(fd, array, count, 0, result),
			fdPrestatGet(fd, result), fdPrestatDirName(fd, result, 8), fdReaddir(fd, alloc(64), 64, 0, result),
			fdRenumber(fd, 0), fdRenumber(0, fd), fdSeek(fd, 0, seekStart, result), fdTell(fd, result),
			pathCreateDirectory(fd, "a"), pathFilestatGet(fd, 0, "a", result), pathFilestatSetTimes(fd, 0, "a", 0, 0, 1),
			pathLink(fd, 0, "a", here, "b"), pathLink(here, 0, "hello", fd, "b"), tryOpen(fd, 0, "a", 0, reading),
			pathReadlink(fd, "a", alloc(8), 8, result), pathRemoveDirectory(fd, "a"),
			pathRename(fd, "a", here, "b"), pathRename(here, "hello", fd, "b"), pathSymlink("a", fd, "b"), pathUnlinkFile(fd, "a"),
			sockAccept(fd, 0, result), sockRecv(fd, array, count, 0, result, result+8), sockSend(fd, array, count, 0, result), sockShutdown(fd, 1),
		} {
			if e != syscall.EBADF {
				fail("call %d with descriptor %d gave errno %d", i, fd, e)
			}
		}
	}
}

func checkPollClocks() {
	const absolute = 1
	before := now(monotonic)
	equal(poll(clockSubscription(1, monotonic, hour, 0), clockSubscription(2, monotonic, 5*millisecond, 0)), []event{{2, 0, eventClock}})
	assert(now(monotonic) >= before+5*millisecond)
	for _, clock := range []uint32{realtime, monotonic} {
		deadline := now(clock) + 5*millisecond
		equal(poll(clockSubscription(3, clock, deadline, absolute)), []event{{3, 0, eventClock}})
		assert(now(clock) >= deadline)
		equal(poll(clockSubscription(4, clock, 1, absolute), clockSubscription(5, clock, 1<<64-1, 0)), []event{{4, 0, eventClock}})
	}
	fails(pollOneoff(alloc(48), alloc(32), 0, result), syscall.EINVAL)
}

func checkPollFiles() {
	fd := open("hello", 0, reading|writing)
	late := clockSubscription(9, monotonic, hour, 0)
	equal(poll(fdSubscription(1, eventRead, fd), fdSubscription(2, eventWrite, fd), late), []event{{1, 0, eventRead}, {2, 0, eventWrite}})
	equal(poll(fdSubscription(1, eventWrite, 1), late), []event{{1, 0, eventWrite}})
	equal(poll(fdSubscription(1, eventRead, 100_000), late), []event{{1, syscall.EBADF, eventRead}})
	equal(read(fd, 5), "hello")
}
