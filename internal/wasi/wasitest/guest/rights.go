//go:build wasip1

package main

import (
	"fmt"
	"strings"
	"syscall"
)

func init() {
	checks["rights/files"] = checkFileRights
	checks["rights/folders"] = checkFolderRights
	checks["path/own-folder"] = checkOwnFolder
	checks["path/long-listing"] = checkLongListing
}

func rightsOf(fd uint32) (own, passed uint64) {
	ok(fdFdstatGet(fd, result))
	return get64(result + 8), get64(result + 16)
}

func checkFileRights() {
	const seek, tellOnly, setSize = 1 << 2, 1 << 5, 1 << 22

	// Go asks for the right to set the size of a file that it only reads.
	fd := open("hello", 0, reading|setSize)
	own, passed := rightsOf(fd)
	equal(own&(rightRead|rightWrite|seek|tellOnly), rightRead|seek|tellOnly)
	fails(fdFilestatSetSize(fd, 0), syscall.EBADF, syscall.EINVAL)
	fails(fdFdstatSetRights(fd, own|rightWrite, passed), syscall.ENOTCAPABLE)

	// A seek that moves nothing needs only the right to tell.
	ok(fdFdstatSetRights(fd, own&^seek, passed))
	ok(fdSeek(fd, 0, seekCurrent, result))
	fails(fdSeek(fd, 1, seekCurrent, result), syscall.ENOTCAPABLE)
	equal(read(fd, 100), "hello, world")

	fails(tryOpen(here, follow, "hello", 1<<4, reading), syscall.EINVAL)
	fails(tryOpen(here, follow, "new", create|directory, reading), syscall.EINVAL)
	fails(fdFdstatSetFlags(fd, 1<<5), syscall.EINVAL)
	fails(fdFilestatSetTimes(fd, 0, 0, 1<<4), syscall.EINVAL)
}

func checkFolderRights() {
	const seek, setSize = 1 << 2, 1 << 22
	own, passed := rightsOf(here)
	equal(own&(seek|setSize|rightWrite), 0)
	equal(passed&(reading|writing), reading|writing)

	// A folder can be opened again with the rights that it has, or with none.
	ok(pathOpen(here, 0, ".", 0, own, passed, 0, result))
	ok(pathOpen(here, 0, ".", directory, 0, 0, 0, result))
	fails(tryOpen(here, 0, ".", directory, rightRead|rightWrite), syscall.EISDIR)

	own, _ = rightsOf(open("sub", directory, listing|seek))
	equal(own&seek, 0)
}

// checkOwnFolder holds even where the guest is not confined.
func checkOwnFolder() {
	sub := open("sub", directory, listing)
	ok(pathCreateDirectory(sub, "deep"))
	ok(tryOpen(sub, follow, "./deep//../inner", 0, reading))
	refused(tryOpen(sub, follow, "/inner", 0, reading))
	refused(tryOpen(sub, follow, "deep/../../sub/inner", 0, reading))
	refused(pathSymlink("/", sub, "root"))
}

// checkLongListing lists more than an implementation is likely to read at once.
func checkLongListing() {
	const count = 600
	for i := range count {
		touch(fmt.Sprint("sub/", i, strings.Repeat("x", 60)))
	}
	seen := map[string]int{}
	readdir(open("sub", directory, listing), 0, func(e dirent) { seen[e.name]++ })
	equal(len(seen), count+len([]string{".", "..", "inner"}))
	for _, times := range seen {
		equal(times, 1)
	}
}
