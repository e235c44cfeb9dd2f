package inprocess

import "github.com/sinter/sinter/targets/internal/amd64"

var target = amd64.InProcess
