package consensus

import (
	"context"
	"time"

	"github.com/hashicorp/raft"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

var errNoLeader = problem.New(problem.Unavailable,
	"the cluster has had no leader for %v: most of its voters are down, or this node cannot reach them", Patience)

// leadership is a stretch of time in which this node knew one leader, or none.
type leadership struct {
	id    string
	since time.Time
	ended chan struct{}
}

func newLeadership(id string) *leadership {
	return &leadership{id: id, since: time.Now(), ended: make(chan struct{})}
}

// Leader is the id of the leader as this node knows it, or "".
func (r *Raft) Leader() string {
	_, id := r.raft.LeaderWithID()
	return string(id)
}

// IsLeader reports whether this node believes that it leads.
func (r *Raft) IsLeader() bool { return r.raft.State() == raft.Leader }

// Leaderless reports whether this node has known no leader for Patience.
func (r *Raft) Leaderless() bool {
	known := r.leader.Load()
	return known.id == "" && time.Since(known.since) >= Patience
}

func (r *Raft) followLeadership() {
	changes := make(chan raft.Observation, 1)
	r.raft.RegisterObserver(raft.NewObserver(changes, false, func(o *raft.Observation) bool {
		_, aboutLeader := o.Data.(raft.LeaderObservation)
		return aboutLeader
	}))
	for {
		if id := r.Leader(); id != r.leader.Load().id {
			close(r.leader.Swap(newLeadership(id)).ended)
		}
		select {
		case <-changes:
		case <-r.closed.Done():
			return
		}
	}
}

// establishTerms commits a command at the start of each term that this node
// leads. Until then its commit index may be behind its predecessor's, or rest on
// Raft's own empty entry, which the state machine never sees.
func (r *Raft) establishTerms() {
	noop, err := raftfsm.Command{Noop: &raftfsm.Noop{}}.Encode()
	if err != nil {
		r.fail(err)
		return
	}
	for {
		var again <-chan time.Time
		if term := r.raft.CurrentTerm(); r.IsLeader() && r.established.Load() != term {
			if _, err := r.apply(r.closed, noop); err == nil && r.raft.CurrentTerm() == term {
				r.established.Store(term)
			}
			again = time.After(retryPause)
		}
		select {
		case <-again:
		case <-r.raft.LeaderCh():
		case <-r.closed.Done():
			return
		}
	}
}

// awaitLeader waits for a leader, unless there has been none for Patience.
func (r *Raft) awaitLeader(ctx context.Context) (string, error) {
	for {
		known := r.leader.Load()
		if known.id != "" {
			return known.id, nil
		}
		select {
		case <-known.ended:
		case <-time.After(time.Until(known.since.Add(Patience))):
			return "", errNoLeader
		case <-ctx.Done():
			return "", ctx.Err()
		case <-r.closed.Done():
			return "", errStopped
		}
	}
}

// untilDeposed gives a context for a call to the leader, which ends soon after
// another node is known to lead. The old leader may be frozen.
func (r *Raft) untilDeposed(ctx context.Context, leader string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for known := r.leader.Load(); known.id == leader || known.id == ""; known = r.leader.Load() {
			select {
			case <-known.ended:
			case <-ctx.Done():
				return
			}
		}
		_ = r.pause(ctx, deposedGrace) // however it ends, the call is over
	}()
	return ctx, cancel
}

func (r *Raft) pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-r.closed.Done():
		return errStopped
	}
}

// HandOver makes another voter the leader, so that the cluster need not wait
// for an election when this node stops.
func (r *Raft) HandOver(ctx context.Context, to string) error {
	return r.wait(ctx, r.raft.LeadershipTransferToServer(raft.ServerID(to), raft.ServerAddress(to)))
}
