package running

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/hengedb/henge/node/peer"
	"github.com/hengedb/henge/query/problem"
)

// cancelPath takes a query's id as its body.
const cancelPath = "/peer/v1/cancel"

// Cancel stops every query with that id, on every node that can be reached.
func (q *Queries) Cancel(ctx context.Context, id string) {
	q.cancelHere(id)
	// A client need not wait for the answer.
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelPatience)
	defer stop()
	var calls sync.WaitGroup
	for _, node := range q.cluster.Nodes() {
		if node.ID != q.cluster.ID() {
			calls.Go(func() {
				if response, err := q.cluster.Call(ctx, node.ID, http.MethodPost, cancelPath, strings.NewReader(id)); err == nil {
					response.Body.Close()
				}
			})
		}
	}
	calls.Wait()
}

func (q *Queries) serveCancel(w http.ResponseWriter, r *http.Request) {
	id, err := io.ReadAll(io.LimitReader(r.Body, http.DefaultMaxHeaderBytes))
	if err != nil {
		peer.WriteError(w, err)
		return
	}
	q.cancelHere(string(id))
}

func (q *Queries) cancelHere(id string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for query, cancel := range q.open {
		if query.ID == id {
			cancel(problem.New(problem.Cancelled, "query %s was cancelled", id))
		}
	}
}
