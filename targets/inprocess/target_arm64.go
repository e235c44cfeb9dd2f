package inprocess

import "github.com/sinter/sinter/targets/internal/arm64"

var target = arm64.InProcess
