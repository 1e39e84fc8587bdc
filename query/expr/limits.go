package expr

const (
	// maxTextBytes admits a generated list of tens of thousands of values.
	maxTextBytes = 1 << 20

	// maxDepth bounds the recursion of everything that walks a tree, gob included.
	// A flat chain such as a+b+c is one level.
	maxDepth = 500

	// maxTerms bounds the columns, operators and calls of one expression, so that
	// a row of it fits the workspace.
	maxTerms = 50_000

	// maxParams bounds the lambda parameters in scope, which are searched for each name.
	maxParams = 64

	// maxRegexes bounds the calls that compile a regular expression, each of which
	// can take thousands of times the memory of its text.
	maxRegexes = 1000

	// maxBlockRows is the most rows that are evaluated at once; more would leave the cache.
	maxBlockRows = 4096

	// maxWorkspaceBytes bounds the intermediate values of a block. A block that needs
	// more is split, so this is in effect a limit on one row.
	maxWorkspaceBytes = 64 << 20

	// maxStringBytes bounds a string that a function builds.
	maxStringBytes = 8 << 20

	// maxResultBytes keeps the text of one result well inside a dictionary's 32-bit offsets.
	maxResultBytes = 1 << 30

	// maxMemoBytes bounds what an evaluator remembers of dictionary entries. Past
	// it, entries are evaluated again.
	maxMemoBytes = 64 << 20

	// maxQuoted is how many characters of an expression or a value an error repeats.
	maxQuoted = 100
)
