package main

import (
	"strings"

	"github.com/sinter/sinter/host/wasi"
)

// parseDirs reads the values of --dir.
func parseDirs(values []string) ([]wasi.Dir, error) {
	var dirs []wasi.Dir
	for _, value := range values {
		path, guest, renamed := strings.Cut(value, "::")
		if path == "" || renamed && guest == "" {
			return nil, usagef("invalid --dir %q: expected HOST or HOST::GUEST", value)
		}
		dirs = append(dirs, wasi.Dir{Host: path, Guest: guest})
	}
	return dirs, nil
}
