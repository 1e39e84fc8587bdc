// Package source finds and opens the inputs of a batch task.
package source

import (
	"io"
	"strings"
)

// Source is where a task's data is.
type Source interface {
	// Inputs fixes the list of inputs, in the order in which they are read.
	// Files must lie within the directory ingestRoot, and be in none of the private paths.
	Inputs(ingestRoot string, private ...string) ([]Input, error)
}

// Input is one file, or its like.
type Input struct {
	Name string // for messages
	// Open gives the bytes, decompressed. It may be called more than once.
	Open func() (io.ReadCloser, error)
}

// Inline is data that stands in the spec.
type Inline struct{ Data string }

// Inputs returns the one input.
func (s Inline) Inputs(string, ...string) ([]Input, error) {
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(s.Data)), nil }
	return []Input{{Name: "inline data", Open: open}}, nil
}
