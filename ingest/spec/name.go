package spec

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
)

// CheckDataSourceName refuses the names that Druid refuses, and overlong ones.
func CheckDataSourceName(name string) error { return checkName("datasource name", name) }

func checkName(what, name string) error {
	fault := ""
	switch {
	case name == "":
		return problem.New(problem.Invalid, "a %s must not be empty", what)
	case len(name) > MaxNameBytes:
		return problem.New(problem.Invalid, "the %s %s is longer than %d bytes", what, jsonobject.Quote(name), MaxNameBytes)
	case strings.HasPrefix(name, "."):
		fault = "starts with a dot"
	case strings.Contains(name, "/"):
		fault = "holds a slash"
	case !utf8.ValidString(name):
		fault = "is not UTF-8"
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || unicode.IsSpace(r) && r != ' ' }):
		fault = "holds a control character, or white space other than a space"
	default:
		return nil
	}
	return problem.New(problem.Invalid, "the %s %s %s", what, jsonobject.Quote(name), fault)
}
