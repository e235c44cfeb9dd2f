package check

// A reproducer is a program with a script: in the IR a comment on the first line,
// and in a WebAssembly binary a custom section.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/ssa/sir"
	"github.com/sinter/sinter/internal/trial"
	"github.com/sinter/sinter/internal/wasm"
	"github.com/sinter/sinter/internal/wasm/encode"
)

const (
	scriptComment = "// sinter.check "
	scriptSection = "sinter.check"
	scriptVersion = 1
)

// script is how to replay a reproducer.
type script struct {
	Version int  `json:"version"`
	Stress  bool `json:"stress,omitempty"` // also compile with --stress
	Brief   bool `json:"brief,omitempty"`  // code that does not finish is wrong
	trial.Plan
}

// readScript returns a reproducer's script, or nil for any other valid program.
func readScript(source []byte) (*script, error) {
	line, _, _ := bytes.Cut(bytes.TrimPrefix(source, []byte(diag.BOM)), []byte("\n"))
	text, found := bytes.CutPrefix(line, []byte(scriptComment))
	if !found {
		text, found = customSection(source, scriptSection)
	}
	if !found {
		return nil, nil
	}
	s := new(script)
	if err := json.Unmarshal(text, s); err != nil {
		return nil, fmt.Errorf("the reproducer's script is damaged: %w", err)
	}
	if s.Version != scriptVersion {
		return nil, fmt.Errorf("the reproducer's script has version %d: expected %d", s.Version, scriptVersion)
	}
	return s, nil
}

// customSection finds nothing in a source that is not a WebAssembly binary.
func customSection(source []byte, name string) (content []byte, found bool) {
	m, err := wasm.Decode(source, wasm.Features3)
	if err != nil {
		return nil, false
	}
	for _, section := range m.Customs {
		if section.Name == name {
			return section.Bytes, true
		}
	}
	return nil, false
}

// adopt takes a script for the plan. Machine code is kept from what the IR leaves undefined.
func (j *job) adopt(s *script) error {
	if len(s.Sessions) == 0 {
		return errors.New("the reproducer's script has no sessions")
	}
	for _, session := range s.Sessions {
		for _, call := range session.Calls {
			if _, err := call.Func(j.module); err != nil {
				return fmt.Errorf("the reproducer's script does not fit it: %w", err)
			}
		}
	}
	j.plan, j.stress, j.brief = &s.Plan, s.Stress, s.Brief
	if j.brief {
		j.timeout = min(j.timeout, briefTimeout)
	}
	if j.binary != nil {
		return nil
	}
	outcome, err := j.runInterpreter()
	if err == nil && outcome.Unfinished != "" {
		j.plan, j.doubts = new(trial.Plan), []string{"the script: " + outcome.Unfinished}
	}
	return err
}

// writeReproducer gives m the job's program: its binary if it has one, and otherwise its IR.
func (j *job) writeReproducer(m *Mismatch, stress bool) {
	text, _ := json.Marshal(script{scriptVersion, stress, j.brief, *j.plan})
	stem := strings.TrimSuffix(filepath.Base(j.name), filepath.Ext(j.name))
	stem = strings.TrimSuffix(stem, ".repro")
	stem = cmp.Or(strings.TrimLeft(stem, "-."), "input")
	if j.binary != nil {
		binary := encode.Split(j.binary).Join()
		if names, found := customSection(j.binary, "name"); found {
			binary.Custom("name", names)
		}
		m.ReproducerName, m.Reproducer = stem+".repro.wasm", *binary.Custom(scriptSection, text)
		return
	}
	m.ReproducerName = stem + ".repro.sir"
	m.Reproducer = fmt.Appendf(nil, "%s%s\n%s", scriptComment, text, sir.Print(j.module))
}
