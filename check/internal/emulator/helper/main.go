// Helper answers the requests of package remote, from its input to its output.
// The checker builds it for another CPU, and runs it under QEMU.
package main

import (
	"encoding/gob"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/sinter/sinter/check/internal/emulator/remote"
	"github.com/sinter/sinter/host"
	"github.com/sinter/sinter/internal/rt/vm"
)

func main() {
	runtime.GOMAXPROCS(1) // under an emulator, idle threads cost more than they give
	debug.SetGCPercent(1000)
	vm.Recycle = true
	requests, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	var reply remote.Reply
	if err := host.CheckNative(); err != nil {
		reply.Error = err.Error()
	}
	for replies.Encode(reply) == nil {
		var request remote.Request
		if requests.Decode(&request) != nil {
			return
		}
		reply = request.Serve()
	}
}
