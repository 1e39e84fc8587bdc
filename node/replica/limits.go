package replica

import "time"

const (
	// A second peer is tried once the first has had hedgeAfter, plus the time that the file
	// takes at expectedBytesPerSecond. That is several slow fsyncs, and costs a frozen
	// peer's clients one short stall.
	hedgeAfter             = 300 * time.Millisecond
	expectedBytesPerSecond = 20 << 20

	// A copy is given up after copyTimeout, plus the time that the file takes at
	// slowestBytesPerSecond. It catches a peer that answers pings while its disk hangs.
	copyTimeout           = 20 * time.Second
	slowestBytesPerSecond = 1 << 20

	// suspicionLasts is how long a peer that failed is asked last; about as long as gossip
	// takes to declare it dead.
	suspicionLasts = 5 * time.Second

	// retryPause spaces the rounds in which every peer refused at once.
	retryPause = 100 * time.Millisecond
)

func transferTime(size, bytesPerSecond int64) time.Duration {
	return time.Duration(float64(size) / float64(bytesPerSecond) * float64(time.Second))
}
