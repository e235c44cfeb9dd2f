//go:build !amd64 && !arm64

package inprocess

import "github.com/sinter/sinter/internal/mach"

var target mach.Target
