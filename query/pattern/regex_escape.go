package pattern

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	horizontalSpace = ` \t\xA0\x{1680}\x{180e}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}`
	verticalSpace   = `\x0B\f` + lineBreaks
)

// javaProperties are the names in \p{...} that Go spells otherwise, as the members of a class.
var javaProperties = map[string]string{
	"Lower": "[:lower:]", "Upper": "[:upper:]", "ASCII": "[:ascii:]", "Alpha": "[:alpha:]",
	"Digit": "[:digit:]", "Alnum": "[:alnum:]", "Punct": "[:punct:]", "Graph": "[:graph:]",
	"Print": "[:print:]", "Blank": "[:blank:]", "Cntrl": "[:cntrl:]", "XDigit": "[:xdigit:]", "Space": "[:space:]",
	"IsLetter": `\pL`, "IsDigit": `\p{Nd}`, "IsPunctuation": `\pP`, "javaLetter": `\pL`, "javaDigit": `\p{Nd}`,
}

// literal writes a character so that it means itself anywhere.
func (t *translator) literal(c rune) { fmt.Fprintf(&t.out, `\x{%x}`, c) }

// escape translates what follows a backslash.
func (t *translator) escape() {
	if t.rest == "" {
		t.out.WriteByte('\\')
		return
	}
	switch c := t.next(); c {
	case 'Q':
		var quoted string
		quoted, t.rest, _ = strings.Cut(t.rest, `\E`)
		for _, c := range quoted {
			t.literal(c)
		}
	case 'u':
		t.unicodeEscape()
	case 'x':
		digits := t.braced(2)
		t.out.WriteString(`\x{` + digits + `}`)
	case '0':
		t.octalEscape()
	case 'c':
		t.literal(t.next() ^ 64)
	case 'e':
		t.literal(0x1b)
	case 's', 'S':
		t.class("[:space:]", c == 'S')
	case 'h', 'H':
		t.class(horizontalSpace, c == 'H')
	case 'v', 'V':
		t.class(verticalSpace, c == 'V')
	case 'p', 'P':
		t.property(t.braced(1), c == 'P')
	case 'R':
		t.out.WriteString(`(?:\r\n|[` + verticalSpace + `])`)
	case 'Z':
		t.endOfText()
	case 'k', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		t.lacking = "a back reference"
	case 'G', 'X', 'N':
		t.lacking = `\` + string(c)
	default:
		if c < unicode.MaxASCII && unicode.IsLetter(c) {
			t.out.WriteString(`\` + string(c))
		} else {
			t.literal(c)
		}
	}
}

// braced reads text in braces, or else so many bytes.
func (t *translator) braced(otherwise int) (text string) {
	if inside, rest, closed := strings.Cut(t.rest, "}"); closed && strings.HasPrefix(inside, "{") {
		t.rest = rest
		return inside[1:]
	}
	n := min(otherwise, len(t.rest))
	text, t.rest = t.rest[:n], t.rest[n:]
	return text
}

func (t *translator) unicodeEscape() {
	unit := func() rune {
		n, err := strconv.ParseUint(t.rest[:min(4, len(t.rest))], 16, 16)
		if err != nil || len(t.rest) < 4 {
			t.out.WriteString(`\u`) // for Go to refuse
			return 0
		}
		t.rest = t.rest[4:]
		return rune(n)
	}
	c := unit()
	if utf16.IsSurrogate(c) && t.accept(`\u`) {
		c = utf16.DecodeRune(c, unit())
	}
	t.literal(c)
}

func (t *translator) octalEscape() {
	var c rune
	for digits := 0; digits < 3 && c < 0o40 && t.rest != "" && t.rest[0]-'0' < 8; digits++ {
		c = c*8 + t.next() - '0'
	}
	t.literal(c)
}

func (t *translator) property(name string, negated bool) {
	if members, ok := javaProperties[name]; ok {
		t.class(members, negated)
		return
	}
	short := name
	for _, prefix := range []string{"Is", "script=", "sc=", "general_category=", "gc="} {
		short = strings.TrimPrefix(short, prefix)
	}
	if unicode.Categories[short] == nil && unicode.Scripts[short] == nil {
		t.lacking = fmt.Sprintf(`the property \p{%.*s}`, maxQuoted, name)
	}
	t.class(`\p{`+short+`}`, negated)
}

// class writes a set of characters, inside or outside brackets.
func (t *translator) class(members string, negated bool) {
	switch {
	case t.classes == 0 && negated:
		t.out.WriteString("[^" + members + "]")
	case t.classes == 0:
		t.out.WriteString("[" + members + "]")
	case !negated:
		t.out.WriteString(members)
	case strings.HasPrefix(members, "[:"):
		t.out.WriteString("[:^" + members[2:])
	case strings.HasPrefix(members, `\p`):
		t.out.WriteString(`\P` + members[2:])
	default:
		t.lacking = `\H or \V within a class`
	}
}
