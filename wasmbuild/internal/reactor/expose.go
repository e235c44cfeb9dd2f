package reactor

import (
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/encode"
)

// expose changes a binary so that a JavaScript host's imports can reach its memory,
// which they can only through an export, and only once the instance is made. So it
// exports the first memory, and the start function for the host to call.
func expose(c *Call, _ struct{}) (*struct{}, error) {
	if len(c.Files) != 1 {
		return nil, usagef("expected one file: a WebAssembly binary")
	}
	m, err := wasm.Decode(c.Files[0], wasm.Features3)
	if err != nil {
		return nil, err
	}
	out := encode.Split(c.Files[0])
	if len(m.Memories) > 0 {
		out.Add(encode.Exports).Name("sinter:memory").Raw(byte(wasm.KindMemory)).Uint(0)
	}
	if m.HasStart {
		out[encode.Start] = encode.List{}
		out.Add(encode.Exports).Name("sinter:start").Raw(byte(wasm.KindFunc)).Uint(int(m.Start))
	}
	c.Out = append(c.Out, out.Join())
	return &struct{}{}, nil
}
