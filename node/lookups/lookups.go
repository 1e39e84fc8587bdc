// Package lookups reads Druid's lookup specs and stores them in the metadata.
//
// No command is ever repeated here: a late copy could bring a deleted lookup back. A user who
// is told that the outcome is unknown can read the stored version.
package lookups

import (
	"context"
	"crypto/rand"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

// Cluster is what this package needs of a cluster.Cluster.
type Cluster interface {
	Current(ctx context.Context) (*raftfsm.State, error)
	Propose(ctx context.Context, command raftfsm.Command) (raftfsm.Outcome, error)
}

// Service changes the cluster's lookups. A change that returns nil holds for every later query.
type Service struct {
	cluster Cluster
	turns   *semaphore.Weighted
}

// New returns a Service.
func New(c Cluster) *Service { return &Service{cluster: c, turns: semaphore.NewWeighted(maxParsing)} }

// Put stores one lookup.
func (s *Service) Put(ctx context.Context, tier, name string, body []byte) error {
	return s.put(ctx, body, func(u *update, spec *jsonobject.Object) error {
		u.readSpec(tier, name, spec)
		return spec.Finish()
	})
}

// PutAll stores all the lookups of a bulk update, or none.
func (s *Service) PutAll(ctx context.Context, body []byte) error {
	return s.put(ctx, body, func(u *update, tiers *jsonobject.Object) error {
		u.readTiers(tiers)
		return tiers.Err()
	})
}

// Delete removes a lookup, or a whole tier if name is empty.
func (s *Service) Delete(ctx context.Context, tier, name string) error {
	if len(tier) > maxNameBytes || len(name) > maxNameBytes {
		return problem.New(problem.NotFound, "there is no such lookup")
	}
	return s.propose(ctx, raftfsm.Command{DeleteLookups: &raftfsm.DeleteLookups{Tier: tier, Name: name}})
}

func (s *Service) put(ctx context.Context, body []byte, read func(*update, *jsonobject.Object) error) error {
	if err := s.turns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.turns.Release(1)
	o, err := jsonobject.ParseObject(body, "", jsonobject.Strict)
	if err != nil {
		return err
	}
	var u update
	if err := read(&u, o); err != nil || len(u.lookups) == 0 {
		return err
	}
	// What would be rejected is not worth uploading.
	state, err := s.cluster.Current(ctx)
	if err != nil {
		return err
	}
	if err := refusal(state.CheckLookups(u.lookups)); err != nil {
		return err
	}
	id, sent := rand.Text(), 0
	for ; len(u.entries)-sent > partBytes; sent += partBytes {
		part := &raftfsm.UploadLookups{Upload: id, Offset: sent, Data: u.entries[sent : sent+partBytes]}
		if err := s.propose(ctx, raftfsm.Command{UploadLookups: part}); err != nil {
			return fmt.Errorf("no lookup was changed, because a part of the update was not stored: %w", err)
		}
	}
	return s.propose(ctx, raftfsm.Command{PutLookups: &raftfsm.PutLookups{Lookups: u.lookups, Upload: id, Tail: u.entries[sent:]}})
}

func (s *Service) propose(ctx context.Context, command raftfsm.Command) error {
	outcome, err := s.cluster.Propose(ctx, command)
	if err != nil {
		return err
	}
	return refusal(outcome)
}

var refusalKinds = map[raftfsm.Rejection]problem.Kind{
	raftfsm.LookupNotNewer: problem.Conflict,
	raftfsm.LookupsFull:    problem.TooLarge,
	raftfsm.NoSuchLookup:   problem.NotFound,
	raftfsm.UploadLost:     problem.Unavailable,
	raftfsm.Malformed:      problem.Internal,
}

func refusal(outcome raftfsm.Outcome) error {
	if !outcome.Rejected() {
		return nil
	}
	return problem.New(refusalKinds[outcome.Rejection], "%s", outcome.Detail)
}
