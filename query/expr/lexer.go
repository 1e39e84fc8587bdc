package expr

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hengedb/henge/query/problem"
)

type tokenKind uint8

const (
	endToken    tokenKind = iota
	symbolToken           // an operator or punctuation
	wordToken             // a bare name, null, NaN or Infinity
	quotedToken           // a name in double quotes
	stringToken
	longToken
	doubleToken
)

type token struct {
	kind  tokenKind
	text  string // without quotes or escapes
	start int
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

// lexer holds one token of a text. Copying it saves the place.
type lexer struct {
	text  string
	end   int // of token
	token token
}

// failAt refuses the text, and shows the place.
func (l *lexer) failAt(kind problem.Kind, offset int, format string, args ...any) {
	place := "at its end"
	if offset < len(l.text) {
		place = fmt.Sprintf("at character %d (%.20q)", utf8.RuneCountInString(l.text[:offset])+1, l.text[offset:])
	}
	fail(kind, "%s: %s", place, fmt.Sprintf(format, args...))
}

// advance moves to the next token and returns the one that it leaves.
func (l *lexer) advance() token {
	left := l.token
	l.skip(func(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' })
	start := l.end
	var kind tokenKind
	switch c := l.peek(0); {
	case start == len(l.text):
	case c == '\'':
		l.token = token{stringToken, l.quoted(c), start}
		return left
	case c == '"':
		l.token = token{quotedToken, l.quoted(c), start}
		return left
	case isDigit(c):
		kind = l.number()
	case isNamePart(c):
		kind = wordToken
		l.skip(isNamePart)
	default:
		kind = symbolToken
		l.symbol()
	}
	l.token = token{kind, l.text[start:l.end], start}
	return left
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isNamePart(c byte) bool { return isDigit(c) || (c|0x20)-'a' < 26 || c == '_' || c == '$' }

// peek returns a byte ahead, or 0 past the end.
func (l *lexer) peek(ahead int) byte {
	if l.end+ahead >= len(l.text) {
		return 0
	}
	return l.text[l.end+ahead]
}

func (l *lexer) skip(while func(byte) bool) {
	for while(l.peek(0)) {
		l.end++
	}
}

func (l *lexer) number() tokenKind {
	kind := longToken
	if l.skip(isDigit); l.peek(0) == '.' {
		kind = doubleToken
		l.end++
		l.skip(isDigit)
	}
	digits := 1
	if l.peek(1) == '-' || l.peek(1) == '+' {
		digits++
	}
	if l.peek(0)|0x20 == 'e' && isDigit(l.peek(digits)) {
		kind = doubleToken
		l.end += digits
		l.skip(isDigit)
	}
	return kind
}

func (l *lexer) symbol() {
	switch l.text[l.end:min(l.end+2, len(l.text))] {
	case "<=", ">=", "==", "!=", "&&", "||", "->":
		l.end += 2
		return
	}
	switch c := l.peek(0); {
	case c == '=' || c == '&' || c == '|':
		l.failAt(problem.Invalid, l.end, "the operator is written %c%c", c, c)
	case strings.IndexByte("+-*/%^!<>()[],", c) < 0:
		l.failAt(problem.Invalid, l.end, "unexpected character; a column with an unusual name goes in double quotes")
	}
	l.end++
}

func (l *lexer) quoted(quote byte) string {
	start := l.end
	var text []byte
	for l.end++; l.end < len(l.text); {
		switch c := l.peek(0); c {
		case quote:
			l.end++
			return string(text)
		case '\\':
			text = utf8.AppendRune(text, l.escape())
		default:
			text = append(text, c)
			l.end++
		}
	}
	l.failAt(problem.Invalid, start, "the closing %c is missing", quote)
	return ""
}

func (l *lexer) escape() rune {
	const escapes, meanings = `'"\/bfnrt`, "'\"\\/\b\f\n\r\t"
	if i := strings.IndexByte(escapes, l.peek(1)); i >= 0 {
		l.end += 2
		return rune(meanings[i])
	}
	c, ok := l.codeUnit()
	if !ok {
		l.failAt(problem.Invalid, l.end, `unknown escape; a backslash itself is written \\`)
	}
	ahead := *l
	if low, ok := ahead.codeUnit(); ok && utf16.DecodeRune(c, low) != utf8.RuneError {
		*l = ahead
		return utf16.DecodeRune(c, low)
	}
	return c
}

// codeUnit reads \uXXXX if it is next.
func (l *lexer) codeUnit() (rune, bool) {
	digits, ok := strings.CutPrefix(l.text[l.end:], `\u`)
	if !ok || len(digits) < 4 {
		return 0, false
	}
	unit, err := strconv.ParseUint(digits[:4], 16, 16)
	if err != nil {
		return 0, false
	}
	l.end += len(`\uXXXX`)
	return rune(unit), true
}
