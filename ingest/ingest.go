// Package ingest turns input into segments. It knows nothing of the cluster: the
// caller takes each segment through a Sink, and publishes all of them or none.
//
// Pushes and tasks share one path:
//
//	source    opens the inputs
//	format    cuts them into blocks, and parses those into batches of cells
//	shaper    reads the time, transforms, filters, and makes typed parcels  (in parallel)
//	writer    collects the rows of each time chunk, rolls up and encodes    (in input order)
//
// What is stored never depends on where a block or a batch happened to end.
package ingest

import (
	"io"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/segments"
)

// Counts accounts for every input row: Received is Sent + Dropped + Unparseable.
type Counts struct {
	Received    int64
	Sent        int64 // stored, before any rollup
	Dropped     int64 // by the filter or the intervals
	Unparseable int64
	// ProcessedWithError is those of Sent in which a bad value became null. A
	// push has none: it counts such a row as Unparseable.
	ProcessedWithError int64
}

func (c *Counts) add(other Counts) {
	c.Received += other.Received
	c.Sent += other.Sent
	c.Dropped += other.Dropped
	c.Unparseable += other.Unparseable
	c.ProcessedWithError += other.ProcessedWithError
}

// parseExceptions is what Druid's maxParseExceptions limits.
func (c Counts) parseExceptions() int64 { return c.Unparseable + c.ProcessedWithError }

// Sink takes one segment, which write produces. It gets one call at a time, in input order within a chunk.
type Sink func(chunk chrono.Interval, write func(io.Writer) (segments.Info, error)) error
