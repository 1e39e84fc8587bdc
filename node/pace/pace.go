// Package pace times a node's background work.
package pace

import (
	"context"
	"time"
)

// restFactor keeps a loop that scans the metadata under 5% of a core, however large that grows.
const restFactor = 20

// Sleep waits, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// Rest is how long to wait before repeating a scan that began at start and has just ended.
func Rest(period time.Duration, start time.Time) time.Duration {
	// A process that was suspended in mid-scan must not take that for the scan's cost.
	return min(max(period, restFactor*time.Since(start)), 30*period)
}

// Every repeats a scan until ctx ends, resting before each.
func Every(ctx context.Context, period time.Duration, scan func()) {
	for rest := period; Sleep(ctx, rest); {
		start := time.Now()
		scan()
		rest = Rest(period, start)
	}
}
