package client

import (
	"encoding/binary"

	"github.com/sinter/sinter/internal/wasm"
)

// So that a goroutine can resume after any call, Go wraps a function's body in a loop
// that starts with a table of its basic blocks:
//
//	loop  block block block  local.get 0  br_table 0 1 2  end A  end B  end C  end
//
// Every jump then takes that table: "i32.const 2, local.set 0, br" to the loop. But a
// jump from A or B to C is still inside the block that ends at C, and can leave that
// directly. This is smaller and faster, and spares an engine's optimizer, which is
// set to work by backward branches. Nothing but the table reads what a jump sets.

// shortenJumps returns the code of a function with its forward jumps made direct.
func shortenJumps(m *wasm.Module, body wasm.Expr) (code []byte) {
	type instr struct {
		op      wasm.Op
		operand uint32
		at      int // in code
	}
	var (
		reader      wasm.Reader
		in          wasm.Instr
		done        []instr
		depth, loop int   // how many constructs are open: now, and just inside the loop
		table       []int // the depth of the block that each entry leaves
		open        int   // the depth of the innermost of those that has not ended
	)
	emit := func(op wasm.Op, label int) {
		done = append(done, instr{op, uint32(label), len(code)})
		code = binary.AppendUvarint(op.Append(code), uint64(label))
	}
	// endsWith returns the last two instructions if they are a and b.
	endsWith := func(a, b wasm.Op) []instr {
		if n := len(done) - 2; n >= 0 && done[n].op == a && done[n+1].op == b {
			return done[n:]
		}
		return nil
	}
	takeBack := func(last []instr) { code, done = code[:last[0].at], done[:len(done)-len(last)] }

	for reader.Reset(m, body); reader.Next(&in); {
		operand := in.Index
		switch in.Op {
		case wasm.OpI32Const:
			operand = uint32(in.Imm)
		case wasm.OpBlock, wasm.OpIf:
			depth++
		case wasm.OpLoop:
			if depth++; table == nil {
				loop = depth
			}
		case wasm.OpBrTable:
			if last := endsWith(wasm.OpBlock, wasm.OpLocalGet); last != nil && last[1].operand == 0 && table == nil {
				for _, label := range append(in.Labels, in.Index) { // the default is the last
					table = append(table, depth-int(label))
				}
				open = depth
			}
		case wasm.OpBr:
			last := endsWith(wasm.OpI32Const, wasm.OpLocalSet)
			if last == nil || last[1].operand != 0 || depth-int(in.Index) != loop || int(last[0].operand) >= len(table) {
				break
			}
			if target := table[last[0].operand]; target <= open {
				takeBack(last)
				emit(wasm.OpBr, depth-target)
				continue
			}
		case wasm.OpEnd:
			depth--
			open = min(open, depth)
			if last := endsWith(wasm.OpIf, wasm.OpBr); last != nil && last[1].operand > 0 {
				label := int(last[1].operand) - 1
				takeBack(last)
				emit(wasm.OpBrIf, label)
				continue
			}
		}
		done = append(done, instr{in.Op, operand, len(code)})
		code = append(code, body.Code[in.Offset-body.Offset:reader.Offset()-body.Offset]...)
	}
	return code
}
