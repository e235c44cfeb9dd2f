package text

// Numbers are checked against the text format's grammar here, because Go's is
// wider, and then converted by strconv, which rounds correctly.

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// digitValue returns the value of a hexadecimal digit, or 16.
func digitValue(c byte) byte {
	switch lower := c | 0x20; {
	case '0' <= c && c <= '9':
		return c - '0'
	case 'a' <= lower && lower <= 'f':
		return lower - 'a' + 10
	}
	return 16
}

// cutDigits splits off leading digits, which single underscores may separate.
func cutDigits(s []byte, base byte) (digits, rest []byte) {
	isDigit := func(i int) bool { return i < len(s) && digitValue(s[i]) < base }
	n := 0
	for isDigit(n) || n > 0 && isDigit(n+1) && s[n] == '_' {
		n++
	}
	return s[:n], s[n:]
}

func cutSign(s []byte) (sign byte, rest []byte) {
	if len(s) > 0 && (s[0] == '+' || s[0] == '-') {
		return s[0], s[1:]
	}
	return 0, s
}

func cutBase(s []byte) (base byte, rest []byte) {
	if rest, ok := bytes.CutPrefix(s, []byte("0x")); ok {
		return 16, rest
	}
	return 10, s
}

func withoutUnderscores(s []byte) string { return strings.ReplaceAll(string(s), "_", "") }

// natural converts s, which is all or the end of the next token, and steps over the token.
func (p *parser) natural(s []byte, most uint64, what string) uint64 {
	base, s := cutBase(s)
	digits, rest := cutDigits(s, base)
	if len(digits) == 0 || len(rest) > 0 {
		p.unexpected(what)
	}
	n, err := strconv.ParseUint(withoutUnderscores(digits), int(base), 64)
	if err != nil || n > most {
		p.outOfRange(what)
	}
	p.next++
	return n
}

func (p *parser) outOfRange(what string) {
	p.failf("constant out of range: %s is not %s", shown(p.text(0)), what)
}

// isNatural reports whether a token starts like an unsigned number.
func (p *parser) isNatural(ahead int) bool {
	return p.peek(ahead).kind == tokWord && digitValue(p.text(ahead)[0]) < 10
}

var integerNames = [...]string{8: "an i8", 16: "an i16", 32: "an i32", 64: "an i64"}

// integer reads a signed or unsigned integer, and returns its bits zero-extended.
func (p *parser) integer(width int) uint64 {
	mask, what := uint64(math.MaxUint64)>>(64-width), integerNames[width]
	switch sign, s := cutSign(p.text(0)); sign {
	case '-':
		return -p.natural(s, mask/2+1, what) & mask
	case '+':
		return p.natural(s, mask/2, what)
	default:
		return p.natural(s, mask, what)
	}
}

// floatFormat holds the masks of a floating-point format.
type floatFormat struct {
	name                  string
	sign, exponent, quiet uint64
}

var floatFormats = [...]*floatFormat{
	32: {"an f32", 1 << 31, 0xff << 23, 1 << 22},
	64: {"an f64", 1 << 63, 0x7ff << 52, 1 << 51},
}

// float reads a floating-point number and returns its bits.
func (p *parser) float(width int) (bits uint64) {
	format := floatFormats[width]
	sign, s := cutSign(p.text(0))
	if sign == '-' {
		bits = format.sign
	}
	switch {
	case bytes.HasPrefix(s, []byte("nan:0x")):
		at := p.offset()
		payload := p.natural(s[len("nan:"):], 2*format.quiet-1, format.name)
		if payload == 0 {
			p.failAt(at, "constant out of range: the payload of a NaN must not be zero")
		}
		return bits | format.exponent | payload
	case string(s) == "nan":
		bits |= format.exponent | format.quiet
	case string(s) == "inf":
		bits |= format.exponent
	default:
		literal, ok := goFloat(s)
		if !ok {
			p.unexpected(format.name)
		}
		f, err := strconv.ParseFloat(literal, width)
		if err != nil {
			p.outOfRange(format.name)
		}
		if width == 32 {
			bits |= uint64(math.Float32bits(float32(f)))
		} else {
			bits |= math.Float64bits(f)
		}
	}
	p.next++
	return bits
}

// goFloat checks an unsigned finite number and spells it as strconv wants it.
func goFloat(s []byte) (literal string, ok bool) {
	base, rest := cutBase(s)
	whole, rest := cutDigits(rest, base)
	if fraction, ok := bytes.CutPrefix(rest, []byte(".")); ok {
		_, rest = cutDigits(fraction, base)
	}
	literal, marker := withoutUnderscores(s), byte('e')
	if base == 16 {
		marker = 'p'
	}
	if len(rest) == 0 {
		return literal + string(marker) + "0", len(whole) > 0
	}
	_, exponent := cutSign(rest[1:])
	exponent, junk := cutDigits(exponent, 10)
	return literal, len(whole) > 0 && rest[0]|0x20 == marker && len(exponent) > 0 && len(junk) == 0
}

// Shape says how a value is divided into lanes. A scalar has one.
type Shape struct {
	Float bool
	Width int // of a lane, in bits
	Lanes int
}

var vectorShapes = map[string]Shape{
	"i8x16": {false, 8, 16}, "i16x8": {false, 16, 8}, "i32x4": {false, 32, 4}, "i64x2": {false, 64, 2},
	"f32x4": {true, 32, 4}, "f64x2": {true, 64, 2},
}

func (p *parser) vectorShape() Shape {
	shape, ok := vectorShapes[string(p.text(0))]
	if !ok {
		p.unexpected("a shape: i8x16, i16x8, i32x4, i64x2, f32x4 or f64x2")
	}
	p.next++
	return shape
}

// lanes reads the lanes of a value. If nans is not nil, it receives NaN patterns.
func (p *parser) lanes(shape Shape, nans *[4]NaN) (bits [2]uint64) {
	for i := range shape.Lanes {
		var lane uint64
		switch {
		case shape.Lanes > 1 && !p.at(tokWord):
			p.failf("wrong number of lane literals: found %d, expected %d", i, shape.Lanes)
		case !shape.Float:
			lane = p.integer(shape.Width)
		case nans != nil && p.accept("nan:canonical"):
			nans[i] = CanonicalNaN
		case nans != nil && p.accept("nan:arithmetic"):
			nans[i] = ArithmeticNaN
		default:
			lane = p.float(shape.Width)
		}
		bits[i*shape.Width/64] |= lane << (i * shape.Width % 64)
	}
	return bits
}
