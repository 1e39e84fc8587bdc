package ingest

const (
	// MaxPushChunks bounds the time chunks of one push, each of which costs a
	// file on two nodes. It allows ten years of days.
	MaxPushChunks = 4_000

	// MaxTaskChunks is the same for a task, and allows three years of hours.
	MaxTaskChunks = 30_000

	// MaxSegments bounds one write, which is published in a single entry of the log.
	MaxSegments = 50_000

	// MaxPushBytes bounds the parsed rows of a push, which can be far larger than
	// its body when rows mention few of many columns.
	MaxPushBytes = 512 << 20

	// bufferBytes is how much a write holds before it makes segments or spills.
	// One chunk can have 1.5 million rows of 34 columns, and the heap stays under 1 GiB.
	bufferBytes = 448 << 20

	// maxDirectRuns is the most chunks that a parcel is dealt out to directly.
	maxDirectRuns = 8

	// parcelsAhead is how far a worker may run ahead of the writer: about one block.
	parcelsAhead = 4
)
