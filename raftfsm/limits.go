package raftfsm

import "time"

// These limits decide what Apply does, so changing one needs a new Version.
const (
	// Replicas is how many nodes hold each segment, in a cluster that has that many.
	Replicas = 2

	// keyLifetime and maxKeys bound each datasource's idempotency keys: a day outlasts any
	// client's retries, and a million keys take about 130 MB.
	keyLifetime = 24 * time.Hour
	maxKeys     = 1_000_000

	// maxWriters bounds the stored outcomes. A process has as many writers as it has had
	// publishes in flight at once, so this covers hundreds of restarts.
	maxWriters = 10_000

	// maxEndedTasks is how many finished tasks still have a status.
	maxEndedTasks = 1_000

	// MaxLookups and MaxLookupBytes bound all lookups together, which are in every snapshot and
	// in every node's memory. An entry counts as its key, its value and their lengths.
	MaxLookups     = 2_000
	MaxLookupBytes = 128 << 20
)
