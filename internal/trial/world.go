package trial

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/sinter/sinter/internal/clib"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/vm"
)

// WASI is the module whose functions are recorded.
const WASI = "wasi_snapshot_preview1"

// Probe is a module whose functions also note a checksum of the instance's state.
// It is for the checker's own use.
const Probe = "sinter probe"

// Event is one recorded call of WASI.
type Event struct {
	Func   string   `json:"func"`
	Args   []uint64 `json:"args"`
	Errno  uint64   `json:"errno,omitempty"`
	Reads  []Span   `json:"reads,omitempty"` // where its paths are
	Writes []Patch  `json:"writes,omitempty"`
}

// Span is a part of a guest's memory.
type Span struct {
	Address uint32 `json:"address"`
	Size    uint32 `json:"size"`
}

// Patch is a change to a guest's memory.
type Patch struct {
	Address uint32 `json:"address"`
	Bytes   []byte `json:"bytes"`
}

// Recorder makes a real call of WASI, and fills in what it did.
type Recorder func(ctx context.Context, e *Event, memory []byte) error

// LeftTape is the Note of a call that asked WASI for something that was not recorded.
const LeftTape = "made a WASI call that the recorded run did not"

// maxNoted is how many bytes the calls of imports may add to an outcome and a tape.
const maxNoted = 512 << 20

// overhead is what each call counts for, beyond its bytes.
const overhead = 200

// World is all that lies outside one instance.
type World struct {
	module   *ssa.Module
	outcome  *Outcome
	session  int
	tape     []Event // what remains; or while recording, what has happened
	recorder Recorder
	noted    int
	standIns uint64   // how many were called
	probed   Instance // if the engine supports Probe
	library  *clib.System
}

func (w *World) add(f Fact) {
	f.Session = w.session
	w.outcome.Facts = append(w.outcome.Facts, f)
}

// Call is the function for entry i of the module's imports. The memory is the guest's
// first, if it has one. An error ends the guest's call.
func (w *World) Call(ctx context.Context, i int, memory []byte, stack []uint64) error {
	imported := &w.module.Imports[i]
	sig := w.module.FuncSig(imported.Index)
	fact := Fact{Kind: Imported, Index: int(imported.Index), Bytes: visible(sig.Params, stack)}
	if w.noted += overhead + len(fact.Bytes); w.noted > maxNoted {
		return OutOfRoom
	}
	switch imported.Module {
	case WASI:
		return w.callWASI(ctx, imported.Name, fact, memory, stack)
	case Probe:
		fact.Note = w.checksum()
	default:
		w.standIns++
	}
	w.add(fact)
	stack = stack[:0]
	for _, t := range sig.Results { // a stand-in counts its calls
		value := [ssa.NumTypes]ssa.Bits{
			ssa.I32: {w.standIns & math.MaxInt32}, ssa.I64: {w.standIns},
			ssa.F32: {uint64(math.Float32bits(float32(w.standIns)))}, ssa.F64: {math.Float64bits(float64(w.standIns))},
		}[t]
		stack = append(stack, value[:vm.Slots(t)]...)
	}
	return nil
}

// Watch names the instance whose state the functions of Probe note.
func (w *World) Watch(inst Instance) { w.probed = inst }

func (w *World) checksum() string {
	if w.probed == nil {
		return ""
	}
	sum := crc32.NewIEEE()
	for i := range w.module.Memories {
		sum.Write(w.probed.State(Memory, uint32(i)))
	}
	for i, g := range w.module.Globals {
		if !g.Type.IsRef() {
			sum.Write(w.probed.State(Global, uint32(i)))
		}
	}
	for i, d := range w.module.Data {
		if d.Writable && d.Relocs == nil {
			sum.Write(w.probed.State(Data, uint32(i)))
		}
	}
	return fmt.Sprintf("state %x", sum.Sum32())
}

func (w *World) callWASI(ctx context.Context, name string, fact Fact, memory []byte, stack []uint64) error {
	args := make([]uint64, len(fact.Bytes)/8)
	for i := range args {
		args[i] = binary.LittleEndian.Uint64(fact.Bytes[8*i:])
	}
	if (name == "fd_write" || name == "fd_pwrite" || name == "sock_send") && len(args) > 2 {
		w.noteOutput(int(uint32(args[0])), memory, Span{uint32(args[1]), 8 * uint32(args[2])})
	}
	if name == "proc_exit" && len(args) == 1 {
		return ending(fmt.Sprint("exit status ", args[0]))
	}
	e, err := w.event(ctx, name, args, memory)
	for _, s := range e.Reads {
		fact.Bytes = append(fact.Bytes, s.of(memory)...)
	}
	for _, p := range e.Writes {
		w.noted += copy(Span{p.Address, uint32(len(p.Bytes))}.of(memory), p.Bytes)
	}
	if w.add(fact); len(stack) > 0 {
		stack[0] = e.Errno
	}
	return err
}

// event records a call, or finds it on the tape. It may skip some, which a reduced program no longer makes.
func (w *World) event(ctx context.Context, name string, args []uint64, memory []byte) (Event, error) {
	if w.recorder != nil {
		e := Event{Func: name, Args: args}
		err := w.recorder(ctx, &e, memory)
		if err != nil && ctx.Err() != nil {
			err = OutOfTime
		}
		w.tape = append(w.tape, e)
		return e, err
	}
	i := slices.IndexFunc(w.tape, func(e Event) bool { return e.Func == name && slices.Equal(e.Args, args) })
	if i < 0 {
		return Event{}, ending(LeftTape)
	}
	e := w.tape[i]
	w.tape = w.tape[i+1:]
	return e, nil
}

// of returns the span's bytes, or none if they are out of bounds.
func (s Span) of(memory []byte) []byte {
	if end := uint64(s.Address) + uint64(s.Size); end <= uint64(len(memory)) {
		return memory[s.Address:end]
	}
	return nil
}

func (w *World) noteOutput(fd int, memory []byte, vectors Span) {
	var written bytes.Buffer
	for v := range slices.Chunk(vectors.of(memory), 8) {
		if w.noted+written.Len() <= maxNoted {
			written.Write(Span{binary.LittleEndian.Uint32(v), binary.LittleEndian.Uint32(v[4:])}.of(memory))
		}
	}
	w.noted += written.Len()
	w.add(Fact{Kind: Output, Index: fd, Bytes: written.Bytes()})
}

// Rehearsal is a first run, which turns calls into a plan.
type Rehearsal struct {
	Plan
	// Dropped lists the calls that were left out because they did not finish.
	Dropped []Dropped
	// Outcome is that of the plan, or nil if a call was dropped.
	Outcome *Outcome
}

// Dropped is a call that did not finish. Its Export is empty if the instance did not even start.
type Dropped struct {
	Call
	Reason Unfinished
}

// Rehearse makes each call once, after those of the prelude. When one does not finish
// it goes on with a new instance. Each instance gets a new recorder.
func Rehearse(ctx context.Context, e Engine, prelude, calls []Call, newRecorder func() (Recorder, error)) (*Rehearsal, error) {
	r := &Rehearsal{Outcome: new(Outcome)}
	for {
		recorder, err := newRecorder()
		if err != nil {
			return nil, err
		}
		all := slices.Concat(prelude, calls)
		w := &World{module: e.Module(), outcome: new(Outcome), recorder: recorder}
		finished, err := runSession(ctx, e, all, w)
		reason, unfinished := errors.AsType[Unfinished](err)
		switch {
		case err == nil:
			if r.Sessions = append(r.Sessions, Session{all, w.tape}); r.Dropped == nil {
				r.Outcome = w.outcome
			}
			return r, nil
		case !unfinished:
			return nil, err
		case finished < 0:
			r.Outcome, r.Dropped = nil, append(r.Dropped, Dropped{Reason: reason})
			return r, nil
		case finished > len(prelude):
			r.Sessions = append(r.Sessions, Session{all[:finished], w.tape})
		}
		r.Outcome, r.Dropped = nil, append(r.Dropped, Dropped{all[finished], reason})
		if calls = all[finished+1:]; finished < len(prelude) || len(calls) == 0 || reason == OutOfTime {
			return r, nil
		}
	}
}
