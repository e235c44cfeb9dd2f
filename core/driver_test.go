package core

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sinter/sinter/internal/ssa"
)

// withPasses compiles a function "f" with a pipeline that reads it and then runs rows.
func withPasses(t *testing.T, options Options, rows ...passInfo) error {
	stage := mainStage(pipeline)
	saved := stage.passes
	defer func() { stage.passes = saved }()
	stage.passes = slices.Concat(saved, rows)
	for _, p := range saved {
		if p.level > O0 {
			options.Disable = append(options.Disable, p.name)
		}
	}
	_, err := Compile(t.Context(), "f.wat", []byte("(func (export \"f\") (result i32)\n  i32.const 1 i32.eqz)"), options)
	return err
}

func doing(name string, do func(*worker) bool) passInfo {
	return passInfo{name: name, level: O1, start: func(w *worker) step {
		return func() progress { return progress{changed: do(w)} }
	}}
}

func TestFaultsNameThePassAndTheFunction(t *testing.T) {
	for want, do := range map[string]func(*worker) bool{
		"oops":       func(*worker) bool { panic("oops") },
		"terminator": func(w *worker) bool { w.f.Remove(w.f.Last(ssa.Entry)); return true },
	} {
		err := withPasses(t, Options{Verify: true}, doing("faulty", do))
		if e, ok := errors.AsType[*InternalError](err); !ok || e.Pass != "faulty" || e.Func != "f" || !strings.Contains(e.Error(), want) {
			t.Errorf("got %v, want an internal error with %q", err, want)
		}
	}
}

func TestAPassRepeatsOnlyAfterAChange(t *testing.T) {
	for _, c := range []struct {
		changes bool
		disable []string
		runs    int
	}{{false, nil, 1}, {true, nil, 2}, {true, []string{"between"}, 1}, {true, []string{"first"}, 0}} {
		runs := 0
		count := func(*worker) bool { runs++; return false }
		again := doing("again", count)
		again.repeats = "first"
		err := withPasses(t, Options{Disable: c.disable}, doing("first", count), doing("between", func(*worker) bool { return c.changes }), again)
		if err != nil || runs != c.runs {
			t.Errorf("%+v: %d runs, error %v", c, runs, err)
		}
	}
}

// Each pass of a round changes the function a given number of times, and then finds nothing more.
func TestRoundsStopOnceNothingChanges(t *testing.T) {
	var ran []string
	changes := map[string]int{"a": 2, "b": 1}
	row := func(name, repeats string) passInfo {
		p := doing(name, func(*worker) bool {
			ran = append(ran, name)
			changes[name[:1]]--
			return changes[name[:1]] >= 0
		})
		p.repeats = repeats
		return p
	}
	err := withPasses(t, Options{}, row("a", ""), row("b", ""), row("a2", "a"), row("b2", "b"), row("a3", "a"), row("b3", "b"))
	if want := []string{"a", "b", "a2", "b2"}; err != nil || !slices.Equal(ran, want) {
		t.Errorf("ran %q with error %v, want %q", ran, err, want)
	}
}

func TestAnUnsettledPassRepeats(t *testing.T) {
	first := passInfo{name: "first", level: O1, start: func(*worker) step {
		return func() progress { return progress{unsettled: true} }
	}}
	repeated := false
	again := doing("again", func(*worker) bool { repeated = true; return false })
	again.repeats = "first"
	if err := withPasses(t, Options{}, first, again); err != nil || !repeated {
		t.Errorf("repeated: %v, error %v", repeated, err)
	}
}

func TestTheTableNamesOnlyItsOwnPasses(t *testing.T) {
	check := func(name string) {
		if name != "" && !slices.ContainsFunc(Passes(), func(p Pass) bool { return p.Name == name }) {
			t.Errorf("there is no pass %q", name)
		}
	}
	for _, s := range pipeline {
		check(s.serves)
		for _, p := range s.passes {
			check(p.repeats)
		}
	}
}

func TestRemarksAreLocated(t *testing.T) {
	var got []string
	err := withPasses(t, Options{OnRemark: func(r Remark) { got = append(got, r.String()) }}, doing("chatty", func(w *worker) bool {
		w.env.Declined(w.f.Pos(w.f.First(ssa.Entry)), "kept %d", 1)
		return false
	}))
	if want := []string{"f.wat:2:15: chatty: in f: kept 1"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
