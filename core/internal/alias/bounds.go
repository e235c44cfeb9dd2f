package alias

import (
	"github.com/sinter/sinter/internal/base/scratch"
	"github.com/sinter/sinter/internal/ssa"
)

// Bounds proves accesses to linear memory safe from those that dominate them,
// since memory never shrinks. It must see blocks in a preorder of the dominator tree.
//
// An access to base+c with offset k and size n that did not trap shows that
// the bytes from base+c to base+c+k+n are in bounds, and that no addition wraps
// among them. Ranges of one base that share a byte are joined.
type Bounds struct {
	dom    *ssa.Dominators
	latest []int32 // by base: index in ranges
	ranges []validRange
}

type validRange struct {
	low, high int64
	memory    uint32
	block     ssa.Block
	outer     int32 // what was known of the base before
}

// Reset forgets everything, and starts on a function with the given dominators.
func (s *Bounds) Reset(f *ssa.Func, dom *ssa.Dominators) {
	s.dom, s.latest = dom, scratch.Zeroed(s.latest, f.NumValues())
	s.ranges = append(s.ranges[:0], validRange{})
}

// known returns the range of l's base that holds in block b. It may be empty.
func (s *Bounds) known(b ssa.Block, l *Loc) validRange {
	if l.Kind != Memory || int(l.Base) >= len(s.latest) {
		return validRange{}
	}
	at := &s.latest[l.Base]
	for *at != 0 && !s.dom.Dominates(s.ranges[*at].block, b) {
		*at = s.ranges[*at].outer
	}
	if r := s.ranges[*at]; r.memory == l.Object {
		return r
	}
	return validRange{}
}

// start returns the offset from l's base of the address operand, or 0 if that is a constant.
func start(l *Loc, imm int64) int64 {
	if l.Base == 0 {
		return 0
	}
	return l.Offset - imm
}

// Proves reports whether an access to l in block b, whose own offset is imm, cannot trap.
func (s *Bounds) Proves(b ssa.Block, l *Loc, imm int64) bool {
	r := s.known(b, l)
	return l.Size != 0 && r.low <= start(l, imm) && l.End() <= r.high
}

// CannotWrap reports whether the constant in the address of such an access could move into its offset.
func (s *Bounds) CannotWrap(b ssa.Block, l *Loc, imm int64) bool {
	r := s.known(b, l)
	return r.low <= 0 && 0 < start(l, imm) && start(l, imm) < r.high
}

// Record notes that such an access has run without a trap.
func (s *Bounds) Record(b ssa.Block, l *Loc, imm int64) {
	if l.Kind != Memory || int(l.Base) >= len(s.latest) {
		return
	}
	r := validRange{start(l, imm), l.End(), l.Object, b, 0}
	switch old := s.known(b, l); {
	case old.low == old.high:
	case old.low < r.high && r.low < old.high:
		r.low, r.high = min(r.low, old.low), max(r.high, old.high)
	case old.low <= 0 && 0 < old.high:
		return // a range around the base itself is the more useful one
	}
	at := &s.latest[l.Base]
	r.outer = *at
	if *at != 0 && s.ranges[*at].block == b {
		r.outer = s.ranges[*at].outer
		s.ranges[*at] = r
		return
	}
	*at = int32(len(s.ranges))
	s.ranges = append(s.ranges, r)
}
