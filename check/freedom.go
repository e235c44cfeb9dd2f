package check

// Two outcomes may differ where the language leaves a choice: in the bits of a NaN
// that arithmetic yields, and in the IR also in addresses and in fresh slots. To learn
// where that reaches, the interpreter runs again and chooses otherwise. A bit that
// changes within a NaN is free, and so is an address that moves. So a NaN that was only
// copied, or whose sign was set, must be exact. If anything else changes, the program
// has more behaviours than can be listed, and a difference proves nothing.

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/vm"
)

// freedom is what the variations that have run so far have shown.
type freedom struct {
	pending []vm.Variation
	legal   []*trial.Outcome // the interpreter's first, then those that changed more than free bits
	free    map[int][]byte   // by fact, a mask
	depends string           // what else a difference could be due to
	unknown bool             // the interpreter does not finish
}

// noisyRuns is how many variations choose at random, to show what depends on several choices.
const noisyRuns = 8

func (j *job) newFreedom() *freedom {
	f := &freedom{free: map[int][]byte{}, pending: []vm.Variation{{Noise: vm.AllNoise}}}
	if j.binary == nil {
		shift := uint64(0x23_4567_89b0)
		for _, d := range j.module.Data {
			shift &^= uint64(max(d.Align, 1) - 1)
		}
		f.pending = append(f.pending, vm.Variation{Shift: shift})
	}
	for i := range uint64(noisyRuns) {
		f.pending = append(f.pending, vm.Variation{Noise: vm.AllNoise + 1 + i})
	}
	if first, err := j.runInterpreter(); err != nil || first.Unfinished != "" {
		f.pending, f.unknown = nil, true
	} else {
		f.legal = append(f.legal, first)
	}
	return f
}

// freeBits returns the masks of the facts, as far as they have been needed.
func (j *job) freeBits() map[int][]byte {
	if j.freedom == nil {
		return nil
	}
	return j.freedom.free
}

// weigh compares two runs that finished.
func (j *job) weigh(want, got *run) (Verdict, string) {
	var confused []ssa.TrapKind
	for _, r := range []*run{want, got} {
		if r.reference != nil {
			confused = append(confused, r.reference.confuses...)
		} else if r.options.Target == wasmTarget {
			confused = append(confused, wazeroConfuses...)
		}
	}
	if agree(want.Outcome, got.Outcome, confused, nil) {
		return Equal, ""
	}
	if j.freedom == nil {
		j.freedom = j.newFreedom()
	}
	f := j.freedom
	allows := func(o *trial.Outcome) bool {
		return slices.ContainsFunc(f.legal, func(legal *trial.Outcome) bool { return agree(legal, o, confused, f.free) })
	}
	for !allows(want.Outcome) || !allows(got.Outcome) {
		switch {
		case len(f.pending) > 0:
			j.vary(f)
		case f.depends != "":
			return Inconclusive, "it differs, but the program depends on " + f.depends
		case f.unknown && newMask(want.Outcome, got.Outcome, map[int][]byte{}, markNaN):
			return Inconclusive, "it differs in NaNs, and the interpreter is too slow to say whether it may"
		default:
			return Different, "it differs from " + want.Name
		}
	}
	return Equal, ""
}

// vary runs the next variation.
func (j *job) vary(f *freedom) {
	engine := j.interpreter(j.module)
	engine.Variation, f.pending = f.pending[0], f.pending[1:]
	mark, cause := markNaN, "the open bits of a NaN"
	if shift := engine.Variation.Shift; shift != 0 {
		mark, cause = markAddress(shift), "the values of addresses"
	} else if j.binary == nil {
		cause += ", or the first contents of a slot"
	}
	switch outcome, err := j.runOn(engine); {
	case err != nil || outcome.Unfinished != "":
		f.depends = cause
	case !newMask(f.legal[0], outcome, f.free, mark):
		f.depends, f.legal = cause, append(f.legal, outcome)
	}
}

// alike reports whether two facts are the same, apart from the values of their bytes.
func alike(a, b *trial.Fact, confused []ssa.TrapKind) bool {
	blur := func(note string) string {
		if slices.ContainsFunc(confused, func(k ssa.TrapKind) bool { return note == trial.TrapNote(k) }) {
			return trial.TrapNote(ssa.TrapTable)
		}
		return note
	}
	return a.Kind == b.Kind && a.Session == b.Session && a.Index == b.Index && len(a.Bytes) == len(b.Bytes) &&
		(a.Note == b.Note || blur(a.Note) == blur(b.Note))
}

// agree reports whether two outcomes differ only in free bits.
func agree(a, b *trial.Outcome, confused []ssa.TrapKind, free map[int][]byte) bool {
	for i := range min(len(a.Facts), len(b.Facts)) {
		if x, y := &a.Facts[i], &b.Facts[i]; !alike(x, y, confused) || !equalOutside(x.Bytes, y.Bytes, free[i]) {
			return false
		}
	}
	return len(a.Facts) == len(b.Facts)
}

// equalOutside compares the bits that a mask, which may be nil, does not have.
func equalOutside(a, b, mask []byte) bool {
	if len(mask) != len(a) || len(mask) != len(b) {
		return bytes.Equal(a, b)
	}
	for i := range a {
		if (a[i]^b[i])&^mask[i] != 0 {
			return false
		}
	}
	return true
}

// marker adds to a mask what is free about byte i, which differs, and reports whether anything is.
type marker func(a, b, mask []byte, i int) bool

// newMask adds the free bits in which two outcomes differ, and reports whether they are all.
func newMask(a, b *trial.Outcome, free map[int][]byte, mark marker) bool {
	all := len(a.Facts) == len(b.Facts)
	for n := range min(len(a.Facts), len(b.Facts)) {
		x, y := &a.Facts[n], &b.Facts[n]
		if !alike(x, y, nil) {
			return false
		}
		for i, end := differingRange(x.Bytes, y.Bytes); i < end; i++ {
			if free[n] == nil {
				free[n] = make([]byte, len(x.Bytes))
			}
			all = (x.Bytes[i] == y.Bytes[i] || mark(x.Bytes, y.Bytes, free[n], i)) && all
		}
	}
	return all
}

func markNaN(a, b, mask []byte, i int) bool {
	isNaN := func(x []byte, size int) bool {
		if size == 4 {
			return math.IsNaN(float64(math.Float32frombits(binary.LittleEndian.Uint32(x))))
		}
		return math.IsNaN(math.Float64frombits(binary.LittleEndian.Uint64(x)))
	}
	for _, size := range []int{4, 8} {
		for start := max(0, i-size+1); start <= min(i, len(a)-size); start++ {
			if isNaN(a[start:], size) && isNaN(b[start:], size) {
				mask[i] |= a[i] ^ b[i]
				return true
			}
		}
	}
	return false
}

func markAddress(shift uint64) marker {
	return func(a, b, mask []byte, i int) bool {
		for start := max(0, i-7); start <= min(i, len(a)-8); start++ {
			if binary.LittleEndian.Uint64(b[start:])-binary.LittleEndian.Uint64(a[start:]) == shift {
				binary.LittleEndian.PutUint64(mask[start:], math.MaxUint64)
				return true
			}
		}
		return false
	}
}
