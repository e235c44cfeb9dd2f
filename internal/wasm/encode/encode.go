// Package encode writes WebAssembly binaries, and takes valid ones apart to change them.
package encode

import (
	"encoding/binary"
	"slices"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// Bytes is a part of a binary. Its methods append.
type Bytes []byte

// Raw appends bytes as they are.
func (b *Bytes) Raw(bytes ...byte) *Bytes {
	*b = append(*b, bytes...)
	return b
}

// Uint appends an index, a count or a size.
func (b *Bytes) Uint(n int) *Bytes {
	*b = binary.AppendUvarint(*b, uint64(n))
	return b
}

// Int appends a signed number.
func (b *Bytes) Int(n int64) *Bytes {
	for ; n < -64 || n >= 64; n >>= 7 {
		b.Raw(byte(n) | 0x80)
	}
	return b.Raw(byte(n) & 0x7f)
}

// Sized appends bytes after their length.
func (b *Bytes) Sized(bytes []byte) *Bytes { return b.Uint(len(bytes)).Raw(bytes...) }

// Name appends a string.
func (b *Bytes) Name(name string) *Bytes { return b.Sized([]byte(name)) }

// Op appends an operation, and those of its immediates that are unsigned numbers.
func (b *Bytes) Op(op wasm.Op, immediates ...int) *Bytes {
	*b = op.Append(*b)
	for _, n := range immediates {
		b.Uint(n)
	}
	return b
}

// Const appends the instruction that yields a value. A reference is null.
func (b *Bytes) Const(t ssa.Type, bits ssa.Bits) *Bytes {
	bytes := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(make([]byte, 0, 16), bits[0]), bits[1])
	switch t {
	case ssa.I32:
		return b.Op(wasm.OpI32Const).Int(int64(int32(bits[0])))
	case ssa.I64:
		return b.Op(wasm.OpI64Const).Int(int64(bits[0]))
	case ssa.F32:
		return b.Op(wasm.OpF32Const).Raw(bytes[:4]...)
	case ssa.F64:
		return b.Op(wasm.OpF64Const).Raw(bytes[:8]...)
	case ssa.V128:
		return b.Op(wasm.OpV128Const).Raw(bytes...)
	}
	return b.Op(wasm.OpRefNull).Type(t)
}

var typeCodes = [ssa.NumTypes]byte{
	ssa.Void: 0x40, ssa.I32: 0x7f, ssa.I64: 0x7e, ssa.F32: 0x7d, ssa.F64: 0x7c, ssa.V128: 0x7b, ssa.FuncRef: 0x70, ssa.ExternRef: 0x6f,
	ssa.ExnRef: 0x69,
}

// TypeCode returns the byte for a type, or for Void that of a block with no result.
func TypeCode(t ssa.Type) byte { return typeCodes[t] }

// Type appends a type.
func (b *Bytes) Type(t ssa.Type) *Bytes { return b.Raw(typeCodes[t]) }

// ValType appends a type of WebAssembly's own.
func (b *Bytes) ValType(t wasm.ValType) *Bytes {
	switch {
	case !t.IsRef():
		return b.Raw(byte(t))
	case t.Heap().IsIndex():
		return b.Raw(byte(t)).Int(int64(t.Heap()))
	case t.Nullable():
		return b.Raw(byte(t.Heap()))
	}
	return b.Raw(byte(t), byte(t.Heap()))
}

// Sig appends a function's type.
func (b *Bytes) Sig(sig ssa.Sig) *Bytes {
	b.Raw(0x60)
	for _, types := range [][]ssa.Type{sig.Params, sig.Results} {
		b.Uint(len(types))
		for _, t := range types {
			b.Type(t)
		}
	}
	return b
}

// Null appends the instruction that yields the null reference to a heap.
func (b *Bytes) Null(heap wasm.HeapType) *Bytes {
	if b.Op(wasm.OpRefNull); heap.IsIndex() {
		return b.Int(int64(heap))
	}
	return b.Raw(byte(heap))
}

// Limits appends the limits of a memory or a table with 32-bit addresses.
func (b *Bytes) Limits(l ssa.Limits) *Bytes { return b.AddressLimits(l, ssa.I32) }

// AddressLimits appends the type of the addresses of a memory or a table, and its limits.
func (b *Bytes) AddressLimits(l ssa.Limits, address ssa.Type) *Bytes {
	const hasMax, is64 = 1, 4
	var flags byte
	if address == ssa.I64 {
		flags = is64
	}
	if l.HasMax {
		return b.Raw(flags | hasMax).Uint(int(l.Min)).Uint(int(l.Max))
	}
	return b.Raw(flags).Uint(int(l.Min))
}

// Section is a kind of section, by its number in the binary format.
type Section byte

// The sections.
const (
	Custom Section = iota
	Types
	Imports
	Funcs
	Tables
	Memories
	Globals
	Exports
	Start
	Elems
	Code
	Data
	DataCount
	Tags
)

var order = []Section{Types, Imports, Funcs, Tables, Memories, Tags, Globals, Exports, Start, Elems, DataCount, Code, Data}

// List is the content of a section: a number, which all but two use to count the entries that follow.
type List struct {
	Count   int
	Entries Bytes
	Present bool
}

// Module is a binary without its custom sections.
type Module [Tags + 1]List

// Add counts one more entry of a section, and returns where to append it.
func (m *Module) Add(s Section) *Bytes {
	m[s].Count++
	m[s].Present = true
	return &m[s].Entries
}

const header = wasm.Magic + "\x01\x00\x00\x00"

// Split takes a valid binary apart. Adding to the result leaves the binary as it is.
func Split(module []byte) *Module {
	var m Module
	for rest := module[len(header):]; len(rest) > 0; {
		size, n := binary.Uvarint(rest[1:])
		content := rest[1+n:][:size]
		if s := Section(rest[0]); s != Custom {
			count, n := binary.Uvarint(content)
			m[s] = List{int(count), slices.Clip(content[n:]), true}
		}
		rest = rest[1+n+int(size):]
	}
	return &m
}

// Join returns the binary.
func (m *Module) Join() Bytes {
	out := Bytes(header)
	for _, s := range order {
		if list := &m[s]; list.Present {
			count := new(Bytes).Uint(list.Count)
			out.Raw(byte(s)).Uint(len(*count) + len(list.Entries)).Raw(*count...).Raw(list.Entries...)
		}
	}
	return out
}

// Custom appends a custom section.
func (b *Bytes) Custom(name string, content []byte) *Bytes {
	return b.Raw(byte(Custom)).Sized(*new(Bytes).Name(name).Raw(content...))
}
