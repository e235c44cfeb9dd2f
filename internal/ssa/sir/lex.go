package sir

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sinter/sinter/internal/base/deadline"
	"github.com/sinter/sinter/internal/diag"
)

type tokenKind uint8

const (
	tokEnd     tokenKind = iota // of the text
	tokNewline                  // one for any run of line ends
	tokWord                     // a keyword, label or number, with its sign
	tokString                   // text holds the bytes that it stands for
	tokValue                    // %name
	tokSlot                     // $name
	tokSymbol                   // @name, or @"name" with quoted set
	tokMark                     // punctuation
)

type token struct {
	kind       tokenKind
	quoted     bool
	text       string // without any sigil
	start, end int
}

// lexer reads one token ahead. A line continues after a comma or "=", and inside brackets.
// It reports an error by panicking with a *diag.Error, which Parse recovers.
type lexer struct {
	src   string
	tok   token
	depth int // of brackets

	deadline *deadline.Watch
}

func (l *lexer) failAt(offset int, format string, args ...any) {
	panic(diag.InText([]byte(l.src), offset, format, args...))
}

func (l *lexer) expected(what string) {
	found := strconv.Quote(l.src[l.tok.start:min(l.tok.end, l.tok.start+40)])
	if l.tok.kind <= tokNewline {
		found = [...]string{tokEnd: "the end of the text", tokNewline: "the end of the line"}[l.tok.kind]
	}
	l.failAt(l.tok.start, "expected %s, found %s", what, found)
}

// next returns the current token and moves past it.
func (l *lexer) next() token {
	l.deadline.Step()
	t := l.tok
	continues := l.depth > 0 || t.kind == tokNewline || l.is(",") || l.is("=")
	at := t.end
	for at < len(l.src) {
		if c := l.src[at]; c == ' ' || c == '\t' || endsLine(c) && continues {
			at++
		} else if strings.HasPrefix(l.src[at:], "//") {
			for at < len(l.src) && !endsLine(l.src[at]) {
				at++
			}
		} else {
			break
		}
	}
	l.tok = l.scan(at)
	return t
}

func endsLine(c byte) bool { return c == '\n' || c == '\r' }

var sigils = [256]tokenKind{'%': tokValue, '$': tokSlot, '@': tokSymbol}

func (l *lexer) scan(at int) token {
	rest := l.src[at:]
	take := func(kind tokenKind, skip, n int) token {
		return token{kind: kind, text: rest[skip : skip+n], start: at, end: at + skip + n}
	}
	switch {
	case rest == "":
		return take(tokEnd, 0, 0)
	case endsLine(rest[0]):
		return take(tokNewline, 0, 1)
	case rest[0] == '"':
		text, end := l.scanString(at)
		return token{kind: tokString, text: text, start: at, end: end}
	case strings.HasPrefix(rest, `@"`):
		text, end := l.scanString(at + 1)
		return token{kind: tokSymbol, quoted: true, text: text, start: at, end: end}
	case sigils[rest[0]] != 0:
		n := nameLength(rest[1:])
		if n == 0 {
			l.failAt(at, "expected a name after %q", rest[:1])
		}
		return take(sigils[rest[0]], 1, n)
	case strings.HasPrefix(rest, "->"):
		return take(tokMark, 0, 2)
	case strings.HasPrefix(rest, "..."):
		return take(tokMark, 0, 3)
	case wordLength(rest) > 0:
		return take(tokWord, 0, wordLength(rest))
	case rest[0] == '(' || rest[0] == '[':
		l.depth++
	case rest[0] == ')' || rest[0] == ']':
		l.depth = max(0, l.depth-1)
	case !strings.Contains("{},:=+-", rest[:1]):
		r, _ := utf8.DecodeRuneInString(rest)
		l.failAt(at, "unexpected character %q", r)
	}
	return take(tokMark, 0, 1)
}

func nameLength(s string) int {
	n := strings.IndexFunc(s, func(r rune) bool { return r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if n < 0 {
		return len(s)
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// wordLength measures a name or a number, which may have a sign, a signed exponent or a NaN's payload.
func wordLength(s string) int {
	body := strings.TrimPrefix(s, "-")
	n := nameLength(body)
	if n == 0 {
		return 0
	}
	exponent := "eE"
	if strings.HasPrefix(body, "0x") {
		exponent = "pP"
	}
	signed := isDigit(body[0]) && strings.Contains(exponent, body[n-1:n]) && n < len(body) && (body[n] == '+' || body[n] == '-')
	if signed || strings.HasPrefix(body, "nan:0x") {
		n += 1 + nameLength(body[n+1:])
	}
	return len(s) - len(body) + n
}

const escaped, unescaped = `nrt0"\`, "\n\r\t\x00\"\\"

func (l *lexer) scanString(start int) (text string, end int) {
	var b bytes.Buffer
	for at := start + 1; at < len(l.src) && l.src[at] != '\n'; at++ {
		switch rest := l.src[at:]; {
		case rest[0] == '"':
			return b.String(), at + 1
		case rest[0] != '\\':
			b.WriteByte(rest[0])
		case len(rest) > 1 && strings.IndexByte(escaped, rest[1]) >= 0:
			b.WriteByte(unescaped[strings.IndexByte(escaped, rest[1])])
			at++
		default:
			n, err := strconv.ParseUint(rest[min(2, len(rest)):min(4, len(rest))], 16, 8)
			if err != nil || rest[1] != 'x' {
				l.failAt(at, `expected one of the escapes \n \r \t \0 \" \\ \xHH`)
			}
			b.WriteByte(byte(n))
			at += 3
		}
	}
	l.failAt(start, "the string does not end on its line")
	return "", 0
}

// is reports whether the current token is the given keyword or mark.
func (l *lexer) is(text string) bool {
	return l.tok.text == text && (l.tok.kind == tokWord || l.tok.kind == tokMark)
}

func (l *lexer) accept(text string) bool {
	ok := l.is(text)
	if ok {
		l.next()
	}
	return ok
}

func (l *lexer) expect(text string) {
	if !l.accept(text) {
		l.expected(strconv.Quote(text))
	}
}

func (l *lexer) take(kind tokenKind, what string) token {
	if l.tok.kind != kind {
		l.expected(what)
	}
	return l.next()
}

func (l *lexer) atLineEnd() bool { return l.tok.kind <= tokNewline || l.is("}") }

func (l *lexer) endLine() {
	if !l.atLineEnd() {
		l.expected("the end of the line")
	}
	if l.tok.kind == tokNewline {
		l.next()
	}
}

// list reads items with commas between them, and perhaps after the last, up to the mark that closes them.
func (l *lexer) list(closer string, item func()) {
	for !l.accept(closer) {
		item()
		if !l.accept(",") && !l.is(closer) {
			l.expected(`"," or "` + closer + `"`)
		}
	}
}

// peek returns the token after the current one.
func (l lexer) peek() token {
	l.next()
	return l.tok
}
