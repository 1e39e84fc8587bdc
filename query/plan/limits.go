package plan

// MaxColumns bounds a query's virtual columns, and the columns of a grouped
// result. Each costs every core a few buffers before any row is read.
const MaxColumns = 4096

const (
	// MaxDepth bounds the nesting of subqueries. Generated SQL seldom passes ten.
	MaxDepth = 64

	// MaxSources bounds the data sources of a query and all its subqueries, each of which may cost a request.
	MaxSources = 4096

	// MaxJoins bounds a chain of joins, whose cost for each batch grows with its square.
	MaxJoins = 64

	// MaxSets admits every subtotal of twelve dimensions.
	MaxSets = 4096
)
