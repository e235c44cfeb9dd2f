package elf

// Protection is a set of the CPU's defences of control flow, as the bits of its GNU property.
// A linker turns one on for a program only if every object says that its code allows it.
type Protection uint32

// newProperties returns the note by which an object says so.
func (f *File) newProperties() *Section {
	const nameBytes, propertyBytes, propertyNote, valueBytes = 4, 16, 5, 4
	s := &Section{name: ".note.gnu.property", kind: note, flags: allocated, align: 8}
	s.put(uint32(nameBytes), uint32(propertyBytes), uint32(propertyNote), []byte("GNU\x00"))
	s.put(f.machine.ProtectionProperty, uint32(valueBytes), f.Allows)
	s.Append(nil, 0, s.align)
	return s
}
