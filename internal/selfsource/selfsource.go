// Package selfsource carries the compiler's own source from the root package,
// which embeds it, and builds it for other machines: WebAssembly, or an emulated CPU.
package selfsource

import "io/fs"

// Files is the source that this program was built from, if it links the root package.
var Files fs.FS
