package native

const (
	// MaxBodyBytes admits an "in" filter of a million ids, and bounds the memory of parsing.
	MaxBodyBytes = 16 << 20

	// maxConditions bounds the column tests in all of a query's filters, each of
	// which costs every core some buffers. A list of values is one test.
	maxConditions = 20_000

	// maxGroupingBits is the dimensions of a grouping aggregator, which are the bits of a long.
	maxGroupingBits = 63

	// maxIDBytes keeps a query's id fit for a response header.
	maxIDBytes = 1024
)
