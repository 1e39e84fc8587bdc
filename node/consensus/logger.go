package consensus

import (
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
)

// storageFaults rewords the messages of hashicorp/raft that an operator must
// act on. The rest are about elections and absent peers, which mend themselves.
var storageFaults = map[string]string{
	"failed to commit logs":      "cannot write the Raft log",
	"failed to append to logs":   "cannot write the Raft log",
	"failed to take snapshot":    "cannot save a snapshot of the metadata",
	"failed to copy snapshot":    "cannot receive a snapshot of the metadata",
	"failed to restore snapshot": "cannot read a snapshot of the metadata",
}

type raftLogger struct {
	hclog.Logger
	log *slog.Logger

	mu   sync.Mutex
	last time.Time
}

func newRaftLogger(log *slog.Logger) *raftLogger {
	return &raftLogger{Logger: hclog.NewNullLogger(), log: log}
}

func (l *raftLogger) With(...any) hclog.Logger { return l }

func (l *raftLogger) Error(message string, args ...any) {
	words, wanted := storageFaults[message]
	if !wanted {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.last) >= faultLogInterval {
		l.last = time.Now()
		l.log.Error(words, args...)
	}
}
