package lookups

const (
	// MaxBodyBytes bounds the JSON of one update. It fits a million entries of 60 bytes.
	MaxBodyBytes = 64 << 20

	// maxNameBytes bounds a tier, a name and a version, so that the labels of an update fit one
	// entry of the log.
	maxNameBytes = 255

	// partBytes is how much of an update goes into one entry of the log. Raft sends 64 entries
	// in a message and keeps hundreds in memory, so entries must stay small.
	partBytes = 128 << 10

	// maxParsing bounds the updates in progress, each of which takes many times its size in memory.
	maxParsing = 2
)
