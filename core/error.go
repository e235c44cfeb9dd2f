package core

import (
	"errors"
	"fmt"

	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/wasm"
)

// Error is a fault in the input.
type Error struct {
	Position
	Func    string // the enclosing function, if any
	Message string // what is wrong, and what was expected
	Source  string // the text of the offending line

	cause error
}

// Error returns the position and the message, followed for text input by the
// offending line and a caret.
func (e *Error) Error() string {
	return (&diag.Error{
		File: e.File, Offset: e.Offset, Line: e.Line, Column: e.Column,
		Func: e.Func, Message: e.Message, Source: e.Source,
	}).Error()
}

// Is reports that e is [errors.ErrUnsupported] if the input needs an enabled
// version of WebAssembly, but a part of it that Sinter lacks.
func (e *Error) Is(target error) bool {
	if target == errors.ErrUnsupported {
		target = wasm.ErrUnsupported
	}
	return errors.Is(e.cause, target)
}

// InternalError is a fault in the compiler: a pass failed, or left a function
// that Options.Verify found wrong.
type InternalError struct {
	Pass string
	Func string // empty if the pass was at work on the whole module
	Err  error
}

// Error names the pass and the function, and says what went wrong.
func (e *InternalError) Error() string {
	where := "pass " + e.Pass
	if e.Func != "" {
		where += ", function " + diag.Printable(e.Func)
	}
	return fmt.Sprintf("internal compiler error in %s: %v", where, e.Err)
}

// Unwrap returns e.Err.
func (e *InternalError) Unwrap() error { return e.Err }

// String returns file:line:column, or file:offset for binary input.
func (p Position) String() string {
	switch {
	case p.Line > 0:
		return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
	case p.Offset >= 0:
		return fmt.Sprintf("%s:%#x", p.File, p.Offset)
	}
	return p.File
}

// publicError turns a front end's complaint about the named input into an *Error.
func publicError(name string, err error) error {
	if e, ok := errors.AsType[*diag.Error](err); ok {
		return &Error{Position{name, e.Offset, e.Line, e.Column}, e.Func, e.Message, e.Source, err}
	}
	return err
}
