package crossbuild

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestDamagedModuleIsNotUsed(t *testing.T) {
	name, sealed := filepath.Join(t.TempDir(), "core.wasm"), seal([]byte("module"))
	for size := range len(sealed) + 1 {
		os.WriteFile(name, sealed[:size], 0o666)
		if module, ok := readSealed(name); ok != (size == len(sealed)) || ok && string(module) != "module" {
			t.Errorf("with %d of %d bytes: got %q, %t", size, len(sealed), module, ok)
		}
	}
}

func TestEviction(t *testing.T) {
	for age, want := range map[time.Duration]int{0: 9, 2 * keptFor: keptEntries} {
		cache, now := t.TempDir(), time.Now()
		for i := range 9 {
			entry := filepath.Join(cache, fmt.Sprint(i))
			os.Mkdir(entry, 0o777)
			os.Chtimes(entry, now, now.Add(-age-time.Duration(i)*time.Minute))
		}
		evict(cache, now)
		if left, _ := os.ReadDir(cache); len(left) != want || left[0].Name() != "0" {
			t.Errorf("after %v: %v are left, want the latest %d", age, left, want)
		}
	}
}
