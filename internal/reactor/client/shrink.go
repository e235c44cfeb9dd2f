package client

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/sinter/sinter/internal/wasm"
)

// knownLinker is the release whose output is understood well enough to edit its code and tables.
const knownLinker = "go1.26"

const codeSection, dataSection = 10, 11

// shrink rewrites the linker's module with shorter jumps, and with less data.
func shrink(module []byte) ([]byte, error) {
	m, err := wasm.Decode(module, wasm.Features2)
	if err != nil || len(m.Datas) == 0 {
		return module, err
	}
	memory, err := initialMemory(m)
	if err != nil {
		return nil, err
	}
	sections := map[byte][]byte{}
	if slices.ContainsFunc(m.Customs, func(c wasm.Custom) bool {
		return c.Name == "producers" && bytes.Contains(c.Bytes, []byte(knownLinker))
	}) {
		if err := clearPositions(memory); err != nil {
			return nil, err
		}
		sections[codeSection] = shortenedCode(m)
	}
	sections[dataSection] = segmentsOf(memory)
	return withSections(module, sections), nil
}

func shortenedCode(m *wasm.Module) []byte {
	defined := slices.DeleteFunc(slices.Clone(m.Funcs), func(f wasm.Func) bool { return f.Body.Code == nil })
	section := binary.AppendUvarint(nil, uint64(len(defined)))
	for _, f := range defined {
		code := binary.AppendUvarint(nil, uint64(len(f.Locals)))
		for _, group := range f.Locals {
			code = append(binary.AppendUvarint(code, uint64(group.Count)), byte(group.Type)) // Go has no references
		}
		section = appendSized(section, append(code, shortenJumps(m, f.Body)...))
	}
	return section
}

// initialMemory returns what the data segments put in memory.
func initialMemory(m *wasm.Module) (memory []byte, err error) {
	var (
		reader wasm.Reader
		offset wasm.Instr
	)
	for _, d := range m.Datas {
		if reader.Reset(m, d.At); d.Mode != wasm.Active || !reader.Next(&offset) || offset.Op != wasm.OpI32Const {
			return nil, errors.New("a data segment has no constant address")
		}
		at := int(offset.Imm)
		memory = append(memory, make([]byte, max(0, at+len(d.Bytes)-len(memory)))...)
		copy(memory[at:], d.Bytes)
	}
	return memory, nil
}

// segmentsOf returns a data section that leaves out the long runs of zeros. The linker
// cuts at every short one, into tens of thousands of segments, whose headers compress badly.
func segmentsOf(memory []byte) []byte {
	gap, count := make([]byte, 256), 0
	var segments []byte
	for rest := bytes.TrimLeft(memory, "\x00"); len(rest) > 0; count++ {
		content, after, _ := bytes.Cut(rest, gap)
		segments = wasm.AppendSigned(wasm.OpI32Const.Append(append(segments, 0)), int64(len(memory)-len(rest)))
		segments = appendSized(wasm.OpEnd.Append(segments), content)
		rest = bytes.TrimLeft(after, "\x00")
	}
	return append(binary.AppendUvarint(nil, uint64(count)), segments...)
}

// withSections returns a module with other contents for some sections.
func withSections(module []byte, sections map[byte][]byte) []byte {
	const preambleSize = 8
	result := slices.Clone(module[:preambleSize])
	for rest := module[preambleSize:]; len(rest) > 0; {
		size, n := binary.Uvarint(rest[1:])
		id, content := rest[0], rest[1+n:][:size]
		if rest = rest[1+n:][size:]; sections[id] != nil {
			content = sections[id]
		}
		result = appendSized(append(result, id), content)
	}
	return result
}

func appendSized(b, content []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(content))), content...)
}
