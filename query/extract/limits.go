package extract

const (
	// maxQuoted is how many characters of a user's text an error repeats.
	maxQuoted = 100

	// maxTimeBytes is the longest start of a value that is tried as a time, when
	// text may follow the time. Each length costs a parse.
	maxTimeBytes = 100
)
