package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A program is an entry of the manifest. Its paths are relative to the corpus.
type program struct {
	Name         string
	Wasm         string
	Args         []string
	Dir          *struct{ Host, Guest string }
	Stdin        string
	StdoutSHA256 string `json:"stdout_sha256"`
	OutputFile   string `json:"output_file"`
	OutputSHA256 string `json:"output_sha256"`

	corpus string
}

// readManifest returns the named programs of a corpus, or all.
func readManifest(corpus string, names []string) ([]program, error) {
	path := filepath.Join(corpus, "manifest.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var all, chosen []program
	if err := json.Unmarshal(text, &all); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i := range all {
		all[i].corpus = corpus
	}
	if len(names) == 0 {
		return all, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(all, func(p program) bool { return p.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("%s has no program %q", path, name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// twin is the path of the native build of the same source.
func (p program) twin() string { return filepath.Join(p.corpus, "native", p.Name) }

func (p program) hasTwin() bool {
	_, err := os.Stat(p.twin())
	return err == nil
}
