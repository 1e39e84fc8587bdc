package filter

import "github.com/hengedb/henge/query/pattern"

// Regex passes the values in which a Java regular expression finds a match.
type Regex struct{ Pattern string }

func (t Regex) compile() (*predicate, error) {
	regex, err := pattern.CompileRegex(t.Pattern)
	if err != nil {
		return nil, err
	}
	return &predicate{text: regex.MatchString}, nil
}
