package push

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"golang.org/x/sync/semaphore"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestBodiesStayWithinTheirBudget(t *testing.T) {
	budget := semaphore.NewWeighted(MaxBodyBytes + minHeldBytes)
	text := bytes.Repeat([]byte("0123456789"), 100_000)
	for _, length := range []int64{int64(len(text)), -1} {
		b, err := readBody(t.Context(), budget, bytes.NewReader(text), length)
		if err != nil || !bytes.Equal(b.data, text) {
			t.Fatalf("length %d: %v", length, err)
		}
		if _, err := readBody(t.Context(), budget, endless{}, -1); !errors.Is(err, errNoMemory) {
			t.Errorf("a body that does not fit beside another gave %v", err)
		}
		b.release()
	}
	for _, length := range []int64{MaxBodyBytes + 1, -1} {
		if _, err := readBody(t.Context(), budget, endless{}, length); !errors.Is(err, errTooLarge) {
			t.Errorf("length %d gave %v", length, err)
		}
	}
	if _, err := readBody(t.Context(), budget, strings.NewReader("cut"), 10); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a body that was cut short gave %v", err)
	}
	if !budget.TryAcquire(MaxBodyBytes + minHeldBytes) {
		t.Error("some of the budget was not given back")
	}
}

type emptyCluster struct{ Cluster }

func (emptyCluster) State() *raftfsm.State { return raftfsm.NewState() }

func TestPushesAreRefusedWhileMergesLag(t *testing.T) {
	s := New(emptyCluster{}, nil, func(dataSource string) bool { return dataSource == "busy" }, false)
	defer s.Close()
	_, err := s.Push(t.Context(), Request{DataSource: "busy", Body: strings.NewReader("{}"), Length: 2})
	if problem.KindOf(err) != problem.Overloaded {
		t.Errorf("the push gave %v", err)
	}
}
