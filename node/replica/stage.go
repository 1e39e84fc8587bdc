package replica

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/hengedb/henge/node/pace"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/store"
)

// Stage gets a file fsynced on one other member, and returns that member; or "", if there is
// none. While every peer fails, it keeps trying for as long as patience.
func (s *Service) Stage(ctx context.Context, id store.FileID, stamp uint64, contents *io.SectionReader, patience time.Duration) (string, error) {
	for start := time.Now(); ; {
		peers := s.stagingOrder()
		if len(peers) == 0 {
			return "", nil
		}
		holder, err := s.stageOnAny(ctx, peers, fmt.Sprintf("%s/%s/%d", filesPath, id, stamp), contents)
		if err == nil {
			return holder, nil
		}
		if time.Since(start) >= patience {
			return "", problem.New(problem.Unavailable, "nothing was written, because no other node could take the second copy: %w", err)
		}
		if !pace.Sleep(ctx, retryPause) {
			return "", ctx.Err()
		}
	}
}

func (s *Service) stagingOrder() []string {
	var peers []string
	for _, member := range s.cluster.State().Members() {
		if member.ID != s.cluster.ID() {
			peers = append(peers, member.ID)
		}
	}
	if len(peers) < 2 {
		return peers
	}
	first := s.turn.Add(1) % uint32(len(peers))
	return s.health.bestFirst(slices.Concat(peers[first:], peers[:first]))
}

// stageOnAny sends the file to the first peer, and to the next whenever one fails or is slow.
func (s *Service) stageOnAny(ctx context.Context, peers []string, path string, contents *io.SectionReader) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, copyTimeout+transferTime(contents.Size(), slowestBytesPerSecond))
	defer cancel()
	type result struct {
		peer string
		err  error
	}
	results := make(chan result, len(peers))
	var failures []error
	for started := 0; len(failures) < len(peers); {
		var slow <-chan time.Time
		if started < len(peers) {
			peer := peers[started]
			go func() {
				results <- result{peer, s.call(ctx, peer, http.MethodPut, path, io.NewSectionReader(contents, 0, contents.Size()))}
			}()
			if started++; started < len(peers) {
				slow = time.After(hedgeAfter + transferTime(contents.Size(), expectedBytesPerSecond))
			}
		}
		select {
		case <-slow:
			s.health.Failed(peers[started-1])
		case r := <-results:
			if r.err == nil {
				return r.peer, nil
			}
			if !errors.Is(ctx.Err(), context.Canceled) {
				s.health.Failed(r.peer)
			}
			failures = append(failures, r.err)
		}
	}
	return "", errors.Join(failures...)
}
