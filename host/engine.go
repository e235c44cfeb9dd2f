package host

import (
	"github.com/sinter/sinter/host/internal/native"
	"github.com/sinter/sinter/internal/rt/vm"
)

func init() { vm.SystemGrants = native.SystemGrants }
