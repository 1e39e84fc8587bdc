package aggregate

import (
	"github.com/go-json-experiment/json"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/segments"
)

// Stored is how a segment's rows were rolled up.
type Stored struct {
	Combined    bool
	Granularity *chrono.Granularity // nil if the segment does not say
	Metrics     []Spec              // each reads the column of its own name
}

// ReadStored reads a layout's Rollup.
func ReadStored(layout segments.Layout) (Stored, error) {
	r, err := readDescription(layout.Rollup)
	if err != nil || layout.Rollup == "" {
		return Stored{}, err
	}
	var description rollupDescription
	err = json.Unmarshal([]byte(layout.Rollup), &description)
	return Stored{Combined: r.combine, Granularity: &description.Granularity, Metrics: r.metrics}, err
}
