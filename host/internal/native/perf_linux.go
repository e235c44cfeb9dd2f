//go:build linux && (amd64 || arm64)

package native

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/sinter/sinter/internal/diag"
	"github.com/sinter/sinter/internal/ssa"
)

var perfMapLock sync.Mutex

// writePerfMap adds the program's functions to the file in which perf looks for their names.
func (p *program) writePerfMap(lowered *ssa.Module) error {
	perfMapLock.Lock()
	defer perfMapLock.Unlock()
	file, err := os.OpenFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_APPEND|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for _, f := range p.image.Funcs {
		fmt.Fprintf(out, "%x %x %s\n", p.address(f.Index), f.TextSize, diag.Printable(lowered.FuncName(f.Index)))
	}
	return errors.Join(out.Flush(), file.Close())
}
