package consensus

import (
	"context"
	"slices"

	"github.com/hashicorp/raft"
)

// Server is a node to which the log is replicated.
type Server struct {
	ID    string
	Voter bool
}

// Servers is Raft's latest configuration, which may not be committed yet.
func (r *Raft) Servers() []Server {
	var servers []Server
	for _, server := range r.raft.GetConfiguration().Configuration().Servers {
		servers = append(servers, Server{ID: string(server.ID), Voter: server.Suffrage == raft.Voter})
	}
	return servers
}

// Voters lists the ids of the servers that vote.
func (r *Raft) Voters() []string {
	var voters []string
	for _, server := range r.Servers() {
		if server.Voter {
			voters = append(voters, server.ID)
		}
	}
	return voters
}

func (r *Raft) votesAlone() bool { return slices.Equal(r.Voters(), []string{r.id}) }

// CaughtUp reports whether another node answers, and has applied nearly all
// that this one had when it asked.
func (r *Raft) CaughtUp(ctx context.Context, id string) bool {
	ours := r.State().Index()
	theirs, err := r.askProgress(ctx, id)
	return err == nil && theirs.Applied > 0 && theirs.Applied+maxLag >= ours
}

// Add starts to replicate to a node, without a vote. Like the other changes
// to the servers, it works only on the leader.
func (r *Raft) Add(ctx context.Context, id string) error {
	return r.wait(ctx, r.raft.AddNonvoter(raft.ServerID(id), raft.ServerAddress(id), 0, rpcTimeout))
}

// Promote gives a server a vote.
func (r *Raft) Promote(ctx context.Context, id string) error {
	return r.wait(ctx, r.raft.AddVoter(raft.ServerID(id), raft.ServerAddress(id), 0, rpcTimeout))
}

// Demote takes a server's vote away.
func (r *Raft) Demote(ctx context.Context, id string) error {
	return r.wait(ctx, r.raft.DemoteVoter(raft.ServerID(id), 0, rpcTimeout))
}

// Remove stops replicating to a server.
func (r *Raft) Remove(ctx context.Context, id string) error {
	return r.wait(ctx, r.raft.RemoveServer(raft.ServerID(id), 0, rpcTimeout))
}
