//go:build wasip1

package main

import (
	"fmt"
	"math"
	"strings"
	"syscall"
)

func checkFolderDescriptor() {
	fails(tryOpen(here, follow, "sub", directory, writing), syscall.EISDIR)
	fails(tryOpen(here, follow, "sub", directory, reading|writing), syscall.EISDIR)
	fd := open("sub", directory, reading|listing)
	ok(fdSync(fd))
	array, count := vectors("x")
	for _, e := range []errno{
		fdRead(fd, array, count, result), fdPread(fd, array, count, 0, result),
		fdWrite(fd, array, count, result), fdPwrite(fd, array, count, 0, result),
		fdSeek(fd, 0, seekStart, result), fdSeek(fd, 0, seekCurrent, result), fdTell(fd, result), fdAllocate(fd, 0, 1),
	} {
		fails(e, syscall.EISDIR, syscall.EBADF, syscall.ENOTCAPABLE)
	}
}

// checkSyncFlags allows a change of them to be refused, but not to be ignored.
func checkSyncFlags() {
	const dataSync, readSync, sync = 2, 8, 16
	syncing := func(fd uint32) uint32 {
		ok(fdFdstatGet(fd, result))
		return uint32(at(result)[2]) & (dataSync | readSync | sync)
	}
	modes := []uint32{0, dataSync, sync}
	for _, from := range modes {
		for _, to := range modes {
			fd := openWith("journal", create, writing, from)
			write(fd, "x")
			equal(syncing(fd), from)
			if fdFdstatSetFlags(fd, to) == 0 {
				equal(syncing(fd), to)
			} else {
				equal(syncing(fd), from)
			}
		}
	}
}

// checkSeekdir returns to each entry by a cookie that has passed through C's long.
func checkSeekdir() {
	for i := range 50 {
		touch(fmt.Sprint("sub/", i))
	}
	fd := open("sub", directory, listing)
	var entries []dirent
	readdir(fd, 0, func(e dirent) { entries = append(entries, e) })
	equal(len(entries), 53)
	buf := alloc(64)
	for i := len(entries) - 1; i > 0; i-- {
		assert(entries[i-1].next <= math.MaxInt32)
		ok(fdReaddir(fd, buf, 64, entries[i-1].next, result))
		equal(string(at(buf)[24:][:get32(buf+16)]), entries[i].name)
	}
}

// usePermissions works in folders that each hold "note", and are named for their modes.
func usePermissions() {
	equal(stat("111/note").size, 4)
	equal(contents("111/note"), "note")
	fails(tryOpen(here, follow, "111/other", 0, reading), syscall.ENOENT)
	fails(tryOpen(here, follow, "111/other", create, writing), syscall.EACCES)
	fails(tryOpen(here, follow, "111", directory, reading|listing), syscall.EACCES)

	write(open("333/new", create, writing), "new")
	ok(pathCreateDirectory(here, "333/folder"))
	ok(pathLink(here, 0, "333/new", here, "333/folder/linked"))
	ok(pathRename(here, "333/new", here, "333/moved"))
	ok(pathFilestatSetTimes(here, 0, "333/moved", 0, 0, 5))
	ok(pathUnlinkFile(here, "333/moved"))
	equal(contents("333/folder/linked"), "new")

	fd := open("444", directory, reading|listing)
	equal(fstat(fd).kind, kindDirectory)
	found := false
	readdir(fd, 0, func(e dirent) { found = found || e.name == "note" && e.kind == kindRegular && e.inode != 0 })
	assert(found)
	fails(tryOpen(here, follow, "444/note", 0, reading), syscall.EACCES)

	equal(stat("000").kind, kindDirectory)
	fails(pathFilestatGet(here, 0, "000/note", result), syscall.EACCES)
}

// readOneLine polls before there is input, asks for it, and reads only the start.
func readOneLine() {
	input := fdSubscription(1, eventRead, 0)
	equal(poll(input, clockSubscription(2, monotonic, 5*millisecond, 0)), []event{{2, 0, eventClock}})
	write(1, "?")
	equal(poll(input), []event{{1, 0, eventRead}})
	equal(read(0, 4), "red\n")
}

// fillOutput writes to a pipe that nobody reads. It exits with the number of the step that fails.
func fillOutput() {
	if fdFdstatSetFlags(1, flagNonblock) != 0 {
		syscall.Exit(1)
	}
	array, count := vectors(strings.Repeat("x", 10_000))
	if fdWrite(1, array, count, result) != 0 || get32(result) == 0 {
		syscall.Exit(2)
	}
	for i := 0; i < 1000 && fdWrite(1, array, count, result) == 0; i++ {
	}
	if fdWrite(1, array, count, result) != syscall.EAGAIN {
		syscall.Exit(3)
	}
	if events := poll(fdSubscription(1, eventWrite, 1), clockSubscription(2, monotonic, millisecond, 0)); events[0].tag != eventClock {
		syscall.Exit(4)
	}
}
