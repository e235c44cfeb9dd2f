package trial

import (
	"errors"

	"github.com/sinter/sinter/internal/ssa"
)

// Prelude returns the call of an initializer, or none if that is nil.
func Prelude(initializer *ssa.Export) []Call {
	if initializer == nil {
		return nil
	}
	return []Call{{Export: initializer.Name}}
}

// MemoryWriter is an instance whose memory cannot be changed through what its State returns.
type MemoryWriter interface {
	WriteMemory(index uint32, address uint64, bytes []byte) error
}

// WriteMemory changes a part of an instance's memory.
func WriteMemory(inst Instance, index uint32, address uint64, bytes []byte) error {
	if w, ok := inst.(MemoryWriter); ok {
		return w.WriteMemory(index, address, bytes)
	}
	copy(inst.State(Memory, index)[address:], bytes)
	return nil
}

// argvTarget makes a program.ArgvWriter of an instance.
type argvTarget struct{ inst Instance }

func (t argvTarget) WriteMemory(memory *ssa.Export, address uint64, bytes []byte) error {
	return WriteMemory(t.inst, memory.Index, address, bytes)
}

func (t argvTarget) WriteRaw(argv []string) (address uint64, err error) {
	if raw, ok := t.inst.(argvWriter); ok {
		return raw.WriteArgv(argv)
	}
	return 0, errors.New("it cannot pass argv")
}
