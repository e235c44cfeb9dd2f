// Package host runs WebAssembly and Sinter's IR inside a Go program, without cgo.
//
// [Compile] turns a program into a [Module], which any number of goroutines may
// instantiate any number of times. Instances live in a [Store], which one goroutine
// at a time may use, and which Close frees. A guest reaches nothing but its
// [Imports]: functions written in Go ([NewFunc], [Wrap]), and what other instances
// of the store export. Package wasi supplies the system interface.
//
// A call ends with a [*Trap] if the guest traps, overflows its stack, or is still
// running when the call's context is done. The store stays usable.
// It ends with an [*Exception] if the guest throws one and does not catch it.
//
// To start sooner, keep machine code on disk ([WithCache]) or in the program ([LoadPrecompiled]).
//
// Guests run as machine code where [CheckNative] says so, and are interpreted elsewhere.
//
// # Values
//
// [Func.Call], tables and globals take and return these Go types. Any Go integer that
// fits, signed or unsigned, will do as an argument for i32 and i64.
//
//	i32  int32      f32  float32      v128  Vector
//	i64  int64      f64  float64      funcref  *Func      externref  Ref
//	exnref  *Exception
//
// [NewFunc] and [Func.CallStack] use a stack of 64-bit slots instead. An i32 or f32 is
// in the low half of its slot, a float is its bits, and a v128 takes two slots, low
// half first. Zero is the null reference.
package host
