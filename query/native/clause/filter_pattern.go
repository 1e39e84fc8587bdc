package clause

import (
	"unicode/utf8"

	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
)

// SearchSpecs reads what a search query or a search filter looks for.
var SearchSpecs = Registry[filter.Test]{
	Noun: "search query",
	Readers: Readers[filter.Test]{
		"contains":             containsTest,
		"insensitive_contains": insensitiveContainsTest,
		"fragment":             fragmentTest,
		"regex":                regexTest,
		"all":                  func(*jsonobject.Object) filter.Test { return filter.Contains{} },
	},
}

func searchTest(o *jsonobject.Object) filter.Test { return SearchSpecs.ReadRequired(o, "query") }

func containsTest(o *jsonobject.Object) filter.Test {
	return filter.Contains{Fragments: []string{RequiredText(o, "value")}, CaseSensitive: caseSensitive(o)}
}

func insensitiveContainsTest(o *jsonobject.Object) filter.Test {
	o.Accept("caseSensitive") // Druid writes it, and does not read it
	return filter.Contains{Fragments: []string{RequiredText(o, "value")}}
}

func fragmentTest(o *jsonobject.Object) filter.Test {
	o.Require("values")
	return filter.Contains{Fragments: Texts(o, o.Elements("values")), CaseSensitive: caseSensitive(o)}
}

// caseSensitive takes the spelling of Druid's code and that of its manual.
func caseSensitive(o *jsonobject.Object) bool {
	return o.Bool("caseSensitive", o.Bool("case_sensitive", false))
}

func regexTest(o *jsonobject.Object) filter.Test {
	return checkPattern(o, filter.Regex{Pattern: RequiredText(o, "pattern")})
}

func likeTest(o *jsonobject.Object) filter.Test {
	like := filter.Like{Pattern: RequiredText(o, "pattern")}
	var escape string
	if o.Read("escape", &escape) {
		if like.Escape, _ = utf8.DecodeRuneInString(escape); string(like.Escape) != escape || like.Escape == 0 {
			o.Failf("escape", problem.Invalid, "must be one character, but is %s", jsonobject.Quote(escape))
		}
	}
	return checkPattern(o, like)
}

// checkPattern compiles a test now, so that an error can say where the pattern is.
func checkPattern(o *jsonobject.Object, test filter.Test) filter.Test {
	_, err := filter.NewTester(test)
	o.Fail(o.Field("pattern").Wrap(err))
	return test
}
