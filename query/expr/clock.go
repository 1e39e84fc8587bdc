package expr

import "strings"

// ReadsClock reports whether a text that Parse accepts calls now().
func ReadsClock(text string) bool {
	reads := false
	err := catch(func() {
		l := lexer{text: text}
		for l.advance(); l.token.kind != endToken && !reads; {
			name := l.advance()
			reads = name.kind == wordToken && strings.EqualFold(name.text, "now") && l.token.is("(")
		}
	})
	return reads && err == nil
}
