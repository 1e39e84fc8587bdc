package pattern

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hengedb/henge/query/problem"
)

// Searcher finds successive matches as Java does. Unlike Go, Java takes an empty
// match directly after another, so that .* matches "abc" twice.
type Searcher struct {
	first *regexp.Regexp
	// later starts one character early, which gives ^ and \b their context.
	later *regexp.Regexp
}

// CompileSearcher is CompileRegex for a Searcher.
func CompileSearcher(java string) (*Searcher, error) {
	first, err := CompileRegex(java)
	if err != nil {
		return nil, err
	}
	later, err := regexp.Compile(`(?s:.)(?:` + first.String() + `)`)
	if err != nil {
		return nil, problem.New(problem.Invalid, "the regular expression %.*q is too complex", maxQuoted, java)
	}
	return &Searcher{first: first, later: later}, nil
}

// Matches yields the start and end of each match and of its groups, as
// regexp.FindStringSubmatchIndex gives them.
func (s *Searcher) Matches(text string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for match := s.first.FindStringSubmatchIndex(text); match != nil && yield(match); {
			from := match[1]
			if match[0] < from {
				_, size := utf8.DecodeLastRuneInString(text[:from])
				from -= size
			}
			if match = s.later.FindStringSubmatchIndex(text[from:]); match == nil {
				return
			}
			for i := range match {
				if match[i] >= 0 {
					match[i] += from
				}
			}
			_, size := utf8.DecodeRuneInString(text[match[0]:])
			match[0] += size
		}
	}
}

// ReplacementPart is literal text followed by a group, or by none if Group is negative.
type ReplacementPart struct {
	Text  string
	Group int
}

// ParseReplacement reads a replacement in Java's syntax: $1 and ${name} are
// groups, and a backslash makes the next character literal.
func (s *Searcher) ParseReplacement(replacement string) ([]ReplacementPart, error) {
	var parts []ReplacementPart
	var text []byte
	for rest := replacement; rest != ""; {
		c := rest[0]
		switch rest = rest[1:]; {
		case c == '$':
			var group int
			if group, rest = s.cutGroup(rest); group < 0 {
				return nil, problem.New(problem.Invalid,
					`the replacement %.*q has a $ that names no group; write \$ for the sign itself`, maxQuoted, replacement)
			}
			parts, text = append(parts, ReplacementPart{string(text), group}), text[:0]
		case c != '\\':
			text = append(text, c)
		case rest == "":
			return nil, problem.New(problem.Invalid, "the replacement %.*q ends in a backslash", maxQuoted, replacement)
		default:
			text, rest = append(text, rest[0]), rest[1:]
		}
	}
	return append(parts, ReplacementPart{string(text), -1}), nil
}

// cutGroup reads {name}, or as many digits as still number a group.
func (s *Searcher) cutGroup(text string) (group int, rest string) {
	if name, braced := strings.CutPrefix(text, "{"); braced {
		name, rest, closed := strings.Cut(name, "}")
		if !closed {
			return -1, ""
		}
		return s.first.SubexpIndex(name), rest
	}
	group = -1
	for digits := 1; digits <= len(text); digits++ {
		n, err := strconv.ParseUint(text[:digits], 10, 31)
		if err != nil || int(n) > s.first.NumSubexp() {
			break
		}
		group, rest = int(n), text[digits:]
	}
	return group, rest
}
