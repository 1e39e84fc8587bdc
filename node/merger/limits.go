package merger

import "time"

const (
	// maxWeight bounds a merge's output at 4 million rows or 256 MiB, and so its memory.
	maxWeight = 4 << 20
	// bytesPerWeight makes large rows count for more than one.
	bytesPerWeight = 64
	// cellsPerWeight does the same for rolled-up rows, whose columns a merge loads all at once.
	cellsPerWeight = 8

	// tierWidth is the ratio between tiers, and how many segments of one make a merge worth
	// doing. A row is rewritten about four times on its way from the smallest to maxWeight.
	tierWidth = 8
	// smallestTier ends where rewriting the rows starts to cost more than the fsync does.
	smallestTier = 1 << 10
	// lightWeight ends the tiers whose merges have a worker of their own, so that they never
	// wait behind one that takes seconds.
	lightWeight = smallestTier * tierWidth

	// A tier that is still filling is left until it has maxInputs segments, or has had no new
	// one for settleTime, or has waited maxWait. A burst is then rewritten once, not twice.
	maxInputs  = 64
	settleTime = time.Second
	maxWait    = 5 * time.Second

	// quietTime is how long a chunk goes without a write before it is compacted.
	quietTime = 5 * time.Minute

	// Pushes are refused while this many segments wait for a merge in one chunk, or in one
	// datasource. Both are several times what builds up between two rounds of merges.
	maxChunkBacklog      = 2_000
	maxDataSourceBacklog = 50_000

	// planEvery is how often an idle worker looks for merges, and a busy one looks again.
	planEvery = 500 * time.Millisecond
	// failurePause keeps a merge that cannot succeed from using a core.
	failurePause = 10 * time.Second
	// patience is how long a merge waits for a peer or a leader.
	patience = 5 * time.Second
)
