//go:build !unix && !windows

package main

// tidyOnSignal has nothing to do where there are no signals.
func tidyOnSignal() {}
