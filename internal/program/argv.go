package program

import (
	"encoding/binary"
	"errors"

	"github.com/sinter/sinter/internal/ssa"
)

// The wasm target leaves this part of a program's raw memory to the host.
const (
	ArgvStart = 4096
	ArgvEnd   = ssa.PageSize
)

// ErrArgvTooLong is the error for arguments that would reach past ArgvEnd.
var ErrArgvTooLong = errors.New("the arguments do not fit in the part of the module's memory that is kept for them")

// ArgvMemory returns the memory that takes the strings of argv, at ArgvStart, in WebAssembly that
// the wasm target made of IR. Its exports say so: a 64-bit __heap_base beside a 32-bit memory.
// Any other WebAssembly has no room for them, so it returns nil, and argv is null.
// In the IR itself they go anywhere in raw memory.
func ArgvMemory(m *ssa.Module) *ssa.Export {
	heapBase := exported(m, ssa.OfGlobal, "__heap_base")
	if heapBase == nil || m.Globals[heapBase.Index].Type != ssa.I64 {
		return nil
	}
	for _, name := range []string{"__raw_memory", "memory"} {
		if x := exported(m, ssa.OfMemory, name); x != nil && m.Memories[x.Index].Address == ssa.I32 && m.Memories[x.Index].Min > 0 {
			return x
		}
	}
	return nil
}

// ArgvWriter is an instance, as far as [WriteArgv] needs one.
type ArgvWriter interface {
	// WriteMemory changes a part of an exported linear memory.
	WriteMemory(memory *ssa.Export, address uint64, bytes []byte) error
	// WriteRaw puts [ArgvBytes] in raw memory, and returns the address.
	WriteRaw(argv []string) (address uint64, err error)
}

// WriteArgv gives an instance of m its command line, and returns the value of main's argv.
func WriteArgv(m *ssa.Module, w ArgvWriter, argv []string) (address uint64, err error) {
	if m.Kind != ssa.Wasm {
		return w.WriteRaw(argv)
	}
	memory := ArgvMemory(m)
	if memory == nil {
		return 0, nil
	}
	bytes := ArgvBytes(argv, ArgvStart)
	if len(bytes) > ArgvEnd-ArgvStart {
		return 0, ErrArgvTooLong
	}
	return ArgvStart, w.WriteMemory(memory, ArgvStart, bytes)
}

// ArgvBytes lays out strings as C's main expects them at an address: their pointers, a null, and their text.
func ArgvBytes(argv []string, address uint64) []byte {
	var pointers, text []byte
	textAddress := address + uint64(8*(len(argv)+1))
	for _, arg := range argv {
		pointers = binary.LittleEndian.AppendUint64(pointers, textAddress+uint64(len(text)))
		text = append(text, arg+"\x00"...)
	}
	pointers = binary.LittleEndian.AppendUint64(pointers, 0)
	return append(pointers, text...)
}
