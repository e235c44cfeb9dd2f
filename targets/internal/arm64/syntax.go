package arm64

// The text of an instruction is decoded from its word, so a listing cannot
// disagree with the bytes. In a form's syntax, <Kf> is the register in field f,
// which is d, n, m or a, named as K says:
//
//	W X S D V  by that letter                R  w or x, by the top bit
//	F  b, h, s, d or q, by the width         G  w or x, by the width
//
// Other names in angle brackets are looked up in fieldTexts.

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// decoded is an instruction that is being listed.
type decoded struct {
	word   uint32
	width  width
	target string
}

func (d decoded) field(position, size int) int { return int(d.word >> position & (1<<size - 1)) }
func (d decoded) signed(position, size int) int {
	return d.field(position, size) - d.field(position+size-1, 1)<<size
}
func (d decoded) registerBits() int { return 32 << d.field(31, 1) }
func (d decoded) vectorByte() int   { return d.field(16, 3)<<5 | d.field(5, 5) }

// arrangement names the lanes of a whole vector, or of half of one.
func (d decoded) arrangement(w width, whole int) string {
	return fmt.Sprint(8<<whole>>w, "bhsd"[w:w+1])
}

// unlessZero formats an amount, and yields nothing if that is zero.
func unlessZero(format string, n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(format, n)
}

var extendNames = [...]string{"uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"}

var fieldTexts = map[string]func(d decoded) any{
	"target": func(d decoded) any { return d.target },
	"cond":   func(d decoded) any { return condNames[d.field(12, 4)] },
	"unless": func(d decoded) any { return condNames[d.field(12, 4)^1] },
	"when":   func(d decoded) any { return condNames[d.field(0, 4)] },
	"z":      func(d decoded) any { return [...]string{"z", "nz"}[d.field(24, 1)] },
	"bit":    func(d decoded) any { return d.field(31, 1)<<5 | d.field(19, 5) },
	"nzcv":   func(d decoded) any { return d.field(0, 4) },

	"imm5":  func(d decoded) any { return d.field(16, 5) },
	"imm12": func(d decoded) any { return fmt.Sprint(d.field(10, 12), unlessZero(", lsl #%d", 12*d.field(22, 1))) },
	"imm16": func(d decoded) any { return fmt.Sprint(d.field(5, 16), unlessZero(", lsl #%d", 16*d.field(21, 2))) },
	"mask":  func(d decoded) any { return fmt.Sprintf("%#x", d.mask()) },
	"shift": func(d decoded) any {
		return unlessZero([...]string{", lsl #%d", ", lsr #%d", ", asr #%d", ", ror #%d"}[d.field(22, 2)], d.field(10, 6))
	},
	"extend": func(d decoded) any { return ", " + extendNames[d.field(13, 3)] + unlessZero(" #%d", d.field(10, 3)) },
	"immr":   func(d decoded) any { return d.field(16, 6) },
	"imms":   func(d decoded) any { return d.field(10, 6) },
	"left":   func(d decoded) any { return d.registerBits() - d.field(16, 6) },
	"from":   func(d decoded) any { return fmt.Sprintf("#%d, #%d", d.field(16, 6), d.field(10, 6)-d.field(16, 6)+1) },
	"into": func(d decoded) any {
		return fmt.Sprintf("#%d, #%d", -d.field(16, 6)&(d.registerBits()-1), d.field(10, 6)+1)
	},

	"bh":     func(d decoded) any { return [...]string{"b", "h", "", ""}[d.width] },
	"bhw":    func(d decoded) any { return "bhw"[d.width : d.width+1] },
	"scaled": func(d decoded) any { return unlessZero(", #%d", d.field(10, 12)<<d.width) },
	"imm9":   func(d decoded) any { return d.signed(12, 9) },
	"imm7":   func(d decoded) any { return d.signed(15, 7) << d.width },
	"index": func(d decoded) any {
		if extend := extendNames[d.field(13, 3)]; extend != "uxtx" {
			return ", " + extend + unlessZero(" #%d", d.field(12, 1)*int(d.width))
		}
		return unlessZero(", lsl #%d", d.field(12, 1)*int(d.width))
	},

	"T":      func(d decoded) any { return d.arrangement(d.width, d.field(30, 1)) },
	"Tl":     func(d decoded) any { return d.arrangement(d.width, 1) },
	"Tn":     func(d decoded) any { return d.arrangement(d.width-1, d.field(30, 1)) },
	"Tw":     func(d decoded) any { return d.arrangement(d.width+1, 1) },
	"E":      func(d decoded) any { return "bhsd"[d.width : d.width+1] },
	"2":      func(d decoded) any { return "2"[:d.field(30, 1)] },
	"lane":   func(d decoded) any { return d.field(17, 4) >> d.width },
	"source": func(d decoded) any { return d.field(11, 4) >> d.width },
	"slot":   func(d decoded) any { return (d.field(30, 1)<<3 | d.field(10, 3)) >> d.width },
	"up":     func(d decoded) any { return d.field(16, 7) - bitsOf(d.width) },
	"down":   func(d decoded) any { return 2*bitsOf(d.width) - d.field(16, 7) },
	"float":  func(d decoded) any { return fmt.Sprintf("%#.7g", floatOfByte(uint32(d.field(13, 8)))) },
	"floats": func(d decoded) any { return fmt.Sprintf("%#.7g", floatOfByte(uint32(d.vectorByte()))) },
	"imm8": func(d decoded) any {
		return fmt.Sprintf("%#x", d.vectorByte()) + unlessZero(", lsl #%d", 8*d.field(13, int(d.width)))
	},
	"bytes": func(d decoded) any {
		n := uint64(0)
		for i := range 8 {
			n |= uint64(d.vectorByte()>>i&1*0xff) << (8 * i)
		}
		return fmt.Sprintf("%#x", n)
	},
}

// mask expands the immediate of a logical instruction.
func (d decoded) mask() uint64 {
	element := 1 << (bits.Len(uint(d.field(22, 1)<<6|d.field(10, 6)^63)) - 1)
	n := uint64(1)<<(d.field(10, 6)&(element-1)+1) - 1
	for ; element < 64; element *= 2 {
		n |= n << element
	}
	return bits.RotateLeft64(n, -d.field(16, 6)) & (1<<d.registerBits() - 1)
}

func (d decoded) register(name string, place uint8, rest string) string {
	letter, number := strings.ToLower(name[:1]), d.field(int(place), 5)
	switch {
	case letter == "r":
		letter = [...]string{"w", "x"}[d.field(31, 1)]
	case letter == "g":
		letter = [...]string{"w", "w", "w", "x"}[d.width]
	case letter == "f":
		letter = "bhsdq"[d.width : d.width+1]
	case strings.HasPrefix(rest, "<index>") && d.field(13, 2) == int(double):
		letter = "x"
	}
	switch {
	case number != int(sp) || letter != "w" && letter != "x":
		return letter + strconv.Itoa(number)
	case strings.HasSuffix(name, "|SP"):
		return "sp"
	}
	return letter + "zr"
}

func (f *form) format(d decoded) string {
	var text strings.Builder
	for rest := f.syntax; rest != ""; {
		var plain, name string
		plain, rest, _ = strings.Cut(rest, "<")
		name, rest, _ = strings.Cut(rest, ">")
		text.WriteString(plain)
		if place, ok := registerPlace(name); ok {
			text.WriteString(d.register(name, place, rest))
		} else if name != "" {
			fmt.Fprint(&text, fieldTexts[name](d))
		}
	}
	return text.String()
}
