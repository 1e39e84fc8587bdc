package pattern

const (
	// maxPatternBytes admits an alternation of a few thousand words, and keeps
	// compiling one to milliseconds.
	maxPatternBytes = 64 << 10

	// maxRepeatedSteps bounds what counted repeats, such as .{0,1000}, add to the
	// steps of a regular expression. Matching can cost every step for each character.
	maxRepeatedSteps = 10_000

	// maxFloatingRunes bounds a stretch of a LIKE pattern that has a _ in it and a %
	// on either side. The search for one keeps a bit for each character, on the stack.
	maxFloatingRunes = 512

	// maxQuoted is how many characters of a bad pattern an error repeats.
	maxQuoted = 100
)
