package filter

import (
	"strings"

	"github.com/hengedb/henge/query/pattern"
	"github.com/hengedb/henge/segments/vector"
)

// Like passes the values that an SQL LIKE pattern matches.
type Like struct {
	Pattern string
	Escape  rune // 0 for none
}

func (t Like) compile() (*predicate, error) {
	like, err := pattern.CompileLike(t.Pattern, t.Escape)
	if err != nil {
		return nil, err
	}
	p := &predicate{text: like.Match}
	if prefix, needle := like.Prefix(), like.Needle(); prefix != "" {
		p.sweep = func(d *vector.Dictionary) (ranges []idRange) {
			for id, _ := d.Search(prefix); int(id) < d.Len() && strings.HasPrefix(d.Get(id), prefix); id++ {
				if like.Match(d.Get(id)) {
					ranges = appendID(ranges, id)
				}
			}
			return ranges
		}
	} else if needle != "" {
		p.sweep = func(d *vector.Dictionary) []idRange { return p.testContaining(d, needle) }
	}
	return p, nil
}
