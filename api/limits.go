package api

import (
	"time"

	"github.com/hengedb/henge/query/native"
)

const (
	// maxQueryBytes is the parser's own limit, applied while the body is read.
	maxQueryBytes = native.MaxBodyBytes

	// maxSchemaBytes fits thousands of columns. A schema is kept in every node's memory.
	maxSchemaBytes = 1 << 20

	// bodyTimeout frees the memory that a client has reserved and is not filling. The largest
	// body fits at 5 Mbit/s.
	bodyTimeout = 2 * time.Minute

	// heldBytes is how much of a result is held back before the status is sent. Most results
	// fit, and a failure within them still gets a proper error.
	heldBytes = 256 << 10

	// writeTimeout frees a query whose client has stopped reading.
	writeTimeout = 5 * time.Minute
)
