package wasip1

// wasi_unstable is the snapshot before preview 1. It lacks sock_accept,
// numbers whence differently, and lays out two records in its own way.

import (
	"io"
	"math"
	"slices"
)

const (
	unstableFilestatSize     = 56
	unstableSubscriptionSize = 56
)

func unstableFuncs() []*Func {
	own := []*Func{
		define("fd_filestat_get", (*System).unstableFdFilestatGet, i32, out(unstableFilestatSize)),
		define("fd_seek", (*System).unstableFdSeek, i32, i64, i32, out(8)),
		define("path_filestat_get", (*System).unstablePathFilestatGet, i32, i32, buffer, out(unstableFilestatSize)),
		define("poll_oneoff", (*System).unstablePollOneoff, i32, i32, i32, out(4)),
	}
	shared := slices.DeleteFunc(slices.Clone(Funcs), func(f *Func) bool {
		return f.Name == "sock_accept" || slices.ContainsFunc(own, func(other *Func) bool { return other.Name == f.Name })
	})
	return append(shared, own...)
}

func (s *System) unstableFdSeek(c call) error {
	whences := [...]int{io.SeekCurrent, io.SeekEnd, io.SeekStart}
	if c.u32(2) >= uint32(len(whences)) {
		return errInval
	}
	return s.seek(c, int64(c.args[1]), whences[c.u32(2)], 3)
}

func (s *System) unstableFdFilestatGet(c call) error {
	st, err := s.statDescriptor(c)
	if err == nil {
		st.putUnstable(c.at(1, unstableFilestatSize))
	}
	return err
}

func (s *System) unstablePathFilestatGet(c call) error {
	st, err := s.statPath(c)
	if err == nil {
		st.putUnstable(c.at(4, unstableFilestatSize))
	}
	return err
}

// putUnstable gives the count of links 32 bits, beside the kind.
func (st filestat) putUnstable(b []byte) {
	putWords(b, st.device, st.inode, uint64(st.kind)|min(st.links, math.MaxUint32)<<32, st.size,
		timestamp(st.accessed), timestamp(st.modified), timestamp(st.changed))
}

// unstablePollOneoff passes over the identifier that comes first in a subscription to a clock.
func (s *System) unstablePollOneoff(c call) error {
	return s.poll(c, subscriptionLayout{size: unstableSubscriptionSize, clock: 24})
}
