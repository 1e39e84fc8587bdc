package api

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/hengedb/henge/api/reply"
)

const (
	partialHeader  = "X-Henge-Partial"
	completeHeader = "X-Druid-Response-Complete"
)

// resultStream is the body of a query's answer. It holds back the first heldBytes, so that
// the status and headers can tell the truth about most answers. Past that, the only way to
// take them back is to break the connection.
type resultStream struct {
	w        http.ResponseWriter
	deadline time.Time // the query's; zero for none
	// missing lists the intervals that have been left out so far.
	missing func() string

	held      *[]byte
	streaming bool
	declared  string // what missing gave when the headers were sent
}

var heldBuffers = sync.Pool{New: func() any { return new([]byte) }}

func newResultStream(ctx context.Context, w http.ResponseWriter, missing func() string) *resultStream {
	deadline, _ := ctx.Deadline()
	return &resultStream{w: w, deadline: deadline, missing: missing, held: heldBuffers.Get().(*[]byte)}
}

func (s *resultStream) Write(p []byte) (int, error) {
	if !s.streaming && len(*s.held)+len(p) <= heldBytes {
		*s.held = append(*s.held, p...)
		return len(p), nil
	}
	deadline := time.Now().Add(writeTimeout)
	if !s.deadline.IsZero() && s.deadline.Before(deadline) {
		deadline = s.deadline
	}
	_ = http.NewResponseController(s.w).SetWriteDeadline(deadline) // Only a recorder has none.
	if !s.streaming {
		s.streaming = true
		s.declareMissing()
		reply.MarkJSON(s.w)
		s.w.Header().Set("Trailer", completeHeader)
		if _, err := s.w.Write(*s.held); err != nil {
			return 0, err
		}
	}
	return s.w.Write(p)
}

func (s *resultStream) declareMissing() {
	if s.declared = s.missing(); s.declared != "" {
		s.w.Header().Set(partialHeader, s.declared)
	}
}

// finish ends the answer of a query that ended with err. It returns err if the client can
// still be told of it, and otherwise aborts the connection.
func (s *resultStream) finish(err error) error {
	defer func() {
		*s.held = (*s.held)[:0]
		heldBuffers.Put(s.held)
	}()
	if s.streaming && (err != nil || s.missing() != s.declared) {
		panic(http.ErrAbortHandler)
	}
	if err != nil {
		return err
	}
	s.w.Header().Set(completeHeader, "true")
	if !s.streaming {
		s.declareMissing()
		reply.Bytes(s.w, http.StatusOK, *s.held)
	}
	return nil
}
