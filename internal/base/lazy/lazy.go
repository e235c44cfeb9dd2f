// Package lazy builds a package's table when it is first needed.
//
// An init function, or a package-level sync.OnceValue, has the linker keep all the code that the
// table refers to, in every program that imports the package. A [Value] keeps it only in those that use it.
package lazy

import "sync"

// Value is a value that is built once. Its zero value is ready for use.
type Value[T any] struct {
	once  sync.Once
	value T
}

// Get returns the value. The first call has build make it.
func (v *Value[T]) Get(build func() T) T {
	v.once.Do(func() { v.value = build() })
	return v.value
}
