//go:build linux && (amd64 || arm64)

package native

// Reserved returns the bytes in all mappings.
func Reserved() int64 { return reserved.Load() }
