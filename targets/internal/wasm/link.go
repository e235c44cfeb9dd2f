package wasm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/mach"
	"github.com/sinter/sinter/internal/program/compiled"
	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/wasm"
)

// linker decides what the output holds, and completes the declarations of the runtime.
type linker struct {
	*writer
	needs      needs
	reached    []bool   // by function
	queue      []uint32 // the functions that are reached
	addresses  []uint32 // by function: its place in the address table, or 0
	addressed  []uint32 // the functions in that table
	referenced []uint32 // those that ref.func names
}

func (w *writer) Finish() (*mach.Bytecode, error) {
	m := w.module
	l := &linker{writer: w, reached: make([]bool, len(m.Funcs)), addresses: make([]uint32, len(m.Funcs))}
	l.reachRoots()
	if err := l.reachCallees(); err != nil {
		return nil, err
	}
	w.numbers[ssa.OfFunc] = w.number(ssa.OfFunc, func(index uint32) bool { return l.reached[index] })
	if err := l.completeRuntime(); err != nil {
		return nil, err
	}
	return l.check(l.sections())
}

func (l *linker) reach(function uint32) {
	if !l.reached[function] {
		l.reached[function] = true
		l.queue = append(l.queue, function)
	}
}

func (l *linker) takeAddress(function uint32) {
	l.reach(function)
	if l.addresses[function] == 0 {
		l.addresses[function] = add(&l.addressed, function) + 1
		l.needs |= needsTable
	}
}

func (l *linker) reachRoots() {
	m := l.module
	reachIn := func(exprs ...ssa.Expr) {
		for _, expr := range exprs {
			for _, term := range expr {
				if term.Op == ssa.RefFunc {
					l.reach(term.Index)
				}
			}
		}
	}
	if m.HasStart {
		l.reach(m.Start)
	}
	for _, export := range m.Exports {
		if export.Kind == ssa.OfFunc {
			l.reach(export.Index)
		}
	}
	for _, g := range m.Globals {
		reachIn(g.Init)
	}
	for _, t := range m.Tables {
		reachIn(t.Init)
	}
	for _, elem := range m.Elems {
		reachIn(elem.Items...)
	}
	for _, d := range m.Data {
		l.needs |= needsMemory
		for _, r := range d.Relocs {
			if r.Kind == ssa.OfFunc {
				l.takeAddress(r.Index)
			}
		}
	}
}

func (l *linker) reachCallees() error {
	for i := 0; i < len(l.queue); i++ {
		index := l.queue[i]
		if l.module.Funcs[index].Imported {
			continue
		}
		if build := l.helpers[index]; build != nil {
			build()
		}
		b := l.bodies[index]
		if b.err != nil {
			return b.err
		}
		l.needs |= b.needs
		for _, g := range b.relocs {
			switch g.kind {
			case callee:
				l.reach(g.index)
			case reference:
				l.reach(g.index)
				l.referenced = append(l.referenced, g.index)
			case address:
				l.takeAddress(g.index)
			}
		}
	}
	return nil
}

func constExpr(t ssa.Type, n uint64) ssa.Expr {
	return ssa.Expr{{Op: ssa.Const, Type: t, Bits: ssa.Bits{n}}}
}

func cannotWrite(format string, args ...any) error { return diag.AtOffset(-1, format, args...) }

// completeRuntime fills in the parts of the runtime that are needed, and removes the others.
func (l *linker) completeRuntime() error {
	m := l.module
	m.Exports, m.Elems, m.Segments = slices.Clone(m.Exports), slices.Clip(m.Elems), slices.Clip(m.Segments)
	own := len(m.Exports)
	heapBase := l.stackLimit
	if l.needs&needsStack != 0 {
		heapBase += stackBytes
		m.Globals[l.stackPointer].Init = constExpr(ssa.I32, heapBase)
		l.export("__stack_pointer", ssa.OfGlobal, l.stackPointer)
	} else {
		m.Globals = m.Globals[:l.stackPointer]
	}
	l.exportDataAsGlobals()
	if heapBase >= math.MaxUint32 {
		return cannotWrite("the data, once aligned, does not fit in the 4 GiB of a WebAssembly memory")
	}
	l.completeMemory(heapBase)
	if l.needs&needsTable == 0 {
		m.Tables = m.Tables[:l.addressTable]
	} else {
		l.fillAddressTable()
		if slices.ContainsFunc(l.addressed, func(f uint32) bool { return l.helpers[f] == nil }) {
			l.export("__indirect_function_table", ssa.OfTable, l.addressTable)
		}
	}
	l.numbers[ssa.OfGlobal] = l.number(ssa.OfGlobal, func(uint32) bool { return true })
	return l.checkNames(m.Exports[:own], m.Exports[own:])
}

func (l *linker) export(name string, kind ssa.Entity, index uint32) {
	l.module.Exports = append(l.module.Exports, ssa.Export{Name: name, Kind: kind, Index: index})
}

// pointerGlobal adds a global that holds an address.
func (l *linker) pointerGlobal(address uint64) uint32 {
	return add(&l.module.Globals, ssa.Global{Type: ssa.I64, Init: constExpr(ssa.I64, address)})
}

func (l *linker) exportDataAsGlobals() {
	m := l.module
	for i, x := range m.Exports {
		if x.Kind == ssa.OfData && m.Data[x.Index].Imported {
			m.Exports[i] = ssa.Export{Name: x.Name, Kind: ssa.OfGlobal, Index: uint32(l.dataAddresses[x.Index])}
		} else if x.Kind == ssa.OfData {
			m.Exports[i] = ssa.Export{Name: x.Name, Kind: ssa.OfGlobal, Index: l.pointerGlobal(l.dataAddresses[x.Index])}
		}
	}
}

// completeMemory sizes, fills and exports the memory that raw pointers point into, or removes it.
func (l *linker) completeMemory(heapBase uint64) {
	m, name := l.module, "memory"
	if m.Kind != ssa.Wasm && l.rawMemory > 0 && compiled.ImportsWASI(m) { // which finds its memory by that name
		if !slices.ContainsFunc(m.Exports, func(x ssa.Export) bool { return x.Kind == ssa.OfMemory && x.Name == "memory" }) {
			l.export("memory", ssa.OfMemory, 0)
		}
		name = "__raw_memory"
	}
	if l.needs&needsMemory == 0 {
		m.Memories = m.Memories[:l.rawMemory]
		return
	}
	m.Memories[l.rawMemory].Min = alignUp(heapBase, ssa.PageSize) / ssa.PageSize
	l.addDataSegments()
	l.export(name, ssa.OfMemory, l.rawMemory)
	l.export("__heap_base", ssa.OfGlobal, l.pointerGlobal(heapBase))
}

func (l *linker) fillAddressTable() {
	m := l.module
	m.Tables[l.addressTable].Min = uint64(len(l.addressed) + 1)
	elem := ssa.Elem{Type: ssa.FuncRef, Active: true, Table: l.addressTable, Offset: constExpr(ssa.I32, 1)}
	for _, function := range l.addressed {
		elem.Items = append(elem.Items, ssa.Expr{{Op: ssa.RefFunc, Type: ssa.FuncRef, Index: function}})
	}
	if len(elem.Items) > 0 {
		m.Elems = append(m.Elems, elem)
	}
}

// addDataSegments stores what is not zero in the data symbols.
func (l *linker) addDataSegments() {
	const shortGap = 8 // what it takes to start a segment
	m, end := l.module, uint64(0)
	store := func(at uint64, bytes []byte) {
		if len(bytes) == 0 {
			return
		}
		if end == 0 || at > end+shortGap && len(m.Segments) < wasm.MaxDataSegments {
			m.Segments = append(m.Segments, ssa.Segment{Active: true, Memory: l.rawMemory, Offset: constExpr(ssa.I32, at)})
			end = at
		}
		last := &m.Segments[len(m.Segments)-1]
		last.Bytes = append(append(last.Bytes, make([]byte, at-end)...), bytes...)
		end = at + uint64(len(bytes))
	}
	for i, d := range m.Data {
		if d.Imported {
			continue
		}
		size, done := uint64(len(d.Bytes)), uint64(0)
		for _, r := range d.Relocs {
			store(l.dataAddresses[i]+done, d.Bytes[min(done, size):min(r.Offset, size)])
			done = r.Offset + 8
			if !l.isImportedAddress(r) {
				store(l.dataAddresses[i]+r.Offset, binary.LittleEndian.AppendUint64(nil, l.addressOf(r)))
			}
		}
		store(l.dataAddresses[i]+done, d.Bytes[min(done, size):])
	}
}

func (l *linker) addressOf(r ssa.DataReloc) uint64 {
	if r.Kind == ssa.OfFunc {
		return uint64(l.addresses[r.Index]) + uint64(r.Addend)
	}
	return l.dataAddresses[r.Index] + uint64(r.Addend)
}

func (l *linker) checkNames(own, added []ssa.Export) error {
	for _, x := range own {
		if slices.ContainsFunc(added, func(y ssa.Export) bool { return y.Name == x.Name }) {
			return cannotWrite("the export %q needs another name: the wasm target uses that one", x.Name)
		}
		if !utf8.ValidString(x.Name) {
			return cannotWrite("the export %q needs another name: WebAssembly's are UTF-8", x.Name)
		}
	}
	for _, x := range l.module.Imports {
		if !utf8.ValidString(x.Module) || !utf8.ValidString(x.Name) {
			return cannotWrite("the import %q %q needs another name: WebAssembly's are UTF-8", x.Module, x.Name)
		}
	}
	return nil
}

// check reads the output back. The IR can declare more than a version of
// WebAssembly allows, and the decoder knows best what that is.
func (l *linker) check(bytes []byte) (*mach.Bytecode, error) {
	features := wasm.Features2
	if l.options.Extended {
		features = wasm.Features3
	}
	if len(l.module.Memories) > 1 && l.needs&needsMemory != 0 && !l.options.Extended {
		return nil, cannotWrite("raw pointers beside a linear memory need multiple memories from WebAssembly 3.0, which is not enabled")
	}
	m, err := wasm.Decode(bytes, features)
	if err == nil {
		err = wasm.ValidateSections(m, nil)
	}
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		return nil, cannotWrite("cannot write this as WebAssembly: %s", fault.Message)
	}
	if l.options.Verify {
		if err := wasm.Validate(m); err != nil {
			return nil, fmt.Errorf("the output is not valid: %v", err) // not %w: the input is not at fault
		}
	}
	code := &mach.Bytecode{
		Bytes: bytes, Funcs: l.numbers[ssa.OfFunc], Globals: l.numbers[ssa.OfGlobal], Data: l.dataAddresses,
		HostArea: mach.Extent{Start: nullBytes, Size: dataStart - nullBytes},
	}
	if l.options.Listing {
		code.Listing = listing(m, bytes)
	}
	return code, nil
}
