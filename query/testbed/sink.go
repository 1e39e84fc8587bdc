package testbed

import (
	"bytes"
	"io"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/segments"
)

// Sink publishes a segment that ingestion writes.
func (c *Cluster) Sink(chunk chrono.Interval, write func(io.Writer) (segments.Info, error)) error {
	var file bytes.Buffer
	if _, err := write(&file); err != nil {
		return err
	}
	return c.publish(c.dataSource, chunk, file.Bytes())
}
