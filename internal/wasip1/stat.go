package wasip1

import (
	"io/fs"
	"math"
	"os"
	"slices"
	"time"
)

const filestatSize = 64

type filestat struct {
	device, inode, links, size  uint64
	kind                        fileKind
	accessed, modified, changed time.Time
}

func kindOf(mode fs.FileMode) fileKind {
	switch mode.Type() {
	case 0:
		return kindRegular
	case fs.ModeDir:
		return kindDirectory
	case fs.ModeSymlink:
		return kindSymlink
	case fs.ModeSocket:
		return kindSocketStream
	case fs.ModeDevice:
		return kindBlockDevice
	case fs.ModeDevice | fs.ModeCharDevice:
		return kindCharacterDevice
	}
	return kindUnknown // WASI has no name for a pipe
}

// portableStat is what every system can tell of a file.
func portableStat(info fs.FileInfo) filestat {
	t := info.ModTime()
	return filestat{links: 1, size: uint64(info.Size()), kind: kindOf(info.Mode()), accessed: t, modified: t, changed: t}
}

func (st filestat) put(b []byte) {
	for i, field := range [...]uint64{
		st.device, st.inode, uint64(st.kind), st.links, st.size,
		timestamp(st.accessed), timestamp(st.modified), timestamp(st.changed),
	} {
		le.PutUint64(b[8*i:], field)
	}
}

// timestamp counts nanoseconds since 1970. Times out of range are clamped.
func timestamp(t time.Time) uint64 {
	switch seconds := t.Unix(); {
	case seconds < 0:
		return 0
	case seconds >= math.MaxUint64/1_000_000_000:
		return math.MaxUint64
	default:
		return uint64(seconds)*1e9 + uint64(t.Nanosecond())
	}
}

func (s *System) fdFilestatGet(c call) error {
	d, err := s.get(c, 0, canStat)
	if err != nil {
		return err
	}
	st := filestat{kind: d.kind}
	switch {
	case d.root != nil:
		st, err = statEntry(d.root, ".")
	case d.file != nil:
		st, err = statFile(d.file)
	}
	if err == nil {
		st.put(c.at(1))
	}
	return err
}

func (s *System) pathFilestatGet(c call) error {
	p, err := s.resolve(c, 0, 2, canStatPath, lookupMode(c.u32(1)))
	if err != nil {
		return err
	}
	defer p.close()
	st, err := statEntry(p.dir, p.name)
	if err == nil {
		st.put(c.at(4))
	}
	return err
}

// newTimes decodes two times and their flags, from argument i on. A zero Time
// is one to leave alone.
func (s *System) newTimes(c call, i int) (accessed, modified time.Time, err error) {
	const given, now = 1, 2
	flags := c.u32(i + 2)
	if flags >= 1<<4 {
		return accessed, modified, errInval
	}
	var times [2]time.Time
	for k := range times {
		switch ns := c.args[i+k]; flags >> (2 * k) & (given | now) {
		case given:
			times[k] = time.Unix(int64(ns/1e9), int64(ns%1e9))
		case now:
			times[k] = s.now()
		case given | now:
			err = errInval
		}
	}
	return times[0], times[1], err
}

func (s *System) fdFilestatSetTimes(c call) error {
	d, err := s.get(c, 0, canSetTimes)
	if err != nil {
		return err
	}
	accessed, modified, err := s.newTimes(c, 1)
	switch {
	case err != nil:
		return err
	case d.root != nil:
		return setEntryTimes(d.root, ".", accessed, modified)
	}
	return setFileTimes(d.file, accessed, modified)
}

func (s *System) pathFilestatSetTimes(c call) error {
	accessed, modified, err := s.newTimes(c, 4)
	if err != nil {
		return err
	}
	p, err := s.resolve(c, 0, 2, canSetPathTimes, lookupMode(c.u32(1)))
	if err != nil {
		return err
	}
	defer p.close()
	return setEntryTimes(p.dir, p.name, accessed, modified)
}

// fdReaddir lists a directory in order of name. A cookie indexes the listing
// made when the guest last started from zero, so removing entries between
// calls makes it miss no others.
func (s *System) fdReaddir(c call) error {
	d, err := s.get(c, 0, canReaddir)
	if err != nil {
		return err
	}
	cookie := c.args[3]
	if cookie == 0 || d.names == nil {
		if d.names, err = list(d.root); err != nil {
			return err
		}
	}
	buf, used := c.array(1, 1), 0
	for ; cookie < uint64(len(d.names)) && used < len(buf); cookie++ {
		name := d.names[cookie]
		st := filestat{kind: kindDirectory} // the parent is not the guest's to look at
		if name != ".." {
			if st, err = statEntry(d.root, name); os.IsNotExist(err) {
				continue
			}
		}
		var header [24]byte
		le.PutUint64(header[0:], cookie+1)
		le.PutUint64(header[8:], st.inode)
		le.PutUint32(header[16:], uint32(len(name)))
		header[20] = byte(st.kind)
		used += copy(buf[used:], header[:])
		used += copy(buf[used:], name)
	}
	c.put32(4, uint32(used))
	return nil
}

func list(root *os.Root) ([]string, error) {
	f, err := root.Open(".")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	return append([]string{".", ".."}, names...), nil
}
