package pattern

const (
	// maxPatternBytes admits an alternation of a few thousand words, and keeps
	// compiling one to milliseconds.
	maxPatternBytes = 64 << 10

	// maxFloatingRunes bounds a stretch of a LIKE pattern that has a _ in it and a %
	// on either side. The search for one keeps a bit for each character, on the stack.
	maxFloatingRunes = 512

	// maxQuoted is how many characters of a bad pattern an error repeats.
	maxQuoted = 100
)
