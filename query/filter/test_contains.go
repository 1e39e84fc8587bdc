package filter

import (
	"strings"
	"unicode"

	"github.com/hengedb/henge/segments/vector"
)

// Contains passes the values that contain every fragment. With none, that is all but null.
type Contains struct {
	Fragments     []string
	CaseSensitive bool
}

func (t Contains) compile() (*predicate, error) {
	fold := func(s string) string { return s }
	if !t.CaseSensitive {
		fold = func(s string) string {
			return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s)
		}
	}
	fragments := make([]string, len(t.Fragments))
	for i, fragment := range t.Fragments {
		fragments[i] = fold(fragment)
	}
	p := &predicate{text: func(s string) bool {
		s = fold(s)
		for _, fragment := range fragments {
			if !strings.Contains(s, fragment) {
				return false
			}
		}
		return true
	}}
	if t.CaseSensitive && len(fragments) > 0 && fragments[0] != "" {
		p.sweep = func(d *vector.Dictionary) []idRange { return p.testContaining(d, fragments[0]) }
	}
	return p, nil
}
