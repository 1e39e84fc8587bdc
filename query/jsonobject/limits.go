package jsonobject

const (
	// MaxDepth bounds nesting, since the readers of filters and other trees recurse.
	// A filter that a client folds pairwise takes two levels for each term.
	MaxDepth = 1000

	// MaxValues bounds the memory of a parsed document, at about 100 bytes a
	// value. The largest real ones are "in" filters of a few hundred thousand.
	MaxValues = 4 << 20

	// maxQuotedBytes is how much of a value or a name an error message repeats.
	maxQuotedBytes = 60

	// maxPathBytes keeps an error in a deeply nested value readable.
	maxPathBytes = 300
)
