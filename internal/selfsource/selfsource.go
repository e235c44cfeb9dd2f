// Package selfsource carries the compiler's own source from the root package,
// which embeds it, to package wasmbuild, which builds it for WebAssembly.
package selfsource

import "io/fs"

// Files is the source that this program was built from, if it links the root package.
var Files fs.FS
