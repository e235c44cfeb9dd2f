package filetest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sinter/sinter/internal/ssa"
	"github.com/sinter/sinter/internal/ssa/sir"
)

type directive struct {
	line       int
	name, text string
}

var (
	// Anything that looks like a directive must be one, so that a typing mistake cannot pass.
	directiveLine = regexp.MustCompile(`^// *(?:(unchanged)$|([a-z_-]+(?: \d+)?|no remark):(.*))`)
	directiveName = regexp.MustCompile(`^(check|not|count \d+|unchanged|remark|no remark|option|run)$`)
	funcLine      = regexp.MustCompile(`^(export +)?(import +)?func +@`)
	patternPart   = regexp.MustCompile(`\{\{.*?\}\}|\*|\w+|.`)
	listItem      = regexp.MustCompile(`(?:\([^)]*\)|[^,])+`)
)

// readDirectives returns the directives of each function.
func readDirectives(src string, funcs int) ([][]directive, error) {
	all := make([][]directive, 0, funcs)
	var waiting []directive
	inBody, count := false, 0
	for i, line := range strings.Split(src, "\n") {
		line = strings.TrimSpace(line)
		code, comment, _ := strings.Cut(line, "//")
		if m := directiveLine.FindStringSubmatch("//" + comment); m != nil {
			d := directive{i + 1, m[1] + m[2], strings.TrimSpace(m[3])}
			if !directiveName.MatchString(d.name) {
				return nil, fmt.Errorf("%d: there is no directive %q", d.line, d.name)
			}
			waiting, count = append(waiting, d), count+1
		}
		if m := funcLine.FindStringSubmatch(code); m != nil {
			all, inBody = append(all, nil), m[2] == ""
		}
		if inBody {
			all[len(all)-1], waiting = append(all[len(all)-1], waiting...), nil
			inBody = !strings.HasSuffix(strings.TrimSpace(code), "}")
		}
	}
	switch {
	case len(waiting) > 0:
		return nil, fmt.Errorf("%d: the directive is neither in nor ahead of a function", waiting[0].line)
	case len(all) != funcs:
		return nil, errors.New("1: expected each function to start its own line")
	case count == 0:
		return nil, errors.New("1: the file has no directive")
	}
	return all, nil
}

func compilePattern(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, errors.New("expected a pattern")
	}
	parts := patternPart.FindAllString(pattern, -1)
	for i, part := range parts {
		if inner, ok := strings.CutPrefix(part, "{{"); ok {
			parts[i] = "(?:" + strings.TrimSuffix(inner, "}}") + ")"
		} else if part == "*" {
			parts[i] = ".*?"
		} else {
			parts[i] = regexp.QuoteMeta(part)
		}
	}
	isWord := regexp.MustCompile(`^\w+$`).MatchString
	if isWord(parts[0]) {
		parts = slices.Insert(parts, 0, `\b`)
	}
	if isWord(parts[len(parts)-1]) {
		parts = append(parts, `\b`)
	}
	return regexp.Compile("(?m)" + strings.Join(parts, ""))
}

// subject is a function under test.
type subject struct {
	before, after *ssa.Module
	index         uint32
	execute       Executor
	text          string
	checked       int // where in text the next check starts
	remarks       []string
}

func (s *subject) check(d directive) error {
	switch d.name {
	case "option":
		return nil
	case "run":
		return s.run(d.text)
	case "unchanged":
		if _, was, _ := strings.Cut(sir.PrintFunc(s.before.Funcs[s.index].Body), "\n"); was != s.text {
			return errors.New("the function changed")
		}
		return nil
	}
	pattern, err := compilePattern(d.text)
	if err != nil {
		return err
	}
	switch d.name {
	case "check":
		at := pattern.FindStringIndex(s.text[s.checked:])
		if at == nil {
			return errors.New("not found, or not in order")
		}
		s.checked += at[1]
	case "remark", "no remark":
		if made := slices.ContainsFunc(s.remarks, pattern.MatchString); made != (d.name == "remark") {
			return errors.New("the remarks are otherwise")
		}
	default:
		want, _ := strconv.Atoi(strings.TrimPrefix(d.name, "count ")) // 0 for "not"
		if got := len(pattern.FindAllStringIndex(s.text, -1)); got != want {
			return fmt.Errorf("found %d times", got)
		}
	}
	return nil
}

func parseConsts(text string, types []ssa.Type) ([]ssa.Bits, error) {
	items := listItem.FindAllString(strings.TrimSpace(text), -1)
	if len(items) != len(types) {
		return nil, fmt.Errorf("expected constants of the types %v", types)
	}
	consts := make([]ssa.Bits, len(types))
	for i, t := range types {
		var err error
		if consts[i], err = sir.ParseConst(t, items[i]); err != nil {
			return nil, err
		}
	}
	return consts, nil
}

func describe(results []ssa.Bits, types []ssa.Type, trap ssa.TrapKind) string {
	if trap != ssa.NoTrap {
		return "trap " + trap.String()
	}
	texts := make([]string, len(results))
	for i, bits := range results {
		texts[i] = sir.FormatConst(types[i], bits)
	}
	return strings.Join(texts, ", ")
}

func (s *subject) run(text string) error {
	if s.execute == nil {
		return errors.New("the test's Config has no Execute")
	}
	sig := s.before.FuncSig(s.index)
	argText, want, hasWant := strings.Cut(text, "->")
	args, err := parseConsts(argText, sig.Params)
	if err != nil {
		return err
	}
	if want = strings.TrimSpace(want); hasWant && !strings.HasPrefix(want, "trap ") {
		results, err := parseConsts(want, sig.Results)
		if err != nil {
			return err
		}
		want = describe(results, sig.Results, ssa.NoTrap)
	}
	var wantState string
	for i, m := range []*ssa.Module{s.before, s.after} {
		when := [...]string{"before", "after"}[i]
		results, trap, state, err := s.execute(m, s.index, args)
		if err != nil {
			return fmt.Errorf("%s the pass: %w", when, err)
		}
		got := describe(results, sig.Results, trap)
		if i == 0 {
			if wantState = state; !hasWant {
				want = got
			}
		}
		if got != want {
			return fmt.Errorf("%s the pass it gives %s, expected %s", when, got, want)
		}
		if state != wantState {
			return fmt.Errorf("the pass changed the final state from\n%sto\n%s", wantState, state)
		}
	}
	return nil
}
