package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/hengedb/henge/api/reply"
	"github.com/hengedb/henge/query/native"
	"github.com/hengedb/henge/query/problem"
)

func (s server) dataSources(w http.ResponseWriter, r *http.Request) error {
	state, err := s.metadata(w, r)
	if err != nil {
		return err
	}
	reply.JSON(w, r, http.StatusOK, state.DataSources())
	return nil
}

func (s server) query(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(w, r, "a query", maxQueryBytes)
	if err != nil {
		return err
	}
	q, err := native.Parse(body)
	if err != nil {
		return err
	}
	id := cmp.Or(q.ID, rand.Text())
	w.Header().Set("X-Druid-Query-Id", id)

	ctx := r.Context()
	if q.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, q.Timeout)
		defer cancel()
	}
	err = s.runQuery(ctx, w, q, reply.Pretty(r))
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return problem.New(problem.Timeout, "query %s did not finish within its timeout of %d ms", id, q.Timeout.Milliseconds())
	}
	return err
}

func (s server) runQuery(ctx context.Context, w http.ResponseWriter, q *native.Query, pretty bool) error {
	snapshot, err := s.node.Broker().Snapshot(ctx, q.AllowPartial)
	if err != nil {
		return err
	}
	if snapshot.Stale {
		markStale(w)
	}
	result := newResultStream(ctx, w, snapshot.Missing)
	writer := q.NewWriter(result, pretty)
	if err = snapshot.Query(ctx, q.Plan, writer.Write); err == nil {
		err = writer.Close()
	}
	return result.finish(err)
}
