// Package selfsource builds the compiler's own source, which the root package
// embeds, for other machines: WebAssembly, or an emulated CPU.
package selfsource
