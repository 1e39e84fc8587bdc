// Package pattern compiles the patterns that queries match text with: SQL's LIKE
// and Java's regular expressions. One search takes time linear in the text, and
// a compiled pattern is safe for concurrent use.
package pattern

import (
	"strings"
	"unicode/utf8"

	"github.com/hengedb/henge/query/problem"
)

// Like is a LIKE pattern, in which % is any text and _ any one character.
type Like struct {
	parts []likePart // the stretches between the % signs
}

// likePart is literals with one _ between each two.
type likePart struct {
	literals []string
	finder   *wildFinder // for a part with a _ that is neither first nor last
}

// CompileLike reads a LIKE pattern. The character after escape stands for itself; 0 is no escape.
func CompileLike(pattern string, escape rune) (*Like, error) {
	if err := checkSize("LIKE pattern", pattern); err != nil {
		return nil, err
	}
	like := new(Like)
	var literals []string
	var literal []byte
	escaped := false
	for _, c := range pattern {
		switch {
		case !escaped && c == escape && escape != 0:
			escaped = true
		case !escaped && c == '_':
			literals, literal = append(literals, string(literal)), literal[:0]
		case !escaped && c == '%':
			like.parts = append(like.parts, likePart{literals: append(literals, string(literal))})
			literals, literal = nil, literal[:0]
		default:
			literal, escaped = utf8.AppendRune(literal, c), false
		}
	}
	like.parts = append(like.parts, likePart{literals: append(literals, string(literal))})
	for i := 1; i < len(like.parts)-1; i++ {
		part := &like.parts[i]
		if len(part.literals) == 1 {
			continue
		}
		if utf8.RuneCountInString(strings.Join(part.literals, "_")) > maxFloatingRunes {
			return nil, problem.New(problem.Invalid,
				"the LIKE pattern %.*q has a _ in more than %d characters between two %% signs", maxQuoted, pattern, maxFloatingRunes)
		}
		part.finder = newWildFinder(part.literals)
	}
	return like, nil
}

func checkSize(what, pattern string) error {
	if len(pattern) > maxPatternBytes {
		return problem.New(problem.Invalid, "a %s has at most %d bytes, and this one has %d", what, maxPatternBytes, len(pattern))
	}
	return nil
}

// Prefix is the literal text that every match starts with.
func (l *Like) Prefix() string { return l.parts[0].literals[0] }

// Needle is the longest literal text that every match contains.
func (l *Like) Needle() string {
	longest := ""
	for _, part := range l.parts {
		for _, literal := range part.literals {
			if len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

// Match reports whether all of s matches.
func (l *Like) Match(s string) bool {
	s, ok := l.parts[0].cutPrefix(s)
	last := len(l.parts) - 1
	if !ok || last == 0 {
		return ok && s == ""
	}
	s, ok = l.parts[last].cutSuffix(s)
	// Taking each part as early as it occurs leaves the most for the rest.
	for i := 1; ok && i < last; i++ {
		if part := &l.parts[i]; part.finder != nil {
			s, ok = part.finder.after(s)
		} else {
			_, s, ok = strings.Cut(s, part.literals[0])
		}
	}
	return ok
}

func (p *likePart) cutPrefix(s string) (string, bool) {
	s, ok := strings.CutPrefix(s, p.literals[0])
	for _, literal := range p.literals[1:] {
		if !ok || s == "" {
			return "", false
		}
		_, size := utf8.DecodeRuneInString(s)
		s, ok = strings.CutPrefix(s[size:], literal)
	}
	return s, ok
}

func (p *likePart) cutSuffix(s string) (string, bool) {
	s, ok := strings.CutSuffix(s, p.literals[len(p.literals)-1])
	for i := len(p.literals) - 2; i >= 0; i-- {
		if !ok || s == "" {
			return "", false
		}
		_, size := utf8.DecodeLastRuneInString(s)
		s, ok = strings.CutSuffix(s[:len(s)-size], p.literals[i])
	}
	return s, ok
}
