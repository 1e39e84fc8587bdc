package consensus

import (
	"context"
	"net/http"

	"github.com/hengedb/henge/node/peer"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

const (
	readIndexPath = "/peer/v1/raft/read-index"
	progressPath  = "/peer/v1/raft/progress"
)

var errUnconfirmed = problem.New(problem.Unavailable, "the leader cannot reach a majority of the voters")

// Current returns a state that includes every command committed before the call.
// It gives problem.Unavailable if that takes longer than Patience, and at once
// if there has been no leader for that long.
func (r *Raft) Current(ctx context.Context) (*raftfsm.State, error) {
	// The only voter has nobody to ask, and usually nothing to wait for.
	if index, term, ok := r.commitIndex(); ok && r.votesAlone() && r.leadsIn(term) {
		if state := r.State(); state.Index() >= index {
			return state, nil
		}
	}
	bounded, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	state, err := r.awaitReadIndex(bounded)
	switch fault := r.LogFault(); {
	case err == nil:
		return state, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case fault != nil:
		return nil, fault
	case bounded.Err() != nil && r.Leader() == "":
		return nil, errNoLeader
	case bounded.Err() != nil:
		return nil, problem.New(problem.Unavailable, "this node could not catch up with the cluster's leader in %v", Patience)
	}
	return nil, err
}

func (r *Raft) awaitReadIndex(ctx context.Context) (*raftfsm.State, error) {
	for {
		if _, err := r.awaitLeader(ctx); err != nil {
			return nil, err
		}
		if index, err := r.reads.join(ctx); err == nil {
			return r.Await(ctx, index)
		}
		if err := r.pause(ctx, retryPause); err != nil {
			return nil, err
		}
	}
}

type readIndex struct {
	Index uint64 `json:"index"`
}

func (r *Raft) askLeaderForIndex() (uint64, error) {
	ctx, cancel := context.WithTimeout(r.closed, roundTimeout)
	defer cancel()
	leader := r.leader.Load().id
	if leader == r.id {
		return r.confirmations.join(ctx)
	}
	ctx, release := r.untilDeposed(ctx, leader)
	defer release()
	answer, err := peer.Ask[readIndex](ctx, r.network, leader, readIndexPath, nil)
	return answer.Index, err
}

func (r *Raft) serveReadIndex(request *http.Request) (readIndex, error) {
	index, err := r.confirmations.join(request.Context())
	return readIndex{index}, err
}

// commitIndex is the leader's commit index, if it has committed in this term.
func (r *Raft) commitIndex() (index, term uint64, ok bool) {
	term = r.established.Load()
	index = r.raft.CommitIndex()
	return index, term, r.leadsIn(term)
}

func (r *Raft) leadsIn(term uint64) bool { return r.IsLeader() && r.raft.CurrentTerm() == term }

// confirmIndex notes the commit index and then proves that no later leader
// existed at that moment: one would have needed a majority of the voters in a
// higher term. Raft's VerifyLeader does not prove this, as it also counts
// non-voters, and heartbeats sent before it was called.
func (r *Raft) confirmIndex() (uint64, error) {
	index, term, ok := r.commitIndex()
	if !ok {
		return 0, errNotLeader
	}
	ctx, cancel := context.WithTimeout(r.closed, roundTimeout)
	defer cancel()
	voters := r.Voters()
	terms := make(chan uint64, len(voters)) // 0 for no answer
	for _, id := range voters {
		if id == r.id {
			terms <- term
			continue
		}
		go func() {
			theirs, _ := r.termRounds(id).join(ctx)
			terms <- theirs
		}()
	}
	confirmed := 0
	for range voters {
		switch theirs := <-terms; {
		case theirs > term || !r.leadsIn(term):
			return 0, errNotLeader
		case theirs > 0:
			confirmed++
		}
		if confirmed > len(voters)/2 {
			return index, nil
		}
	}
	return 0, errUnconfirmed
}

// termRounds asks a voter for its term. A question outlives the read that no
// longer needs it, so that its connection is kept; and there is one at a time,
// so that they do not pile up at a frozen voter.
func (r *Raft) termRounds(id string) *rounds {
	known, ok := r.terms.Load(id)
	if !ok {
		known, _ = r.terms.LoadOrStore(id, &rounds{run: func() (uint64, error) {
			theirs, err := r.askProgress(r.closed, id)
			return theirs.Term, err
		}})
	}
	return known.(*rounds)
}

type progress struct {
	Term    uint64 `json:"term"`
	Applied uint64 `json:"applied"`
}

// askProgress gives the zero progress with an error.
func (r *Raft) askProgress(ctx context.Context, id string) (progress, error) {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	theirs, err := peer.Ask[progress](ctx, r.network, id, progressPath, nil)
	if err != nil {
		return progress{}, err
	}
	return theirs, nil
}

func (r *Raft) serveProgress(*http.Request) (progress, error) {
	return progress{Term: r.raft.CurrentTerm(), Applied: r.State().Index()}, nil
}
