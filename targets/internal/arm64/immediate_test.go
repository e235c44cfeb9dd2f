package arm64

import (
	"math/bits"
	"math/rand/v2"
	"testing"
)

// The architecture has 5,334 logical immediates of 64 bits, and 1,302 of 32.
func TestEveryMaskIsFoundAndNothingElse(t *testing.T) {
	for w, count := range map[width]int{single: 1302, double: 5334} {
		masks := map[uint64]bool{}
		for element := 2; element <= bitsOf(w); element *= 2 {
			for ones := 1; ones < element; ones++ {
				n := uint64(0)
				for at := 0; at < 64; at += element {
					n |= (1<<ones - 1) << at
				}
				for by := range element {
					masks[truncate(int64(bits.RotateLeft64(n, by)), w)] = true
				}
			}
		}
		if len(masks) != count {
			t.Fatalf("listed %d masks, want %d", len(masks), count)
		}
		r := rand.New(rand.NewPCG(1, 2))
		for mask := range masks {
			for _, n := range []uint64{mask, mask ^ 1<<r.IntN(bitsOf(w)), truncate(int64(mask*0x10001), w), 0} {
				fields, ok := maskField(n, w)
				if ok != masks[n] || ok && (decoded{word: bySF[w] | fields}).mask() != n {
					t.Fatalf("%#x at width %d: got %#x, %v", n, w, fields, ok)
				}
			}
		}
	}
}
