package format

const (
	// MaxRecordBytes bounds one row, which must be held whole. It is also how far
	// an unclosed quote or brace is followed before the input is given up.
	MaxRecordBytes = 16 << 20

	// MaxFields bounds the columns of an input. Each costs memory for every row,
	// so keys that are really data (ids, say) must be stopped early.
	MaxFields = 4000

	// MaxNesting bounds the depth of a JSON value, since scanning it recurses.
	MaxNesting = 100

	// BatchRows keeps a batch's cells and text in the processor's cache.
	BatchRows = 1000

	// blockBytes is the work that one goroutine takes at a time.
	blockBytes = 512 << 10

	// headerSearchRows is how far down a header is looked for, below titles and
	// notes, and how many rows are looked at to learn how the file writes numbers.
	headerSearchRows = 50
)
