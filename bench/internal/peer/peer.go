// Package peer gives other engines the command line of "sinter run".
package peer

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"
)

// A Command is a WASI command and what it is given.
type Command struct {
	Wasm []byte
	Args []string
	Env  []Pair // name and value
	Dirs []Pair // host and guest path

	last    time.Time
	timings map[string]float64
}

// A Pair is the two halves of a flag's value.
type Pair struct{ First, Second string }

// Done records that a phase has ended: "compile", "instantiate" or "run".
func (c *Command) Done(phase string) {
	now := time.Now()
	c.timings[phase], c.last = now.Sub(c.last).Seconds(), now
}

// Main parses the command line, calls run, and exits with the guest's status.
func Main(run func(*Command) (status int, err error)) {
	c := &Command{timings: map[string]float64{}}
	flags := flag.NewFlagSet("run", flag.ExitOnError)
	flags.Bool("no-cache", false, "accepted for Sinter's sake; a peer never caches")
	timings := flags.Bool("timings", false, "end stderr with the seconds that each phase took")
	flags.Func("env", "give the guest a variable, as `NAME=VALUE`", func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		c.Env = append(c.Env, Pair{name, value})
		return nil
	})
	flags.Func("dir", "give the guest a folder, as `HOST[::GUEST]`", func(text string) error {
		host, guest, renamed := strings.Cut(text, "::")
		if !renamed {
			guest = host
		}
		c.Dirs = append(c.Dirs, Pair{host, guest})
		return nil
	})
	if len(os.Args) > 1 && os.Args[1] == "run" {
		flags.Parse(os.Args[2:])
	}
	if c.Args = flags.Args(); len(c.Args) == 0 {
		fmt.Fprintf(os.Stderr, "usage: %s run [FLAG]... FILE [ARG]...\n", os.Args[0])
		flags.PrintDefaults()
		os.Exit(2)
	}
	var err error
	c.Wasm, err = os.ReadFile(c.Args[0])
	Check(err)
	c.last = time.Now()
	status, err := run(c)
	Check(err)
	if *timings {
		json.NewEncoder(os.Stderr).Encode(c.timings)
	}
	os.Exit(status)
}

// Check exits if there is an error.
func Check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
