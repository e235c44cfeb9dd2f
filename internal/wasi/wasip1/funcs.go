package wasip1

import (
	"context"
	"encoding/binary"
)

// Module is the name under which guests import [Funcs].
const Module = "wasi_snapshot_preview1"

// Modules has the functions of each module that guests may import.
var Modules = map[string][]*Func{Module: Funcs, "wasi_unstable": unstableFuncs()}

// Type is a WebAssembly value type, by its binary encoding.
type Type = byte

// The types that WASI uses.
const (
	I32 Type = 0x7f
	I64 Type = 0x7e
)

// Func is one function of the interface.
type Func struct {
	Name            string
	Params, Results []Type

	pointers []pointer
	run      func(*System, call) error
}

// Call runs the function for a guest whose memory is given. Only the low half
// of an i32 argument counts. The Errno is the function's result; an error
// instead ends the guest, and is an *ExitError or the error of ctx.
//
// Pointers are checked first, so a call with a bad one has no effect.
func (f *Func) Call(ctx context.Context, s *System, memory []byte, args []uint64) (Errno, error) {
	c := call{ctx, memory, args, s.Watch, s.Remote}
	for _, p := range f.pointers {
		size := p.size
		if p.counted {
			size *= uint64(c.u32(p.arg + 1))
		}
		if !c.holds(c.u32(p.arg), size) {
			return errFault, nil
		}
	}
	err := f.run(s, c)
	if err == nil {
		return 0, nil
	}
	if ending := c.ending(err); ending != nil {
		s.releaseStreams()
		return 0, ending
	}
	return errnoOf(err), nil
}

// ending returns the error with which err ends the guest, or nil if it is only an Errno.
func (c call) ending(err error) error {
	if stopped, ok := err.(stop); ok {
		return stopped.error
	}
	if err != nil && err == c.ctx.Err() {
		return err
	}
	return nil
}

// stop wraps an error that ends the guest, as that of its context does.
type stop struct{ error }

// Funcs lists all of WASI preview 1.
var Funcs = []*Func{
	define("args_get", (*System).argsGet, i32, i32),
	define("args_sizes_get", (*System).argsSizesGet, out(4), out(4)),
	define("environ_get", (*System).environGet, i32, i32),
	define("environ_sizes_get", (*System).environSizesGet, out(4), out(4)),
	define("clock_res_get", (*System).clockResGet, i32, out(8)),
	define("clock_time_get", (*System).clockTimeGet, i32, i64, out(8)),
	define("fd_advise", (*System).fdAdvise, i32, i64, i64, i32),
	define("fd_allocate", (*System).fdAllocate, i32, i64, i64),
	define("fd_close", (*System).fdClose, i32),
	define("fd_datasync", (*System).fdDatasync, i32),
	define("fd_fdstat_get", (*System).fdFdstatGet, i32, out(fdstatSize)),
	define("fd_fdstat_set_flags", (*System).fdFdstatSetFlags, i32, i32),
	define("fd_fdstat_set_rights", (*System).fdFdstatSetRights, i32, i64, i64),
	define("fd_filestat_get", (*System).fdFilestatGet, i32, out(filestatSize)),
	define("fd_filestat_set_size", (*System).fdFilestatSetSize, i32, i64),
	define("fd_filestat_set_times", (*System).fdFilestatSetTimes, i32, i64, i64, i32),
	define("fd_pread", (*System).fdPread, i32, iovecs, i64, out(4)),
	define("fd_prestat_get", (*System).fdPrestatGet, i32, out(8)),
	define("fd_prestat_dir_name", (*System).fdPrestatDirName, i32, buffer),
	define("fd_pwrite", (*System).fdPwrite, i32, iovecs, i64, out(4)),
	define("fd_read", (*System).fdRead, i32, iovecs, out(4)),
	define("fd_readdir", (*System).fdReaddir, i32, buffer, i64, out(4)),
	define("fd_renumber", (*System).fdRenumber, i32, i32),
	define("fd_seek", (*System).fdSeek, i32, i64, i32, out(8)),
	define("fd_sync", (*System).fdSync, i32),
	define("fd_tell", (*System).fdTell, i32, out(8)),
	define("fd_write", (*System).fdWrite, i32, iovecs, out(4)),
	define("path_create_directory", (*System).pathCreateDirectory, i32, buffer),
	define("path_filestat_get", (*System).pathFilestatGet, i32, i32, buffer, out(filestatSize)),
	define("path_filestat_set_times", (*System).pathFilestatSetTimes, i32, i32, buffer, i64, i64, i32),
	define("path_link", (*System).pathLink, i32, i32, buffer, i32, buffer),
	define("path_open", (*System).pathOpen, i32, i32, buffer, i32, i64, i64, i32, out(4)),
	define("path_readlink", (*System).pathReadlink, i32, buffer, buffer, out(4)),
	define("path_remove_directory", (*System).pathRemoveDirectory, i32, buffer),
	define("path_rename", (*System).pathRename, i32, buffer, i32, buffer),
	define("path_symlink", (*System).pathSymlink, buffer, i32, buffer),
	define("path_unlink_file", (*System).pathUnlinkFile, i32, buffer),
	define("poll_oneoff", (*System).pollOneoff, i32, i32, i32, out(4)),
	{Name: "proc_exit", Params: []Type{I32}, run: (*System).procExit},
	define("proc_raise", (*System).procRaise, i32),
	define("random_get", (*System).randomGet, buffer),
	define("sched_yield", (*System).schedYield),
	define("sock_accept", (*System).sockAccept, i32, i32, out(4)),
	define("sock_recv", (*System).sockRecv, i32, iovecs, i32, out(4), out(2)),
	define("sock_send", (*System).sockSend, i32, iovecs, i32, out(4)),
	define("sock_shutdown", (*System).sockShutdown, i32, i32),
}

// A param is a number, or with a size a pointer. A counted pointer takes two
// arguments: the address of an array, and its length.
type param struct {
	typ     Type
	size    uint64
	counted bool
}

type pointer struct {
	param
	arg int
}

var (
	i32    = param{typ: I32}
	i64    = param{typ: I64}
	buffer = param{I32, 1, true}
	iovecs = param{I32, iovecSize, true}
)

func out(size uint64) param { return param{I32, size, false} }

func define(name string, run func(*System, call) error, params ...param) *Func {
	f := &Func{Name: name, Results: []Type{I32}, run: run}
	for _, p := range params {
		if p.size > 0 {
			f.pointers = append(f.pointers, pointer{p, len(f.Params)})
		}
		f.Params = append(f.Params, p.typ)
		if p.counted {
			f.Params = append(f.Params, I32)
		}
	}
	return f
}

var le = binary.LittleEndian

// A call gives access to arguments by position. Apart from span, its methods
// take only pointers that the table declares, which are known to be in bounds.
type call struct {
	ctx    context.Context
	memory []byte
	args   []uint64
	watch  func(address uint32, bytes []byte)
	remote RemoteMemory
}

func (c call) u32(i int) uint32      { return uint32(c.args[i]) }
func (c call) text(i int) string     { return string(c.array(i, 1)) }
func (c call) put32(i int, v uint32) { le.PutUint32(c.at(i, 4), v) }
func (c call) put64(i int, v uint64) { le.PutUint64(c.at(i, 8), v) }

func (c call) at(i int, size uint64) []byte {
	b, _ := c.span(c.u32(i), size)
	return b
}

func putWords(b []byte, words ...uint64) {
	for i, word := range words {
		le.PutUint64(b[8*i:], word)
	}
}

func (c call) array(i int, elementSize uint64) []byte {
	b, _ := c.span(c.u32(i), elementSize*uint64(c.u32(i+1)))
	return b
}

// holds reports whether size bytes of memory are in bounds.
func (c call) holds(address uint32, size uint64) bool {
	if c.remote != nil {
		return size == 0 || c.remote.Holds(address, size)
	}
	_, ok := c.span(address, size)
	return ok
}

// span returns size bytes of memory, if they are in bounds. No bytes always are.
func (c call) span(address uint32, size uint64) ([]byte, bool) {
	if c.remote != nil && size > 0 {
		if !c.holds(address, size) {
			return nil, false
		}
		return c.remote.Copy(address, size), true
	}
	end := uint64(address) + size
	if size == 0 || end > uint64(len(c.memory)) {
		return nil, size == 0
	}
	if c.watch != nil {
		c.watch(address, c.memory[address:end])
	}
	return c.memory[address:end:end], true
}
