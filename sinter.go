// Package sinter is the root of an optimizing compiler toolkit, and exports
// nothing. Start at package core to compile, host to run, and check to test
// what was compiled.
package sinter

import (
	"embed"

	"github.com/sinter/sinter/internal/selfsource"
)

// Only a package at the root can embed all of these.
//
//go:embed go.mod go.sum core host internal targets wasmbuild
var source embed.FS

func init() { selfsource.Files = source }
