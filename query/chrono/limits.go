package chrono

const (
	// maxYear keeps a parsed date's milliseconds, with any offset, inside an int64.
	maxYear = 292_000_000

	// maxBucketYears leaves room for a few buckets on either side of Eternity,
	// so that bucket arithmetic cannot overflow.
	maxBucketYears = 1_000_000

	// maxPatternLength bounds a Joda pattern, and so the text it makes of one row.
	maxPatternLength = 1024

	// maxQuoted is how many characters of a bad value an error repeats.
	maxQuoted = 100
)
