// Package origin says what source the Sinter in this program was built from, and finds that
// source on disk. Stored machine code is known by the first, and package crossbuild needs the second.
//
// A program holds no source, only the digest that "make digest" last recorded. That is the truth
// for a version of the module, and is taken on trust for a clean commit. Any other build may have
// edits that the record lacks, so it looks at the disk:
//
//   - If it knows the folder that it was built from, and no file there is newer than the
//     executable, that folder is its source, whatever the record says. Another user's
//     folder must match the record, since its owner can give files any time.
//   - If there is a sign of an edit, it takes an identity that no other executable has.
//   - Otherwise, as under -trimpath far from any checkout, it has to trust the record.
package origin

import (
	_ "embed"
	"errors"
	"sync"
)

//go:embed digest.txt
var record string

const modulePath = "github.com/sinter/sinter"

// This is no sync.OnceValue, which would link it into programs that never ask.
var own struct {
	sync.Once
	build    *build
	identity string
	sure     bool
}

func resolve() {
	own.Do(func() {
		own.build = describeBuild()
		own.identity, own.sure = own.build.identify()
	})
}

// Identity names the source of this program's Sinter. It is the same in the
// command and in a program that imports that source.
func Identity() string {
	resolve()
	return own.identity
}

// Version returns the module that this program was built from, as path@version, or "" if no version is known to be its source.
func Version() string {
	resolve()
	return own.build.version
}

// identify also reports whether the identity rests on more than trust in the record.
func (b *build) identify() (identity string, sure bool) {
	if b.version != "" {
		return b.record, !b.stamped
	}
	private := b.record + "+" + b.executable
	switch home := b.scanHome(); {
	case home != nil && b.madeFrom(home):
		return home.digest, true
	case home != nil || b.modified:
		return private, true
	}
	if near := b.nearestCheckout(); near != nil && near.digest != b.record {
		return private, true
	}
	return b.record, false
}

// scanHome returns nil if the build's home is unknown, gone or closed to this user.
func (b *build) scanHome() *Tree {
	if b.home == "" {
		return nil
	}
	home, _ := scan(b.home)
	return home
}

// madeFrom reports whether the build's home is as it was when the executable was written.
func (b *build) madeFrom(home *Tree) bool {
	if home.foreign && home.digest != b.record {
		return false
	}
	return recordOf(home.Dir) == b.record && !home.changed.After(b.written)
}

func (b *build) nearestCheckout() *Tree {
	for _, dir := range b.checkouts() {
		if tree, err := scan(dir); err == nil {
			return tree
		}
	}
	return nil
}

// Errors of [Find].
var (
	ErrNotFound = errors.New("the source of this program's Sinter was not found: run it in its checkout, or name that in " + sourceVariable)
	ErrChanged  = errors.New(`the source of Sinter on disk is not what this program was built from: run "make digest" there, and build the program again`)
)

// Find returns a folder on this machine that holds this program's source.
func Find() (*Tree, error) {
	resolve()
	return own.build.find()
}

func (b *build) find() (*Tree, error) {
	home := b.scanHome()
	if home != nil && b.madeFrom(home) {
		return home, nil
	}
	if home != nil && b.version == "" {
		return nil, ErrChanged // nothing is left to show what the build had in it
	}
	tree := b.nearestCheckout()
	if tree == nil {
		return nil, ErrNotFound
	}
	mayBeReverted := b.modified && tree.changed.After(b.written)
	if tree.digest != b.record || mayBeReverted {
		return nil, ErrChanged
	}
	return tree, nil
}

// Fetched returns the tree of a folder into which the go command has downloaded [Version], and which it has verified.
func Fetched(dir string) (*Tree, error) { return scan(dir) }

// Stamp names the program that wrote an entry of a cache.
type Stamp struct {
	Main       string `json:"main"`       // the path of its main package
	Executable string `json:"executable"` // differs between any two builds that differ
	Sure       bool   `json:"sure"`       // of its Identity
}

// OwnStamp returns this program's stamp.
func OwnStamp() Stamp {
	resolve()
	return Stamp{own.build.main, own.build.executable, own.sure}
}

// Accepts reports whether a program may use what another with its [Identity] has written. If either has
// only the record to go by, and they are two builds of one program, the change may well be in Sinter.
func (s Stamp) Accepts(writer Stamp) bool {
	rebuilt := s.Main == writer.Main && s.Executable != writer.Executable
	return !rebuilt || s.Sure && writer.Sure
}
