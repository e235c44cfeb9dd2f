package ssa

// Op is an operation. Unless a comment says otherwise it means what its
// namesake in WebAssembly means: shift counts wrap, comparisons yield an I32
// that is 0 or 1, and a condition is an I32 that is true unless zero.
type Op uint8

// The operations.
const (
	Invalid Op = iota // a removed value

	Param  // a block parameter
	Const  // Imm holds the bits, sign-extended for I32; see Func.ConstBits
	Result // result number Aux of a call
	Select // condition, if true, if false

	Add
	Sub
	Mul
	MulHighS // upper half of the full product
	MulHighU
	DivS
	DivU
	RemS
	RemU
	And
	Or
	Xor
	Shl
	ShrS
	ShrU
	Rotl
	Rotr
	Clz
	Ctz
	Popcnt
	Extend8S
	Extend16S
	Extend32S

	Eq
	Ne
	LtS
	LeS
	GtS
	GeS
	LtU
	LeU
	GtU
	GeU
	IsNull

	FAdd
	FSub
	FMul
	FDiv
	FMin
	FMax
	FCopysign
	FAbs
	FNeg
	FSqrt
	FCeil
	FFloor
	FTrunc
	FNearest
	FEq
	FNe
	FLt
	FLe

	Wrap
	ExtendS
	ExtendU
	ToIntS
	ToIntU
	ToIntSatS
	ToIntSatU
	FromIntS
	FromIntU
	Promote
	Demote
	Bitcast

	// Accesses take an address and, to store, a value. They add the offset Imm
	// without wrapping. Aux is a linear memory, or Raw.
	Load
	Load8S
	Load8U
	Load16S
	Load16U
	Load32S
	Load32U
	Store
	Store8
	Store16
	Store32

	MemorySize
	MemoryGrow
	MemoryCopy // Aux is the destination and Imm the source memory; both may be Raw
	MemoryFill // Aux may be Raw
	MemoryInit // Imm is the segment
	SegmentDrop
	GlobalGet
	GlobalSet
	TableGet
	TableSet
	TableSize
	TableGrow
	TableFill
	TableCopy // Aux is the destination and Imm the source table
	TableInit // Imm is the element list
	ElemDrop
	RefFunc

	NewException   // of tag Aux, with the operands as its payload
	ExceptionIs    // whether the operand, which is not null, has tag Aux
	ExceptionField // value number Imm of the payload of the operand, which has tag Aux
	Throw          // never goes on to the next instruction

	SlotAddr // address of a stack slot
	DataAddr // address of a data symbol
	FuncAddr // address of a function's code
	Context  // address of the instance's context; only after lowering
	CopyLine // destination, source: LineSize raw bytes, all read before any is written; only after lowering
	FillLine // destination, vector: repeats it over LineSize raw bytes; only after lowering
	// ReturnAddress is where the function will return to; only after lowering.
	ReturnAddress

	Call         // of function Aux
	CallIndirect // with signature Aux through table Imm; the index is the first operand
	CallRef      // with signature Aux, which the first operand has unless it is null
	CallPtr      // with signature Aux; the code address is the first operand
	CallForeign  // like CallPtr, with the callee's context as second operand; only after lowering
	TrapIf

	// Inst.Shape is the shape of the result for vector operations that change
	// the shape, and otherwise that of the operands.
	VSplat
	VFromScalar // the operand in lane 0, and zero in the others
	VExtract    // lane Aux, zero-extended
	VExtractS   // lane Aux, sign-extended
	VReplace    // lane Aux
	VShuffle    // the third operand is a constant with 16 byte indices below 32
	VSwizzle
	VNot
	VAnd
	VAndNot // first operand and not the second
	VOr
	VXor
	VBitselect // if set, if clear, mask
	VAnyTrue
	VAllTrue
	VBitmask
	VAdd
	VSub
	VMul
	VAddSatS
	VAddSatU
	VSubSatS
	VSubSatU
	VMinS
	VMinU
	VMaxS
	VMaxU
	VAvgrU
	VQ15MulrSatS
	VDotS
	VAbs
	VNeg
	VPopcnt
	VShl
	VShrS
	VShrU
	VEq
	VNe
	VLtS
	VLeS
	VLtU
	VLeU
	VNarrowS
	VNarrowU
	VExtendLowS
	VExtendLowU
	VExtendHighS
	VExtendHighU
	VAddPairsS
	VAddPairsU
	VFAdd
	VFSub
	VFMul
	VFDiv
	VFMin
	VFMax
	VFPMin
	VFPMax
	VFAbs
	VFNeg
	VFSqrt
	VFCeil
	VFFloor
	VFTrunc
	VFNearest
	VFEq
	VFNe
	VFLt
	VFLe
	VToIntSatS // to I32x4; the shape is that of the operand
	VToIntSatU
	VFromIntS // from the low lanes of I32x4
	VFromIntU
	VPromote
	VDemote

	Jump
	Branch // to successor 0 if the condition is true, else to successor 1
	Switch // on an unsigned I32; see Func.Cases
	Return
	Trap

	NumOps
)

// IsLowered reports whether only lowering makes the operation.
func (op Op) IsLowered() bool { return Context <= op && op <= ReturnAddress || op == CallForeign }

// LineSize is the bytes that CopyLine and FillLine write, with the widest accesses that a CPU has.
const LineSize = 64

// OpInfo describes an operation.
type OpInfo struct {
	Name string

	// Form gives the types as "operands:result", one letter each.
	//
	//	T  the same member of Types throughout    U  any member of Others
	//	w  I32    l  I64    s  F32    d  F64    v  V128    L  the shape's lane type
	//	A  address type of memory or table Aux    B  that of memory or table Imm
	//	N  the narrower of A and B                E  type of global Aux, or of table Aux's elements
	//	r  FuncRef    e  ExnRef                   *  whatever a signature says
	Form          string
	Types, Others TypeSet
	Shapes        ShapeSet

	Aux, Imm Entity // what those fields of Inst mean
	Traits   Traits
}

// Entity says what an instruction's Aux or Imm field refers to.
type Entity uint8

// The entities.
const (
	NoEntity Entity = iota
	Number          // a constant, offset, lane or result number
	OfMemory
	OfTable
	OfGlobal
	OfSegment
	OfElem
	OfFunc
	OfSig
	OfSlot
	OfData
	OfTag
	OfTrap
)

// Traits are the facts about an operation that passes go by.
type Traits uint8

// The traits.
const (
	Commutes Traits = 1 << iota
	Reads           // depends on state outside the function's values
	Writes          // changes such state
	Traps           // may stop the program, unless the instruction is Safe
	Calls
	Terminates
	Pinned // has no effect, but cannot move or merge
)

// TypeSet is a set of types.
type TypeSet uint16

// Has reports whether t is in the set.
func (s TypeSet) Has(t Type) bool { return s>>t&1 != 0 }

// ShapeSet is a set of shapes.
type ShapeSet uint8

// Has reports whether shape is in the set.
func (s ShapeSet) Has(shape Shape) bool { return s>>shape&1 != 0 }

const (
	ints    TypeSet = 1<<I32 | 1<<I64
	floats  TypeSet = 1<<F32 | 1<<F64
	refs    TypeSet = 1<<Tuple - 1<<FuncRef
	numbers         = ints | floats | 1<<V128
	values          = numbers | refs

	narrowLanes ShapeSet = 1<<I8x16 | 1<<I16x8
	smallLanes           = narrowLanes | 1<<I32x4
	intLanes             = smallLanes | 1<<I64x2
	wideLanes            = intLanes &^ (1 << I8x16)
	floatLanes  ShapeSet = 1<<F32x4 | 1<<F64x2
	anyLanes             = intLanes | floatLanes

	anything = Reads | Writes | Traps | Calls
)

func scalar(name, form string, types TypeSet, traits Traits) OpInfo {
	return OpInfo{Name: name, Form: form, Types: types, Traits: traits}
}

func convert(name string, from, to TypeSet, traits Traits) OpInfo {
	return OpInfo{Name: name, Form: "U:T", Types: to, Others: from, Traits: traits}
}

func load(name string, types TypeSet) OpInfo {
	return OpInfo{Name: name, Form: "A:T", Types: types, Aux: OfMemory, Imm: Number, Traits: Reads | Traps}
}

func store(name string, types TypeSet) OpInfo {
	return OpInfo{Name: name, Form: "AT:", Types: types, Aux: OfMemory, Imm: Number, Traits: Writes | Traps}
}

func about(name, form string, aux, imm Entity, traits Traits) OpInfo {
	return OpInfo{Name: name, Form: form, Aux: aux, Imm: imm, Traits: traits}
}

func vector(name, form string, shapes ShapeSet, traits Traits) OpInfo {
	return OpInfo{Name: name, Form: form, Shapes: shapes, Traits: traits}
}

func lane(name, form string, shapes ShapeSet) OpInfo {
	return OpInfo{Name: name, Form: form, Shapes: shapes, Aux: Number}
}

var ops = [256]OpInfo{
	Invalid: {Name: "invalid"},
	Param:   scalar("param", "*:T", values, Pinned),
	Const:   {Name: "const", Form: ":T", Types: values, Imm: Number},
	Result:  {Name: "result", Form: "*:T", Types: values, Aux: Number, Traits: Pinned},
	Select:  scalar("select", "wTT:T", values, 0),

	Add:       scalar("add", "TT:T", ints, Commutes),
	Sub:       scalar("sub", "TT:T", ints, 0),
	Mul:       scalar("mul", "TT:T", ints, Commutes),
	MulHighS:  scalar("mul_high_s", "ll:l", 0, Commutes),
	MulHighU:  scalar("mul_high_u", "ll:l", 0, Commutes),
	DivS:      scalar("div_s", "TT:T", ints, Traps),
	DivU:      scalar("div_u", "TT:T", ints, Traps),
	RemS:      scalar("rem_s", "TT:T", ints, Traps),
	RemU:      scalar("rem_u", "TT:T", ints, Traps),
	And:       scalar("and", "TT:T", ints, Commutes),
	Or:        scalar("or", "TT:T", ints, Commutes),
	Xor:       scalar("xor", "TT:T", ints, Commutes),
	Shl:       scalar("shl", "TT:T", ints, 0),
	ShrS:      scalar("shr_s", "TT:T", ints, 0),
	ShrU:      scalar("shr_u", "TT:T", ints, 0),
	Rotl:      scalar("rotl", "TT:T", ints, 0),
	Rotr:      scalar("rotr", "TT:T", ints, 0),
	Clz:       scalar("clz", "T:T", ints, 0),
	Ctz:       scalar("ctz", "T:T", ints, 0),
	Popcnt:    scalar("popcnt", "T:T", ints, 0),
	Extend8S:  scalar("extend8_s", "T:T", ints, 0),
	Extend16S: scalar("extend16_s", "T:T", ints, 0),
	Extend32S: scalar("extend32_s", "l:l", 0, 0),

	Eq:     scalar("eq", "TT:w", ints, Commutes),
	Ne:     scalar("ne", "TT:w", ints, Commutes),
	LtS:    scalar("lt_s", "TT:w", ints, 0),
	LeS:    scalar("le_s", "TT:w", ints, 0),
	GtS:    scalar("gt_s", "TT:w", ints, 0),
	GeS:    scalar("ge_s", "TT:w", ints, 0),
	LtU:    scalar("lt_u", "TT:w", ints, 0),
	LeU:    scalar("le_u", "TT:w", ints, 0),
	GtU:    scalar("gt_u", "TT:w", ints, 0),
	GeU:    scalar("ge_u", "TT:w", ints, 0),
	IsNull: scalar("is_null", "T:w", refs, 0),

	FAdd:      scalar("fadd", "TT:T", floats, Commutes),
	FSub:      scalar("fsub", "TT:T", floats, 0),
	FMul:      scalar("fmul", "TT:T", floats, Commutes),
	FDiv:      scalar("fdiv", "TT:T", floats, 0),
	FMin:      scalar("fmin", "TT:T", floats, Commutes),
	FMax:      scalar("fmax", "TT:T", floats, Commutes),
	FCopysign: scalar("fcopysign", "TT:T", floats, 0),
	FAbs:      scalar("fabs", "T:T", floats, 0),
	FNeg:      scalar("fneg", "T:T", floats, 0),
	FSqrt:     scalar("fsqrt", "T:T", floats, 0),
	FCeil:     scalar("fceil", "T:T", floats, 0),
	FFloor:    scalar("ffloor", "T:T", floats, 0),
	FTrunc:    scalar("ftrunc", "T:T", floats, 0),
	FNearest:  scalar("fnearest", "T:T", floats, 0),
	FEq:       scalar("feq", "TT:w", floats, Commutes),
	FNe:       scalar("fne", "TT:w", floats, Commutes),
	FLt:       scalar("flt", "TT:w", floats, 0),
	FLe:       scalar("fle", "TT:w", floats, 0),

	Wrap:      scalar("wrap", "l:w", 0, 0),
	ExtendS:   scalar("extend_s", "w:l", 0, 0),
	ExtendU:   scalar("extend_u", "w:l", 0, 0),
	ToIntS:    convert("to_int_s", floats, ints, Traps),
	ToIntU:    convert("to_int_u", floats, ints, Traps),
	ToIntSatS: convert("to_int_sat_s", floats, ints, 0),
	ToIntSatU: convert("to_int_sat_u", floats, ints, 0),
	FromIntS:  convert("from_int_s", ints, floats, 0),
	FromIntU:  convert("from_int_u", ints, floats, 0),
	Promote:   scalar("promote", "s:d", 0, 0),
	Demote:    scalar("demote", "d:s", 0, 0),
	Bitcast:   convert("bitcast", ints|floats|refs, ints|floats|refs, 0), // between different types of one size

	Load:    load("load", values),
	Load8S:  load("load8_s", ints),
	Load8U:  load("load8_u", ints),
	Load16S: load("load16_s", ints),
	Load16U: load("load16_u", ints),
	Load32S: load("load32_s", 1<<I64),
	Load32U: load("load32_u", 1<<I64),
	Store:   store("store", values),
	Store8:  store("store8", ints),
	Store16: store("store16", ints),
	Store32: store("store32", 1<<I64),

	MemorySize:  about("memory_size", ":A", OfMemory, 0, Reads),
	MemoryGrow:  about("memory_grow", "A:A", OfMemory, 0, Reads|Writes),
	MemoryCopy:  about("memory_copy", "ABN:", OfMemory, OfMemory, Reads|Writes|Traps),
	MemoryFill:  about("memory_fill", "AwA:", OfMemory, 0, Writes|Traps),
	MemoryInit:  about("memory_init", "Aww:", OfMemory, OfSegment, Reads|Writes|Traps),
	SegmentDrop: about("segment_drop", ":", OfSegment, 0, Writes),
	GlobalGet:   about("global_get", ":E", OfGlobal, 0, Reads),
	GlobalSet:   about("global_set", "E:", OfGlobal, 0, Writes),
	TableGet:    about("table_get", "A:E", OfTable, 0, Reads|Traps),
	TableSet:    about("table_set", "AE:", OfTable, 0, Writes|Traps),
	TableSize:   about("table_size", ":A", OfTable, 0, Reads),
	TableGrow:   about("table_grow", "EA:A", OfTable, 0, Reads|Writes),
	TableFill:   about("table_fill", "AEA:", OfTable, 0, Writes|Traps),
	TableCopy:   about("table_copy", "ABN:", OfTable, OfTable, Reads|Writes|Traps),
	TableInit:   about("table_init", "Aww:", OfTable, OfElem, Reads|Writes|Traps),
	ElemDrop:    about("elem_drop", ":", OfElem, 0, Writes),
	RefFunc:     about("ref_func", ":r", OfFunc, 0, 0),

	NewException:   about("exception", "*:e", OfTag, 0, Reads),
	ExceptionIs:    about("exception_is", "e:w", OfTag, 0, Reads|Traps),
	ExceptionField: {Name: "exception_field", Form: "e:T", Types: values, Aux: OfTag, Imm: Number, Traits: Reads | Traps},
	Throw:          about("throw", "e:", 0, 0, Reads|Writes|Traps),

	SlotAddr:      about("slot_addr", ":l", OfSlot, 0, 0),
	DataAddr:      about("data_addr", ":l", OfData, 0, 0),
	FuncAddr:      about("func_addr", ":l", OfFunc, 0, 0),
	Context:       about("context", ":l", 0, 0, 0),
	ReturnAddress: about("return_address", ":l", 0, 0, 0),
	CopyLine:      about("copy_line", "ll:", 0, 0, Reads|Writes),
	FillLine:      about("fill_line", "lv:", 0, 0, Writes),

	Call:         about("call", "*:*", OfFunc, 0, anything),
	CallIndirect: about("call_indirect", "B*:*", OfSig, OfTable, anything),
	CallRef:      about("call_ref", "r*:*", OfSig, 0, anything),
	CallPtr:      about("call_ptr", "l*:*", OfSig, 0, anything),
	CallForeign:  about("call_foreign", "ll*:*", OfSig, 0, anything),
	TrapIf:       about("trap_if", "w:", OfTrap, 0, Traps),

	VSplat:       vector("vsplat", "L:v", anyLanes, 0),
	VFromScalar:  vector("vfrom_scalar", "L:v", anyLanes&^narrowLanes, 0),
	VExtract:     lane("vextract", "v:L", anyLanes),
	VExtractS:    lane("vextract_s", "v:L", narrowLanes),
	VReplace:     lane("vreplace", "vL:v", anyLanes),
	VShuffle:     vector("vshuffle", "vvv:v", 0, 0),
	VSwizzle:     vector("vswizzle", "vv:v", 0, 0),
	VNot:         vector("vnot", "v:v", 0, 0),
	VAnd:         vector("vand", "vv:v", 0, Commutes),
	VAndNot:      vector("vand_not", "vv:v", 0, 0),
	VOr:          vector("vor", "vv:v", 0, Commutes),
	VXor:         vector("vxor", "vv:v", 0, Commutes),
	VBitselect:   vector("vbitselect", "vvv:v", 0, 0),
	VAnyTrue:     vector("vany_true", "v:w", 0, 0),
	VAllTrue:     vector("vall_true", "v:w", intLanes, 0),
	VBitmask:     vector("vbitmask", "v:w", intLanes, 0),
	VAdd:         vector("vadd", "vv:v", intLanes, Commutes),
	VSub:         vector("vsub", "vv:v", intLanes, 0),
	VMul:         vector("vmul", "vv:v", wideLanes, Commutes),
	VAddSatS:     vector("vadd_sat_s", "vv:v", narrowLanes, Commutes),
	VAddSatU:     vector("vadd_sat_u", "vv:v", narrowLanes, Commutes),
	VSubSatS:     vector("vsub_sat_s", "vv:v", narrowLanes, 0),
	VSubSatU:     vector("vsub_sat_u", "vv:v", narrowLanes, 0),
	VMinS:        vector("vmin_s", "vv:v", smallLanes, Commutes),
	VMinU:        vector("vmin_u", "vv:v", smallLanes, Commutes),
	VMaxS:        vector("vmax_s", "vv:v", smallLanes, Commutes),
	VMaxU:        vector("vmax_u", "vv:v", smallLanes, Commutes),
	VAvgrU:       vector("vavgr_u", "vv:v", narrowLanes, Commutes),
	VQ15MulrSatS: vector("vq15mulr_sat_s", "vv:v", 1<<I16x8, Commutes),
	VDotS:        vector("vdot_s", "vv:v", 1<<I32x4, Commutes),
	VAbs:         vector("vabs", "v:v", intLanes, 0),
	VNeg:         vector("vneg", "v:v", intLanes, 0),
	VPopcnt:      vector("vpopcnt", "v:v", 1<<I8x16, 0),
	VShl:         vector("vshl", "vw:v", intLanes, 0),
	VShrS:        vector("vshr_s", "vw:v", intLanes, 0),
	VShrU:        vector("vshr_u", "vw:v", intLanes, 0),
	VEq:          vector("veq", "vv:v", intLanes, Commutes),
	VNe:          vector("vne", "vv:v", intLanes, Commutes),
	VLtS:         vector("vlt_s", "vv:v", intLanes, 0),
	VLeS:         vector("vle_s", "vv:v", intLanes, 0),
	VLtU:         vector("vlt_u", "vv:v", smallLanes, 0),
	VLeU:         vector("vle_u", "vv:v", smallLanes, 0),
	VNarrowS:     vector("vnarrow_s", "vv:v", narrowLanes, 0),
	VNarrowU:     vector("vnarrow_u", "vv:v", narrowLanes, 0),
	VExtendLowS:  vector("vextend_low_s", "v:v", wideLanes, 0),
	VExtendLowU:  vector("vextend_low_u", "v:v", wideLanes, 0),
	VExtendHighS: vector("vextend_high_s", "v:v", wideLanes, 0),
	VExtendHighU: vector("vextend_high_u", "v:v", wideLanes, 0),
	VAddPairsS:   vector("vadd_pairs_s", "v:v", 1<<I16x8|1<<I32x4, 0),
	VAddPairsU:   vector("vadd_pairs_u", "v:v", 1<<I16x8|1<<I32x4, 0),
	VFAdd:        vector("vfadd", "vv:v", floatLanes, Commutes),
	VFSub:        vector("vfsub", "vv:v", floatLanes, 0),
	VFMul:        vector("vfmul", "vv:v", floatLanes, Commutes),
	VFDiv:        vector("vfdiv", "vv:v", floatLanes, 0),
	VFMin:        vector("vfmin", "vv:v", floatLanes, Commutes),
	VFMax:        vector("vfmax", "vv:v", floatLanes, Commutes),
	VFPMin:       vector("vfpmin", "vv:v", floatLanes, 0),
	VFPMax:       vector("vfpmax", "vv:v", floatLanes, 0),
	VFAbs:        vector("vfabs", "v:v", floatLanes, 0),
	VFNeg:        vector("vfneg", "v:v", floatLanes, 0),
	VFSqrt:       vector("vfsqrt", "v:v", floatLanes, 0),
	VFCeil:       vector("vfceil", "v:v", floatLanes, 0),
	VFFloor:      vector("vffloor", "v:v", floatLanes, 0),
	VFTrunc:      vector("vftrunc", "v:v", floatLanes, 0),
	VFNearest:    vector("vfnearest", "v:v", floatLanes, 0),
	VFEq:         vector("vfeq", "vv:v", floatLanes, Commutes),
	VFNe:         vector("vfne", "vv:v", floatLanes, Commutes),
	VFLt:         vector("vflt", "vv:v", floatLanes, 0),
	VFLe:         vector("vfle", "vv:v", floatLanes, 0),
	VToIntSatS:   vector("vto_int_sat_s", "v:v", floatLanes, 0),
	VToIntSatU:   vector("vto_int_sat_u", "v:v", floatLanes, 0),
	VFromIntS:    vector("vfrom_int_s", "v:v", floatLanes, 0),
	VFromIntU:    vector("vfrom_int_u", "v:v", floatLanes, 0),
	VPromote:     vector("vpromote", "v:v", 1<<F64x2, 0),
	VDemote:      vector("vdemote", "v:v", 1<<F32x4, 0),

	Jump:   about("jump", ":", 0, 0, Terminates),
	Branch: about("branch", "w:", 0, 0, Terminates),
	Switch: about("switch", "w:", 0, 0, Terminates),
	Return: about("return", "*:", 0, 0, Terminates),
	Trap:   about("trap", ":", OfTrap, 0, Terminates|Traps),
}

// Info returns the operation's row of the table.
func (op Op) Info() *OpInfo { return &ops[op] }

func (op Op) String() string { return ops[op].Name }

// Has reports whether the operation has any of the traits.
func (op Op) Has(traits Traits) bool { return ops[op].Traits&traits != 0 }
