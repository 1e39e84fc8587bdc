package source

const (
	// MaxEntries bounds the search of a directory, which runs while the request
	// waits and which symbolic links could otherwise make endless.
	MaxEntries = 1_000_000

	// readBufferBytes spares system calls, since the text decoder asks for little at a time.
	readBufferBytes = 256 << 10
)
