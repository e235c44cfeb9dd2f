package check

// Verdict is the result of a comparison.
type Verdict string

// The verdicts.
const (
	// Equal means that every level made every call, of which there was at least one,
	// and that nothing differed from a reference that may not.
	Equal Verdict = "equal"
	// Different means that there is a fault in the compiler, or in a reference.
	Different Verdict = "mismatch"
	// Inconclusive means that nothing differed, but not all could be compared.
	Inconclusive Verdict = "inconclusive"
	// NotRun is the verdict of a [Run] on an engine that could not take the program.
	NotRun Verdict = "not run"
)

// Report is the result of checking a program.
type Report struct {
	File    string  `json:"file"`
	Target  string  `json:"target"`
	Verdict Verdict `json:"verdict"`
	// Calls is how many calls of exports were compared, as far as any mismatch.
	// A start function counts as one if there is nothing else to call.
	Calls int `json:"calls"`
	// Doubts say what could not be compared, and why. Any makes the verdict other than Equal.
	Doubts []string `json:"doubts,omitempty"`

	References []Run `json:"references"`
	Levels     []Run `json:"levels"`

	// Mismatch is set if the verdict is Different.
	Mismatch *Mismatch `json:"mismatch,omitempty"`
}

// Run is what one engine made of a program.
type Run struct {
	// Name is a level, such as "-O2", or a reference: "interpreter under wazero", "wazero"
	// or "wasmtime"; and where those fail, "interpreter" or "wazero compiler".
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason,omitempty"` // for any verdict but Equal
	Seconds float64 `json:"seconds"`
}

// Mismatch describes the first difference that a check found.
type Mismatch struct {
	// Want and Got name the runs that differ, and Diff shows how. If the compiler
	// itself failed, Want is empty and Diff is its error.
	Want string `json:"want"`
	Got  string `json:"got"`
	Diff string `json:"diff"`

	// Pass is the first pass that went wrong: one of [core.Passes], or "codegen" for
	// select and emit, between which nothing can be run. Func is the function that it
	// spoilt. Either is empty if it could not be found.
	Pass string `json:"pass"`
	Func string `json:"func"`

	// Reproducer is a program that shows the fault, with the calls to make. Give it to
	// [Checker.Check] under a name like ReproducerName, with the same options.
	Reproducer     []byte `json:"-"`
	ReproducerName string `json:"reproducer"`
	// Instructions is the size of the reproducer, which was shrunk from InputInstructions.
	Instructions      int `json:"instructions"`
	InputInstructions int `json:"inputInstructions"`
}

// Summary is the result of checking generated programs.
type Summary struct {
	Target string `json:"target"`
	Seed   uint64 `json:"seed"`
	// Verdict is the worst of all the programs'.
	Verdict Verdict `json:"verdict"`
	// Programs is how many were checked, and Inconclusive how many of them were so.
	Programs     int `json:"programs"`
	Inconclusive int `json:"inconclusive"`

	// Doubt is the first of the first inconclusive program's, after its name.
	Doubt string `json:"doubt,omitempty"`

	References []Tally `json:"references"`

	// Failure is the report on the first program that showed a mismatch, if any did. That
	// is the last that counts in Programs.
	Failure *Report `json:"failure,omitempty"`
}

// Tally says how much use a reference was.
type Tally struct {
	Name     string `json:"name"`
	Finished int    `json:"finished"`         // programs
	Reason   string `json:"reason,omitempty"` // for the first that it did not finish, or did not agree on
}
