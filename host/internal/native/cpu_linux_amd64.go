package native

import (
	"encoding/binary"
	"errors"

	"golang.org/x/sys/cpu"

	"github.com/sinter/sinter/internal/mach"
)

// savedBytes is what exit keeps on the guest's stack: six registers and the return address.
const savedBytes = 7 * wordBytes

func checkCPU() error {
	if x := &cpu.X86; !(x.HasAVX2 && x.HasBMI1 && x.HasBMI2 && x.HasFMA && x.HasPOPCNT) {
		return errors.New("this CPU cannot run Sinter's machine code, which needs x86-64-v3 (AVX2, BMI2 and LZCNT; Haswell or Zen and later): use the interpreter")
	}
	return nil
}

// patch makes a relocation in image refer to another offset of it.
func patch(image []byte, r mach.Reloc, target uintptr) {
	binary.LittleEndian.PutUint32(image[r.Offset:], uint32(target)-(r.Offset+4))
}
