package wasmbuild

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/sinter/sinter/internal/wasm"
)

// joinSegments rewrites a module with one data segment. Go's linker cuts the data
// at every short run of zeros, into tens of thousands of segments, whose headers
// compress badly and take each instance time to go through.
func joinSegments(module []byte) ([]byte, error) {
	m, err := wasm.Decode(module, wasm.Features2)
	if err != nil || len(m.Datas) == 0 {
		return module, err
	}
	var (
		memory []byte
		start  = 1 << 31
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
		start = min(start, at)
	}
	data := wasm.AppendSigned(wasm.OpI32Const.Append([]byte{1, 0}), int64(start))
	data = appendSized(wasm.OpEnd.Append(data), memory[start:])

	const headerSize, dataSection = 8, 11
	joined := slices.Clone(module[:headerSize])
	for rest := module[headerSize:]; len(rest) > 0; {
		size, n := binary.Uvarint(rest[1:])
		id, content := rest[0], rest[1+n:][:size]
		if rest = rest[1+n:][size:]; id == dataSection {
			content = data
		}
		joined = appendSized(append(joined, id), content)
	}
	return joined, nil
}

func appendSized(b, content []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(content))), content...)
}
