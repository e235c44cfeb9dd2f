package wasip1

import (
	"io"
	"net"
	"os"
	"slices"
)

// A descriptor is a directory (root is set), a listener, or something that is
// read and written: a file, a socket or a standard stream.
type descriptor struct {
	kind               fileKind
	flags              uint16
	rights, inheriting rights
	closer             io.Closer // nil if the guest only borrows it
	mount              *mount    // the folder it was opened in, if any

	root      *os.Root
	path      string // of the directory within its mount
	preopened bool
	names     []string // the listing that fd_readdir is part way through

	view string // its name, if it is a view for Go's library

	file     *os.File
	appends  bool // the host's file is in append mode
	seekable bool
	input    input
	output   output

	listener  net.Listener
	accepting *background[net.Conn]
	conn      net.Conn
}

type fileKind uint8

const (
	kindUnknown fileKind = iota
	kindBlockDevice
	kindCharacterDevice
	kindDirectory
	kindRegular
	_ // datagram socket
	kindSocketStream
	kindSymlink
)

const (
	flagAppend = 1 << iota
	flagDataSync
	flagNonblock
	flagReadSync
	flagSync
	allFlags = 1<<iota - 1
)

// rights are the operations that a descriptor allows. A new descriptor gets
// all that suit its kind and that its directory passes on. Of the rights that
// path_open asks for, only reading and writing count, because guests are
// written for hosts that ignore the rest.
type rights uint64

const (
	canDatasync rights = 1 << iota
	canRead
	canSeek
	canSetFlags
	canSync
	canTell
	canWrite
	canAdvise
	canAllocate
	canCreateDirectory
	canCreateFile
	canLinkFrom
	canLinkTo
	canOpen
	canReaddir
	canReadlink
	canRenameFrom
	canRenameTo
	canStatPath
	canTruncatePath
	canSetPathTimes
	canStat
	canTruncate
	canSetTimes
	canSymlink
	canRemoveDirectory
	canUnlink
	canPoll
	canShutdown
	canAccept

	streamRights   = canSetFlags | canStat | canPoll | canSync | canDatasync
	seekRights     = canSeek | canTell | canAdvise
	writeRights    = canWrite | canAllocate | canTruncate
	fileRights     = streamRights | seekRights | writeRights | canRead | canSetTimes
	socketRights   = streamRights | canRead | canWrite | canShutdown
	listenerRights = streamRights | canRead | canAccept

	// changeRights are those that a read-only folder refuses.
	changeRights = canCreateDirectory | canCreateFile | canLinkFrom | canLinkTo | canRenameFrom | canRenameTo |
		canTruncatePath | canSetPathTimes | canSetTimes | canSymlink | canRemoveDirectory | canUnlink
	directoryRights = streamRights | changeRights | canOpen | canReaddir | canReadlink | canStatPath
)

func (d *descriptor) close() error {
	if d.accepting != nil {
		d.accepting.discard(func(conn net.Conn) { conn.Close() })
	}
	if d.closer == nil {
		return nil
	}
	return d.closer.Close()
}

// get returns the descriptor that argument i names, if it has the rights.
func (s *System) get(c call, i int, need rights) (*descriptor, error) {
	return s.lookUp(c.u32(i), need)
}

func (s *System) lookUp(fd uint32, need rights) (*descriptor, error) {
	if uint64(fd) >= uint64(len(s.fds)) || s.fds[fd] == nil {
		return nil, errBadF
	}
	return s.fds[fd], s.fds[fd].allow(need)
}

// allow explains missing rights with the error that POSIX would give.
func (d *descriptor) allow(need rights) error {
	switch missing := need &^ d.rights; {
	case missing == 0 && need&changeRights != 0 && d.mount != nil && d.mount.readOnly:
		return errROFS
	case missing == 0:
		return nil
	case d.root != nil && missing&^directoryRights != 0 && missing&fileRights != 0:
		return errIsDir
	case d.root == nil && missing&directoryRights&^fileRights != 0:
		return errNotDir
	case d.kind != kindSocketStream && missing&(canShutdown|canAccept) != 0:
		return errNotSock
	case !d.seekable && missing&seekRights != 0:
		return errSPipe
	case missing&(canRead|canWrite) != 0:
		return errBadF
	case d.rights&canWrite == 0 && missing&writeRights != 0:
		return errInval
	}
	return errNotCapable
}

// freeNumber returns the lowest number that is not in use.
func (s *System) freeNumber() (int, error) {
	if fd := slices.Index(s.fds, nil); fd >= 0 {
		return fd, nil
	}
	if len(s.fds) >= maxDescriptors {
		return 0, errMFile
	}
	s.fds = append(s.fds, nil)
	return len(s.fds) - 1, nil
}

func (s *System) fdClose(c call) error {
	d, err := s.get(c, 0, 0)
	if err != nil {
		return err
	}
	s.fds[c.u32(0)] = nil
	return d.close()
}

func (s *System) fdRenumber(c call) error {
	from, err := s.get(c, 0, 0)
	if err != nil {
		return err
	}
	to, err := s.get(c, 1, 0)
	if err != nil || from == to {
		return err
	}
	s.fds[c.u32(0)], s.fds[c.u32(1)] = nil, from
	to.close() // as with dup2, a failure here is not the caller's
	return nil
}

const fdstatSize = 24

func (s *System) fdFdstatGet(c call) error {
	d, err := s.get(c, 0, 0)
	if err != nil {
		return err
	}
	b := c.at(1)
	le.PutUint64(b, uint64(d.kind)|uint64(d.flags)<<16)
	le.PutUint64(b[8:], uint64(d.rights))
	le.PutUint64(b[16:], uint64(d.inheriting))
	return nil
}

func (s *System) fdFdstatSetFlags(c call) error {
	d, err := s.get(c, 0, canSetFlags)
	if err != nil {
		return err
	}
	return d.setFlags(c.u32(1))
}

func (d *descriptor) setFlags(flags uint32) error {
	if flags&^allFlags != 0 {
		return errInval
	}
	d.flags = uint16(flags)
	// The mode of a borrowed file is its owner's to set.
	if want := flags&flagAppend != 0; want != d.appends && d.file != nil && d.closer != nil && setAppend(d.file, want) == nil {
		d.appends = want
	}
	return nil
}

func (s *System) fdFdstatSetRights(c call) error {
	d, err := s.get(c, 0, 0)
	if err != nil {
		return err
	}
	base, inheriting := rights(c.args[1]), rights(c.args[2])
	if base&^d.rights != 0 || inheriting&^d.inheriting != 0 {
		return errNotCapable
	}
	d.rights, d.inheriting = base, inheriting
	return nil
}
