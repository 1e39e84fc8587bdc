package extract

import (
	"context"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/hengedb/henge/segments/vector"
)

// Case puts text in lower or upper case, by Unicode's full rules.
type Case struct {
	Upper  bool
	Locale string // a BCP 47 tag, or empty
}

// Bind implements Function.
func (f Case) Bind(context.Context) (Mapper, error) {
	rules := language.Und
	// Java has special rules for these alone. x/text would also drop Greek accents.
	switch code := languageOf(f.Locale); code {
	case "tr", "az", "lt":
		rules = language.Make(code)
	}
	caser := cases.Lower(rules)
	if f.Upper {
		caser = cases.Upper(rules)
	}
	return onText(func(s string) vector.Value { return vector.StringValue(caser.String(s)) }), nil
}

func languageOf(locale string) string {
	code, _, _ := strings.Cut(strings.ToLower(locale), "-")
	return code
}
