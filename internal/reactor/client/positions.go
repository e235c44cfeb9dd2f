package client

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
)

// Go's runtime keeps a record for each function. Some of the tables that it refers
// to let the collector walk a stack. Others only give a stack trace its files, lines,
// inlined calls and arguments; those are an eighth of the compressed module, and the
// linker cannot leave them out. The runtime takes any of them to be optional. A
// trace still names the functions, and the native build repeats a fault with lines.

// The layout is that of pcHeader, moduledata and _func in package runtime.
const (
	headerMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	// Fields of the header, of 64 bits.
	headerFuncCount, headerNames, headerUnits   = 8, 32, 40
	headerPCTables, headerFuncTable, headerSize = 56, 64, 72

	// Fields of moduledata: the addresses of the index of the records, and of their data.
	moduleIndex, moduleFuncData = 152, 320

	// The index has a bucket for every 4,096 of the 65,536 resume points that a function could have.
	bucketSize, bucketsPerFunc = 20, 16

	// Fields of a record, of 32 bits but for the count of its data. The offsets of
	// its further tables follow them, and then those of its data.
	recordName, recordUnit, recordStartLine         = 4, 32, 36
	recordSPTable, recordFileTable, recordLineTable = 16, 20, 24
	recordTableCount, recordDataCount, recordSize   = 28, 43, 44

	noTable, noData = 0, 1<<32 - 1
)

// These number the tables and data that serve only stack traces and preemption by signals.
var (
	traceTables = []int{0, 2, 3} // unsafe points, inlined calls, live arguments
	traceData   = []int{3, 5, 6} // inlined calls, arguments, live arguments
)

var errLayout = errors.New("the runtime's tables are not laid out as in " + knownLinker)

// clearPositions finds the records in a Go program's memory, and zeroes what only a stack trace reads, or nothing does.
func clearPositions(memory []byte) error {
	start := bytes.Index(memory, []byte(headerMagic))
	pointers, _ := binary.Append(nil, binary.LittleEndian, []int64{int64(start), int64(start) + headerSize})
	module := bytes.Index(memory, pointers) // moduledata starts with the addresses of the header and of what follows it
	if start < 0 || module < 0 {
		return errLayout
	}
	header, funcData := memory[start:], int(binary.LittleEndian.Uint64(memory[module+moduleFuncData:]))
	field := func(at int) int { return int(binary.LittleEndian.Uint64(header[at:])) }
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(header[at:]) }

	// Records share tables and data, so first learn which of them any record still needs.
	tables, data := map[uint32]bool{}, map[uint32]bool{}
	note := func(needed map[uint32]bool, at int, keep bool, none uint32) {
		if offset := word(at); offset != none {
			needed[offset] = needed[offset] || keep
		}
		if !keep {
			binary.LittleEndian.PutUint32(header[at:], none)
		}
	}
	funcs, end := field(headerFuncTable), 0
	oldNames, names := header[field(headerNames):field(headerUnits)], []byte{0} // offset 0 is no name
	for f := range field(headerFuncCount) {
		record := funcs + int(word(funcs+8*f+4))
		name, _, _ := bytes.Cut(oldNames[word(record+recordName):], []byte{0})
		binary.LittleEndian.PutUint32(header[record+recordName:], uint32(len(names)))
		names = append(appendPrintedName(names, name), 0)
		binary.LittleEndian.PutUint32(header[record+recordUnit:], 0)
		binary.LittleEndian.PutUint32(header[record+recordStartLine:], 0)
		note(tables, record+recordSPTable, true, noTable)
		note(tables, record+recordFileTable, false, noTable)
		note(tables, record+recordLineTable, false, noTable)
		end = record + recordSize
		for i := range int(word(record + recordTableCount)) {
			note(tables, end, !slices.Contains(traceTables, i), noTable)
			end += 4
		}
		for i := range int(header[record+recordDataCount]) {
			note(data, end, !slices.Contains(traceData, i), noData)
			end += 4
		}
	}
	if padding := funcData - (start + end); padding < 0 || padding >= 32 || len(names) > len(oldNames) { // the data follows the last record
		return errLayout
	}
	clear(header[field(headerNames):field(headerPCTables)]) // with the names of inlined functions and of files
	copy(oldNames, names)
	clearUnneeded(header[field(headerPCTables):], tables)
	clearUnneeded(memory[funcData:], data)

	// On wasm the runtime searches by function alone, so it reads only the first bucket of each.
	index := memory[binary.LittleEndian.Uint64(memory[module+moduleIndex:]):]
	for f := range field(headerFuncCount) - 1 {
		clear(index[f*bucketsPerFunc*bucketSize:][bucketSize : bucketsPerFunc*bucketSize])
	}
	return nil
}

// appendPrintedName leaves out the type arguments of a generic function, as a stack trace does.
func appendPrintedName(names, name []byte) []byte {
	start, end := bytes.IndexByte(name, '['), bytes.LastIndexByte(name, ']')
	if start < 0 || end < start {
		return append(names, name...)
	}
	return append(append(names, name[:start+1]...), name[end:]...)
}

// clearUnneeded zeroes items that lie end to end, given where each starts.
func clearUnneeded(items []byte, needed map[uint32]bool) {
	starts := slices.Sorted(maps.Keys(needed))
	for i, next := range starts[1:] {
		if !needed[starts[i]] {
			clear(items[starts[i]:next])
		}
	}
}
