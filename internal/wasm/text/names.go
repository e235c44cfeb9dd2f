package text

import (
	"math"

	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/encode"
)

// A module's index spaces: those of wasm.Kind, then three more.
type spaceID uint8

const (
	spaceFunc   = spaceID(wasm.KindFunc)
	spaceTable  = spaceID(wasm.KindTable)
	spaceMemory = spaceID(wasm.KindMemory)
	spaceGlobal = spaceID(wasm.KindGlobal)
	spaceTag    = spaceID(wasm.KindTag)
	spaceType   = spaceID(wasm.NumKinds)
	spaceElem   = spaceType + 1
	spaceData   = spaceType + 2
	numSpaces   = spaceType + 3
)

// spaceKeywords gives the keyword of the field that adds to each space.
var spaceKeywords = [numSpaces]string{"func", "table", "memory", "global", "tag", "type", "elem", "data"}

// space is an index space and the identifiers bound in it.
type space struct {
	what    string
	count   uint32
	indices map[string]uint32
	names   buffer // as the name section lists them
}

// bind adds an entry to s, named by the next token if that is an identifier.
func (a *assembler) bind(s *space) {
	at := a.offset()
	if id := a.id(); id != nil {
		name := string(id)
		if _, taken := s.indices[name]; taken {
			a.failAt(at, "duplicate %s $%s", s.what, shown(id))
		}
		if s.indices == nil {
			s.indices = map[string]uint32{}
		}
		s.indices[name] = s.count
		s.names.count++
		s.names.Index(s.count)
		s.names.Name(name)
	}
	s.count++
}

func (p *parser) atIndex() bool { return p.at(tokID) || p.isNatural(0) }

func (a *assembler) index(id spaceID) uint32 { return a.resolve(&a.spaces[id]) }

// optionalIndex reads an index that defaults to zero.
func (a *assembler) optionalIndex(id spaceID) uint32 {
	if !a.atIndex() {
		return 0
	}
	return a.index(id)
}

func (a *assembler) resolve(s *space) uint32 {
	at := a.offset()
	id := a.id()
	if id == nil {
		return a.numericIndex(s.what)
	}
	index, ok := s.indices[string(id)]
	if !ok {
		a.failAt(at, "unknown %s $%s", s.what, shown(id))
	}
	return index
}

func (p *parser) numericIndex(what string) uint32 {
	if !p.isNatural(0) {
		p.unexpected("the " + what + "'s $name or number")
	}
	return uint32(p.natural(p.text(0), math.MaxUint32, "a 32-bit index"))
}

// nameSection appends the custom section of names, unless there are none.
func (a *assembler) nameSection(out *buffer) {
	var section buffer
	section.Name("name")
	empty := len(section.Bytes)
	if a.moduleName != "" {
		var name buffer
		name.Name(a.moduleName)
		section.section(0, &name)
	}
	section.listSection(1, &a.spaces[spaceFunc].names)
	section.listSection(2, &a.out.localNames)
	for i, id := range []spaceID{spaceType, spaceTable, spaceMemory, spaceGlobal, spaceElem, spaceData} {
		section.listSection(4+encode.Section(i), &a.spaces[id].names)
	}
	section.listSection(11, &a.spaces[spaceTag].names)
	if len(section.Bytes) > empty {
		out.section(encode.Custom, &section)
	}
}
