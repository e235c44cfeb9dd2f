package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/sinter/sinter/host/wasi"
)

// parseDirs reads the values of --dir.
func parseDirs(values []string) ([]wasi.Dir, error) {
	var dirs []wasi.Dir
	for _, value := range values {
		dir, ok := parseDir(value)
		if !ok {
			return nil, usagef("invalid --dir %q: expected HOST or HOST::GUEST, and after it nothing but :ro", value)
		}
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

// parseDir reads HOST[::GUEST][:ro]. Any other colon in the last part is taken
// for a mistaken suffix, unless it is in the name of a folder that exists.
func parseDir(value string) (dir wasi.Dir, ok bool) {
	if host, guest, renamed := strings.Cut(value, "::"); renamed {
		dir.Host = host
		dir.Guest, dir.ReadOnly = strings.CutSuffix(guest, ":ro")
		return dir, dir.Host != "" && dir.Guest != "" && !strings.Contains(dir.Guest, ":")
	}
	dir.Host, dir.ReadOnly = strings.CutSuffix(value, ":ro")
	if strings.Contains(strings.TrimPrefix(dir.Host, filepath.VolumeName(dir.Host)), ":") {
		info, err := os.Stat(dir.Host)
		return dir, err == nil && info.IsDir()
	}
	return dir, dir.Host != ""
}
