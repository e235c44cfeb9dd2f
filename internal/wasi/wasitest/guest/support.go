//go:build wasip1

package main

import (
	"encoding/binary"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unsafe"
)

// errno has WASI's numbering, as package syscall does on this system.
type errno = syscall.Errno

const (
	follow = 1

	create    = 1
	directory = 2
	exclusive = 4
	truncate  = 8

	flagAppend   = 1
	flagNonblock = 4

	rightRead  = 1 << 1
	rightWrite = 1 << 6
	// The rights that a C library asks for, by access mode.
	common  = 1<<2 | 1<<3 | 1<<4 | 1<<5 | 1<<7 | 1<<21 | 1<<23 | 1<<27
	reading = common | rightRead
	writing = common | rightWrite | 1<<0 | 1<<8 | 1<<22
	listing = (1<<27 - 1<<9) &^ (1 << 22)

	kindDirectory = 3
	kindRegular   = 4
	kindSymlink   = 7

	seekStart, seekCurrent, seekEnd = 0, 1, 2

	eventClock, eventRead, eventWrite = 0, 1, 2
)

var le = binary.LittleEndian

// fail reports a failure with the lines of the check that led to it.
func fail(format string, args ...any) {
	for skip := 1; ; skip++ {
		_, file, line, _ := runtime.Caller(skip)
		if file = path.Base(file); file == "main.go" || file == "." {
			break
		} else if file != "support.go" {
			fmt.Printf("%s:%d: ", file, line)
		}
	}
	fmt.Printf(format+"\n", args...)
}

func equal[T any](got, want T) {
	if !reflect.DeepEqual(got, want) {
		fail("got %#v, want %#v", got, want)
	}
}

func assert(condition bool) { equal(condition, true) }

func ok(got errno) { fails(got, 0) }

// fails accepts any of several errors, where systems rightly differ.
func fails(got errno, want ...errno) {
	if !slices.Contains(want, got) {
		fail("got errno %d (%v), want one of %d", got, got, want)
	}
}

// arena is memory that never moves, unlike a goroutine's stack.
var arena struct {
	_     uint64
	bytes [1 << 20]byte
	used  uint32
}

func alloc(size int) uint32 {
	address := uint32(uintptr(unsafe.Pointer(&arena.bytes[arena.used])))
	arena.used += uint32(size+8) &^ 7
	return address
}

func at(address uint32) []byte {
	return arena.bytes[address-uint32(uintptr(unsafe.Pointer(&arena.bytes))):]
}

func get32(address uint32) uint32 { return le.Uint32(at(address)) }
func get64(address uint32) uint64 { return le.Uint64(at(address)) }

var (
	result = alloc(64)
	here   uint32 // the preopened directory "."
)

func findPreopen() {
	for _, wanted := range []string{".", "/"} {
		for here = 3; fdPrestatGet(here, result) == 0; here++ {
			size := get32(result + 4)
			if name := alloc(int(size)); fdPrestatDirName(here, name, size) == 0 && string(at(name)[:size]) == wanted {
				return
			}
		}
	}
	panic(`no preopened directory is named "." or "/"`)
}

// vectors makes an iovec array of copies of parts.
func vectors(parts ...string) (array, count uint32) {
	array = alloc(8 * len(parts))
	for i, part := range parts {
		buf := alloc(len(part))
		copy(at(buf), part)
		le.PutUint64(at(array)[8*i:], uint64(buf)|uint64(len(part))<<32)
	}
	return array, uint32(len(parts))
}

func vectorText(array uint32, i uint32) string {
	return string(at(get32(array + 8*i))[:get32(array+8*i+4)])
}

func tryOpen(dir, lookup uint32, name string, oflags uint32, rights uint64) errno {
	return pathOpen(dir, lookup, name, oflags, rights, reading|writing|listing, 0, result)
}

func open(name string, oflags uint32, rights uint64) uint32 { return openWith(name, oflags, rights, 0) }

func openWith(name string, oflags uint32, rights uint64, flags uint32) uint32 {
	ok(pathOpen(here, follow, name, oflags, rights, reading|writing|listing, flags, result))
	return get32(result)
}

func write(fd uint32, parts ...string) {
	array, count := vectors(parts...)
	ok(fdWrite(fd, array, count, result))
	equal(int(get32(result)), len(strings.Join(parts, "")))
}

func read(fd uint32, size int) string {
	array, count := vectors(strings.Repeat("?", size))
	ok(fdRead(fd, array, count, result))
	return vectorText(array, 0)[:get32(result)]
}

func contents(name string) string {
	fd := open(name, 0, reading)
	defer fdClose(fd)
	return read(fd, 100)
}

func touch(name string) { ok(fdClose(open(name, create, writing))) }

func tell(fd uint32) uint64 {
	ok(fdTell(fd, result))
	return get64(result)
}

type filestat struct{ device, inode, kind, links, size, accessed, modified uint64 }

func statResult(e errno) filestat {
	ok(e)
	return filestat{get64(result), get64(result + 8), uint64(at(result)[16]), get64(result + 24), get64(result + 32), get64(result + 40), get64(result + 48)}
}

func fstat(fd uint32) filestat   { return statResult(fdFilestatGet(fd, result)) }
func stat(name string) filestat  { return statResult(pathFilestatGet(here, follow, name, result)) }
func lstat(name string) filestat { return statResult(pathFilestatGet(here, 0, name, result)) }

func absent(name string) { fails(pathFilestatGet(here, 0, name, result), syscall.ENOENT) }

type event struct {
	userdata uint64
	errno    errno
	tag      byte
}

func fdSubscription(userdata uint64, tag byte, fd uint32) (b [48]byte) {
	le.PutUint64(b[:], userdata)
	b[8] = tag
	le.PutUint32(b[16:], fd)
	return b
}

func clockSubscription(userdata uint64, clock uint32, timeout uint64, flags byte) [48]byte {
	b := fdSubscription(userdata, eventClock, clock)
	le.PutUint64(b[24:], timeout)
	b[40] = flags
	return b
}

// poll returns the events in order of their user data.
func poll(subscriptions ...[48]byte) (events []event) {
	in, out := alloc(48*len(subscriptions)), alloc(32*len(subscriptions))
	for i, s := range subscriptions {
		copy(at(in)[48*i:], s[:])
	}
	ok(pollOneoff(in, out, uint32(len(subscriptions)), result))
	for i := range get32(result) {
		b := at(out + 32*i)
		events = append(events, event{le.Uint64(b), errno(le.Uint16(b[8:])), b[10]})
	}
	slices.SortFunc(events, func(a, b event) int { return int(a.userdata) - int(b.userdata) })
	return events
}
