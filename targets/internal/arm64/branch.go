package arm64

// A conditional jump reaches 1 MiB, or 32 KiB if it tests a bit; a farther one
// is negated and skips over a plain jump. A literal is at most 1 MiB from the
// instruction that reads it, or else its address is computed from that of the code.

import (
	"encoding/binary"
	"fmt"

	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/targets/internal/emit"
)

// The instructions that refer to a label. The first three are also the Mode of a Branch or TrapIf.
const (
	onFlags     = iota // if the condition code holds
	onZero             // if a register is zero, with equal, or is not, with notEqual
	onBit              // likewise for one bit
	loadLiteral        // into a vector register
	takeAddress        // into the first scratch register
)

// reference is an emit.Kind, taken apart.
type reference struct {
	cond  cond
	op    uint8
	width width
	bit   uint8
	reg   mach.Reg
}

func (r reference) kind() emit.Kind {
	return emit.Kind(r.cond) | emit.Kind(r.op)<<4 | emit.Kind(r.width)<<8 | emit.Kind(r.bit)<<16 | emit.Kind(r.reg)<<24
}

func referenceOf(k emit.Kind) reference {
	return reference{uint8(k & 15), uint8(k) >> 4, uint8(k >> 8), uint8(k >> 16), mach.Reg(k >> 24)}
}

// reaches gives the bits in which each instruction holds a distance, and the size of its long form.
var reaches = [...]struct {
	bits int
	long uint8
}{
	onFlags: {21, 2 * instSize}, onZero: {21, 2 * instSize}, onBit: {16, 2 * instSize},
	loadLiteral: {21, 4 * instSize}, takeAddress: {21, 4 * instSize},
}

func (e *emitter) SizeOf(kind emit.Kind, distance int32) uint8 {
	if op := referenceOf(kind).op; kind != emit.Always && !fitsSigned(int64(distance), reaches[op].bits) {
		return reaches[op].long
	}
	return instSize
}

func (e *emitter) EncodeReference(kind emit.Kind, size uint8, distance int32, to emit.Label) {
	switch r := referenceOf(kind); {
	case kind == emit.Always:
		e.putTo(to.String, jump, 0, signedField(int64(distance/instSize), 26, 0))
	case size == instSize:
		e.shortReference(r, distance, to.String)
	case r.op <= onBit:
		e.shortReference(referenceOf(kind^1), 2*instSize, func() string { return ".+8" })
		e.EncodeReference(emit.Always, instSize, distance-instSize, to)
	default:
		e.putTo(func() string { return fmt.Sprint(". // on the way to ", to) }, adr, 0, 0, scratch)
		e.put(movz, single, uint32(uint16(distance))<<5, secondScratch)
		e.put(movk, single, 1<<21|uint32(distance>>16)<<5, secondScratch)
		if r.op == takeAddress {
			e.put(add.shifted, double, 0, scratch, scratch, secondScratch)
		} else {
			e.put(ldrF.indexed(), r.width, extendField(zeroExtend, double), r.reg, scratch, secondScratch)
		}
	}
}

func (e *emitter) shortReference(r reference, distance int32, target func() string) {
	fields := signedField(int64(distance/instSize), reaches[r.op].bits-2, 5)
	switch r.op {
	case onFlags:
		e.putTo(target, jumpIf, 0, fields|uint32(r.cond))
	case onZero:
		e.putTo(target, cbz, r.width, fields|uint32(r.cond)<<24, r.reg)
	case onBit:
		e.putTo(target, tbz, single+r.bit/32, fields|uint32(r.cond)<<24|uint32(r.bit%32)<<19, r.reg)
	case loadLiteral:
		e.putTo(target, ldrNear, r.width, fields, r.reg)
	case takeAddress:
		e.putTo(target, adr, 0, adrField(distance), scratch)
	}
}

func (e *emitter) AppendNops(b []byte, size int) []byte {
	for range size / instSize {
		b = binary.LittleEndian.AppendUint32(b, nop.encode(0, 0))
	}
	return b
}

func (e *emitter) Condition(in *mach.Inst, operands []mach.Operand) emit.Kind {
	r := reference{cond: in.Cond, op: in.Mode, width: in.Size, bit: uint8(in.Disp)}
	if len(operands) > 0 {
		r.reg = operands[0].Loc.Reg()
	}
	return r.kind()
}

func (e *emitter) CompareBelow(index mach.Reg, n int) emit.Kind {
	switch fields, ok := addendField(int64(n)); {
	case n == 1:
		return reference{cond: equal, op: onZero, width: single, reg: index}.kind()
	case ok:
		e.put(cmp.immediate, single, fields, index)
	default:
		e.loadInteger(scratch, uint64(n))
		e.put(cmp.shifted, single, 0, index, scratch)
	}
	return reference{cond: lower}.kind()
}

func (e *emitter) JumpIf(condition emit.Kind, to emit.Label) { e.Refer(condition, to) }

func (e *emitter) JumpThrough(table emit.Label, operands []mach.Operand) {
	e.Refer(reference{op: takeAddress}.kind(), table)
	e.put(ldrsX.indexed(), single, extendField(zeroExtend, single)|scaledIndex, secondScratch, scratch, operands[0].Loc.Reg())
	e.put(add.shifted, double, 0, scratch, scratch, secondScratch)
	e.put(br, 0, 0, scratch)
}
