package ssa

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// Refinement narrows a reference type where a module meets others: in a signature,
// a table, an element list or a global. Values inside a function have none. The zero Refinement
// allows every reference.
type Refinement struct {
	NonNull bool
	Heap    Heap
}

// Heap says what a reference may point to. Apart from the constants, it is a
// digest that stands for the functions of one signature, in every module alike.
type Heap string

// The heaps that are not digests.
const (
	AnyHeap  Heap = ""
	NoHeap   Heap = "none" // holds nothing, so the reference is null
	SelfHeap Heap = "self" // within a signature, the functions of that signature
)

// Within reports whether outer allows every reference that r does.
func (r Refinement) Within(outer Refinement) bool {
	return (r.NonNull || !outer.NonNull) && (r.Heap == outer.Heap || r.Heap == NoHeap || outer.Heap == AnyHeap)
}

// Refinement returns that of parameter i, or past the parameters that of a result.
func (s *Sig) Refinement(i int) Refinement {
	if len(s.Refined) == 0 {
		return Refinement{}
	}
	return s.Refined[i]
}

// Refine sets a refinement, numbered as for [Sig.Refinement], once s has all its types.
func (s *Sig) Refine(i int, r Refinement) {
	if r == (Refinement{}) {
		return
	}
	if len(s.Refined) == 0 {
		s.Refined = make([]Refinement, len(s.Params)+len(s.Results))
	}
	s.Refined[i] = r
}

// Key returns a string that only equal signatures share.
func (s *Sig) Key() string {
	key := make([]byte, 0, 32)
	for _, types := range [][]Type{s.Params, s.Results} {
		for _, t := range types {
			key = append(key, byte(t))
		}
		key = append(key, byte(Void))
	}
	key = appendBool(key, s.Variadic)
	for _, r := range s.Refined {
		key = appendBool(key, r.NonNull)
		key = binary.AppendUvarint(key, uint64(len(r.Heap)))
		key = append(key, r.Heap...)
	}
	return string(key)
}

func appendBool(b []byte, x bool) []byte {
	if x {
		return append(b, 1)
	}
	return append(b, 0)
}

// Heap returns the heap of the functions that have the signature s. Being a
// digest, it stays short however deeply signatures refer to one another.
func (s *Sig) Heap() Heap {
	sum := sha256.Sum256([]byte(s.Key()))
	return Heap(hex.EncodeToString(sum[:]))
}
