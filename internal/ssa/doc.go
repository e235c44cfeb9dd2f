// Package ssa is the compiler's spine: typed values in blocks with parameters.
//
// A [Func] holds no pointers to its parts. Values and blocks are 32-bit handles
// into slices, so a pass keeps its own facts in slices with the same indices,
// and a worker reuses one Func for every function that it compiles.
//
// Invariants, which [Verify] checks:
//   - Each block ends in its only terminator. The entry block has no predecessor,
//     and its parameters are the function's.
//   - A definition dominates its uses. Constants belong to no block, are unique
//     within a function, and keep no use list.
//   - A block parameter's operands are its arguments, one for each incoming edge.
//   - The results of a call with several of them are Result instructions that
//     follow it directly.
//
// Control flow may be irreducible. One table, in optable.go, gives each operation's
// types and effects.
package ssa
