package consensus

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"github.com/hengedb/henge/query/problem"
)

// Raft tells followers of a commit only by repeating an empty message every
// commitTimeout, whether or not there is news. Short enough for fast reads, that
// costs an idle cluster a fifth of a core. So a message that would tell a follower
// nothing is held back until there is news, and then dropped in its favour.

// position is all that an empty message says.
type position struct{ term, last, commit uint64 }

func positionAfter(request *raft.AppendEntriesRequest) position {
	return position{request.Term, request.PrevLogEntry + uint64(len(request.Entries)), request.LeaderCommitIndex}
}

type acknowledgement struct {
	position
	at time.Time
}

// idler remembers what each follower has been told.
type idler struct {
	r       *Raft
	entries *watchedLog
	hold    time.Duration
	told    sync.Map // raft.ServerID to acknowledgement
}

func (i *idler) note(id raft.ServerID, request *raft.AppendEntriesRequest, accepted bool) {
	if accepted {
		i.told.Store(id, acknowledgement{positionAfter(request), time.Now()})
	} else {
		i.told.Delete(id)
	}
}

// superseded holds a request that repeats the last one accepted, and reports
// whether news came meanwhile. Raft counts the dropped request as contact with
// the follower, which is at most hold later than the truth; no read relies on that.
func (i *idler) superseded(id raft.ServerID, request *raft.AppendEntriesRequest) bool {
	known, _ := i.told.Load(id)
	last, _ := known.(acknowledgement)
	remaining := i.hold - time.Since(last.at)
	if len(request.Entries) > 0 || last.position != positionAfter(request) || remaining <= 0 {
		return false
	}
	tail, applied := i.entries.tail.Load(), i.r.Changed()
	if tail.index > last.last || i.r.raft.CommitIndex() > last.commit {
		return true
	}
	select {
	case <-tail.grown:
		return true
	case <-applied:
		return true
	case <-time.After(remaining):
	case <-i.r.closed.Done():
	}
	return false
}

// watchedLog tells when entries are appended, and why the latest were not.
type watchedLog struct {
	raft.LogStore
	tail  atomic.Pointer[logTail]
	fault atomic.Pointer[error]
}

type logTail struct {
	index uint64
	grown chan struct{}
}

func watchLog(store raft.LogStore) *watchedLog {
	l := &watchedLog{LogStore: store}
	l.tail.Store(&logTail{grown: make(chan struct{})})
	return l
}

func (l *watchedLog) StoreLogs(entries []*raft.Log) error {
	if err := l.LogStore.StoreLogs(entries); err != nil {
		l.fault.Store(new(problem.New(problem.Unavailable, "this node cannot write its Raft log: %w", err)))
		return err
	}
	l.fault.Store(nil)
	close(l.tail.Swap(&logTail{entries[len(entries)-1].Index, make(chan struct{})}).grown)
	return nil
}
