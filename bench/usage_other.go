//go:build !linux

package main

import (
	"errors"
	"os"
)

// Counters and peak memory are measured only on Linux.

type event struct{ name string }

var hardwareEvents []event

func probe([]event) error                                  { return errors.ErrUnsupported }
func count(_ []event, run func() error) ([]float64, error) { return nil, run() }
func forgetPeak()                                          {}
func peakMegabytes(*os.ProcessState) float64               { return 0 }
