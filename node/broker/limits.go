package broker

import "time"

const (
	// A holder is slow, and the other replicas are asked too, once it has taken slowFactor
	// times as long as the first holder to answer, and at least minSlow. A fixed limit would
	// run every heavy query twice.
	slowFactor = 4
	minSlow    = 300 * time.Millisecond
	// slowAlone is the limit when only one holder was asked, so that there is nothing to compare with.
	slowAlone = 2 * time.Second

	// lookupPatience is how long a holder waits to apply a lookup before it asks to be sent it.
	lookupPatience = 250 * time.Millisecond

	// answerTimeout frees the place and the memory of a part whose asker has frozen.
	answerTimeout = 5 * time.Minute

	// maxNamedIntervals keeps an error message or a header short.
	maxNamedIntervals = 20

	// maxRequestSegments is more than the metadata is meant to hold in all.
	maxRequestSegments = 1 << 24
)
