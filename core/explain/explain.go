// Package explain has the types in which core.Explainer tells how the compiler treats one
// function, for people to read. The fields' JSON names are those of the npm package.
package explain

// FuncInfo describes a function that has a body.
type FuncInfo struct {
	Index   uint32   `json:"index"`
	Name    string   `json:"name"`
	Size    int      `json:"size"` // roughly, its instructions
	Exports []string `json:"exports"`
}

// Func is the story of one function.
type Func struct {
	Steps    []Step      `json:"steps"`
	Remarks  []Remark    `json:"remarks"`
	Assembly []Line      `json:"assembly"`
	CodeSize int         `json:"codeSize"`
	Ranges   []LiveRange `json:"ranges"`
}

// Step is the function's IR as one pass left it.
type Step struct {
	Pass    string `json:"pass"`
	Lines   []Line `json:"lines"`
	Flow    string `json:"flow,omitempty"`    // in the DOT language
	Regions string `json:"regions,omitempty"` // likewise
}

// Position is a core.Position.
type Position struct {
	File   string `json:"file"`
	Offset int    `json:"offset"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Remark is a core.Remark.
type Remark struct {
	Position
	Pass    string `json:"pass"`
	Func    string `json:"func"`
	Applied bool   `json:"applied"`
	Message string `json:"message"`
}

// Line is a line of IR or assembly, and the place in the source that it comes from, if any.
type Line struct {
	Text   string `json:"text"`
	Bytes  string `json:"bytes,omitempty"` // of a machine instruction, in hexadecimal
	Offset int    `json:"offset,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// LiveRange is a stretch of the listing over which a place holds a value that is still needed.
type LiveRange struct {
	Place   string `json:"place"`   // a register's name, or a stack slot's
	Spilled bool   `json:"spilled"` // the place is on the stack
	Value   int    `json:"value"`   // the same for all the ranges of one value
	Type    string `json:"type"`
	// Line n of the listing reaches from n to n+1, and its instruction runs at n+0.5.
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	Reads []int   `json:"reads"` // the lines that read it
}
