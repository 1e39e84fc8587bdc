package clause

import (
	"strings"

	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/query/problem"
)

func listFilteredDimension(o *jsonobject.Object) plan.Dimension {
	values := spelledValues(o, "values")
	if len(values) == 0 {
		o.Failf("values", problem.Invalid, "at least one value is required")
	}
	dimension := delegateKeeping(o, oneOf(values...))
	dimension.Drop = !o.Bool("isWhitelist", true)
	return dimension
}

// regexFilteredDimension matches whole values, unlike the regex filter.
func regexFilteredDimension(o *jsonobject.Object) plan.Dimension {
	regexTest(o) // the brackets below could mend a broken pattern
	return delegateKeeping(o, filter.Regex{Pattern: `\A(?:` + o.Text("pattern") + `)\z`})
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

func prefixFilteredDimension(o *jsonobject.Object) plan.Dimension {
	return delegateKeeping(o, filter.Like{Pattern: likeEscaper.Replace(RequiredText(o, "prefix")) + "%", Escape: '\\'})
}

func delegateKeeping(o *jsonobject.Object, keep filter.Test) plan.Dimension {
	dimension := Dimensions.ReadRequired(o, "delegate")
	if dimension.Keep != nil {
		dimension.Expression = dimension.Values()
	}
	dimension.Keep, dimension.Drop = keep, false
	return dimension
}
