// Package sinter is the root of an optimizing compiler toolkit. Start at package
// core to compile, host to run, and check to test what was compiled.
package sinter
