package store

const (
	// maxHeapFileBytes is the largest file that is read rather than mapped. Small pushes make
	// thousands of such files, and each mapping costs system calls and one of a limited number.
	maxHeapFileBytes = 64 << 10

	// maxLoaded keeps well under Linux's default of 65,530 mappings for a process.
	maxLoaded = 16_384

	// maxHeapBytes bounds the small files that stay in memory between queries.
	maxHeapBytes = 128 << 20

	// writeBufferBytes turns a segment's many small sections into few system calls.
	writeBufferBytes = 256 << 10
)
