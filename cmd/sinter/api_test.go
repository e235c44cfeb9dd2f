package main

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/sinter/sinter/core"
	"github.com/sinter/sinter/core/output"
	"github.com/sinter/sinter/internal/testing/promise"
	"github.com/sinter/sinter/targets"
)

func TestCommandLineIsRecorded(t *testing.T) {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, cmd := range newRoot().Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			add("%s --%s %s = %q", cmd.Name(), f.Name, f.Value.Type(), strings.ReplaceAll(f.DefValue, runtime.GOARCH, "the host's"))
			if f.Shorthand != "" {
				add("%s -%s is --%s", cmd.Name(), f.Shorthand, f.Name)
			}
		})
	}
	for _, name := range targets.Names() {
		add("target %s", name)
	}
	for name := range strings.SplitSeq(output.Names(), ", ") {
		add("format %s", name)
	}
	for _, pass := range core.Passes() {
		add("pass %s: --disable %t, --after %t", pass.Name, isOptional(pass), pass.LeavesIR)
	}
	add("status: failure %d, usage %d, trap %d", statusFailure, statusUsage, statusTrap)
	promise.Keep(t, "../../api/command.flags", lines)
}
