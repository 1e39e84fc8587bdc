package script

import "time"

const (
	// maxSourceBytes admits a function with a generated table in it.
	maxSourceBytes = 1 << 20

	// maxCallDepth stops endless recursion long before it costs much memory.
	maxCallDepth = 1000

	// maxCallTime bounds one call, which handles one value. Nothing else can stop
	// a regular expression that backtracks.
	maxCallTime = 10 * time.Second

	// maxQuoted is how many characters of a thrown value an error repeats.
	maxQuoted = 200
)
