package wasip1

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	openCreate = 1 << iota
	openDirectory
	openExclusive
	openTruncate
	allOpenFlags = 1<<iota - 1
)

func (s *System) pathOpen(c call) error {
	oflags, asked, flags := c.u32(4), rights(c.args[5]), c.u32(7)
	creates, writes := oflags&openCreate != 0, asked&canWrite != 0
	exclusive := creates && oflags&openExclusive != 0
	if oflags&^allOpenFlags != 0 || flags&^allFlags != 0 || creates && oflags&openDirectory != 0 {
		return errInval
	}
	need, mode := canOpen, lookupMode(c.u32(1))
	if creates {
		need |= canCreateFile
	}
	if oflags&openTruncate != 0 {
		need |= canTruncatePath
	}
	if exclusive {
		mode = entryOnly
	}
	p, err := s.resolve(c, 0, 2, need, mode)
	if err != nil {
		return err
	}
	defer p.close()

	switch {
	case p.info == nil && !creates:
		return errNoEnt
	case p.info != nil && exclusive:
		return errExist
	case oflags&openDirectory != 0 && !p.isDir():
		return errNotDir
	case p.isLink():
		return errLoop
	case (p.isDir() || p.slash) && (writes || oflags&(openCreate|openTruncate) != 0):
		return errIsDir
	case writes && p.base.mount.readOnly:
		return errROFS
	case !p.isDir() && asked&(canRead|canWrite)&^p.base.inheriting != 0:
		return errNotCapable
	}
	fd, err := s.freeNumber()
	if err != nil {
		return err
	}
	d := &descriptor{mount: p.base.mount}
	if p.isDir() {
		if d.root, err = p.dir.OpenRoot(p.name); err != nil {
			return err
		}
		d.kind, d.closer, d.path = kindDirectory, d.root, p.path()
		d.rights, d.inheriting = directoryRights, p.base.inheriting
	} else {
		access, granted := accessMode(asked)
		f, err := s.openFile(c.ctx, p, access|hostOpenFlags(oflags), flags&flagNonblock != 0)
		if err != nil {
			return err
		}
		d.closer, d.rights = f, granted
		d.attach(f)
	}
	d.rights &= p.base.inheriting
	s.fds[fd] = d
	c.put32(8, uint32(fd))
	return d.setFlags(flags)
}

func accessMode(asked rights) (int, rights) {
	const always = streamRights | canSetTimes
	switch asked & (canRead | canWrite) {
	case canRead | canWrite:
		return os.O_RDWR, always | canRead | writeRights
	case canWrite:
		return os.O_WRONLY, always | writeRights
	}
	return os.O_RDONLY, always | canRead
}

func hostOpenFlags(oflags uint32) (flags int) {
	if oflags&openCreate != 0 {
		flags |= os.O_CREATE
		if oflags&openExclusive != 0 {
			flags |= os.O_EXCL
		}
	}
	if oflags&openTruncate != 0 {
		flags |= os.O_TRUNC
	}
	return flags
}

// openFile opens p. Opening a named pipe waits for its other end.
func (s *System) openFile(ctx context.Context, p *place, flags int, nonblocking bool) (*os.File, error) {
	const permissions = 0o666
	if p.info == nil || p.info.Mode()&fs.ModeNamedPipe == 0 {
		return p.dir.OpenFile(p.name, flags, permissions)
	}
	if nonblocking {
		flags |= openNonblocking
	}
	dir, name := p.dir, p.name
	opening := start(s, func() (*os.File, error) { return dir.OpenFile(name, flags, permissions) })
	if err := opening.wait(ctx); err != nil {
		opening.discard(func(f *os.File) { f.Close() })
		return nil, err
	}
	return opening.value, opening.err
}

func (s *System) pathCreateDirectory(c call) error {
	p, err := s.resolve(c, 0, 1, canCreateDirectory, entryOnly)
	if err != nil {
		return err
	}
	defer p.close()
	return p.dir.Mkdir(p.name, 0o777)
}

func (s *System) pathRemoveDirectory(c call) error {
	p, err := s.resolve(c, 0, 1, canRemoveDirectory, entryOnly)
	if err != nil {
		return err
	}
	defer p.close()
	switch {
	case p.name == ".":
		return errInval
	case p.info != nil && !p.isDir():
		return errNotDir
	}
	return p.dir.Remove(p.name)
}

func (s *System) pathUnlinkFile(c call) error {
	p, err := s.resolve(c, 0, 1, canUnlink, entryOnly)
	if err != nil {
		return err
	}
	defer p.close()
	switch {
	case p.isDir():
		return errIsDir
	case p.info != nil && p.slash:
		return errNotDir
	}
	return p.dir.Remove(p.name)
}

func (s *System) pathRename(c call) error {
	from, err := s.resolve(c, 0, 1, canRenameFrom, entryOnly)
	if err != nil {
		return err
	}
	defer from.close()
	to, err := s.resolve(c, 3, 4, canRenameTo, entryOnly)
	if err != nil {
		return err
	}
	defer to.close()
	switch {
	case from.info == nil:
		return errNoEnt
	case from.name == "." || to.name == ".":
		return errBusy
	case (from.slash || to.slash) && !from.isDir():
		return errNotDir
	}
	return rename(from, to)
}

// vacant checks that a link can be made at p.
func (p *place) vacant() error {
	switch {
	case p.info != nil:
		return errExist
	case p.slash:
		return errNoEnt
	}
	return nil
}

func (s *System) pathLink(c call) error {
	from, err := s.resolve(c, 0, 2, canLinkFrom, lookupMode(c.u32(1)))
	if err != nil {
		return err
	}
	defer from.close()
	to, err := s.resolve(c, 4, 5, canLinkTo, entryOnly)
	if err != nil {
		return err
	}
	defer to.close()
	if from.info == nil {
		return errNoEnt
	}
	if err := to.vacant(); err != nil {
		return err
	}
	return link(from, to)
}

func (s *System) pathSymlink(c call) error {
	target, err := pathText(c, 0)
	if err != nil {
		return err
	}
	p, err := s.resolve(c, 2, 3, canSymlink, entryOnly)
	if err != nil {
		return err
	}
	defer p.close()
	if _, inside := p.base.within(target); isAbsolute(filepath.ToSlash(target)) && !inside {
		return errPerm
	}
	if err := p.vacant(); err != nil {
		return err
	}
	return p.dir.Symlink(target, p.name)
}

func (s *System) pathReadlink(c call) error {
	p, err := s.resolve(c, 0, 1, canReadlink, keepLink)
	if err != nil {
		return err
	}
	defer p.close()
	if p.info != nil && !p.isLink() {
		return errInval
	}
	target, err := p.dir.Readlink(p.name)
	if err != nil {
		return err
	}
	c.put32(5, uint32(copy(c.array(3, 1), filepath.ToSlash(target))))
	return nil
}
