package oracle

import "strings"

// columns gives a row's cell in a column.
type columns func(name string) any

// formula is an expression, with the same thing in Go.
type formula struct {
	text    string
	compute func(columns) any
}

var (
	numberFormulas = []formula{
		{"clicks * 3 - 1", func(c columns) any { return with(c("clicks"), func(n int64) any { return n*3 - 1 }) }},
		{"serial % 7", func(c columns) any { return with(c("serial"), func(n int64) any { return n % 7 }) }},
		{"strlen(user)", func(c columns) any { return with(c("user"), func(s string) any { return int64(len(s)) }) }},
		{"amount + clicks", func(c columns) any {
			return with(c("amount"), func(x float64) any { return with(c("clicks"), func(n int64) any { return x + float64(n) }) })
		}},
		{"nvl(clicks, 1000)", func(c columns) any {
			if c("clicks") == nil {
				return int64(1000)
			}
			return c("clicks")
		}},
	}
	textFormulas = []formula{
		{"upper(user)", func(c columns) any { return with(c("user"), func(s string) any { return strings.ToUpper(s) }) }},
		{"concat(country, '-', code)", func(c columns) any {
			return with(c("country"), func(a string) any { return with(c("code"), func(b string) any { return a + "-" + b }) })
		}},
		{"concat(tags, '!')", func(c columns) any {
			if tags, several := c("tags").([]string); several {
				return strings.Split(strings.Join(tags, "!,")+"!", ",")
			}
			return with(c("tags"), func(s string) any { return s + "!" })
		}},
	}
	conditionFormulas = []formula{
		{"clicks > 10", func(c columns) any { return with(c("clicks"), func(n int64) any { return n > 10 }) }},
		{"country == 'US'", func(c columns) any { return with(c("country"), func(s string) any { return s == "US" }) }},
		{"isnull(amount)", func(c columns) any { return c("amount") == nil }},
		{"amount < clicks", func(c columns) any {
			return with(c("amount"), func(x float64) any { return with(c("clicks"), func(n int64) any { return x < float64(n) }) })
		}},
	}
)

// with applies f to a value that is not null.
func with[T any](v any, f func(T) any) any {
	if v == nil {
		return nil
	}
	return f(v.(T))
}

func findFormula(expression any) func(columns) any {
	for _, family := range [][]formula{numberFormulas, textFormulas, conditionFormulas} {
		for _, f := range family {
			if f.text == expression {
				return f.compute
			}
		}
	}
	panic("oracle: unknown expression " + text(expression))
}
