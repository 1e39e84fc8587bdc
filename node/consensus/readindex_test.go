package consensus

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"
)

func TestEveryReplicaReadsEveryAcknowledgedWrite(t *testing.T) {
	t.Parallel()
	all := startReplicas(t, 3, 1)
	for i := range 40 {
		value := strconv.Itoa(i)
		all[i%len(all)].write(value)
		for _, r := range all {
			if !has(r.current(), value) {
				t.Fatalf("%s missed write %s", r.name, value)
			}
		}
	}
}

func TestLeaderWithOnlyNonVotersConfirmsNothing(t *testing.T) {
	t.Parallel()
	all := startReplicas(t, 3, 2)
	old, majority := all[0], all[1:3]
	mend := partition([]*replica{old, all[3], all[4]}, majority)
	// It still believes that it leads, and both non-voters agree.
	if index, err := old.confirmIndex(); err == nil {
		t.Fatalf("it confirmed index %d", index)
	}
	majority[0].write("newer")
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := all[3].Current(ctx); err == nil {
		t.Fatal("the minority answered a read")
	}
	mend()
	if !has(old.current(), "newer") {
		t.Error("the old leader missed a write")
	}
}

func TestNewLeaderCommitsBeforeItConfirms(t *testing.T) {
	t.Parallel()
	all := startReplicas(t, 3, 0)
	all[0].write("last")
	before := all[0].State().Index()
	all[0].stop()
	// Raft's own empty entry is before+1, and the leader's command follows it.
	if state := all[1].current(); !has(state, "last") || state.Index() < before+2 {
		t.Errorf("read at %d, after a write at %d", state.Index(), before)
	}
}

func TestReadAfterAConfigurationEntry(t *testing.T) {
	t.Parallel()
	r := startReplicas(t, 1, 0)[0]
	before := r.State().Index()
	must(t, r.Add(t.Context(), "absent"))
	if state, err := r.Current(t.Context()); err != nil || state.Index() != before+1 {
		t.Errorf("got %v", err)
	}
}

func TestCallersShareOnlyRoundsThatBeginAfterThem(t *testing.T) {
	began, finish := make(chan struct{}), make(chan struct{})
	var runs uint64
	shared := rounds{run: func() (uint64, error) {
		runs++
		began <- struct{}{}
		<-finish
		return runs, nil
	}}
	var callers sync.WaitGroup
	expect := func(ctx context.Context, want uint64) {
		callers.Go(func() {
			if got, err := shared.join(ctx); err != nil || got != want {
				t.Errorf("got round %d, %v; want %d", got, err, want)
			}
		})
	}
	expect(t.Context(), 1)
	<-began
	for range 10 {
		waiting := arrival{t.Context(), make(chan struct{})}
		expect(waiting, 2)
		<-waiting.arrived
	}
	close(finish)
	<-began
	callers.Wait()
}

// arrival is a context that tells when its holder starts to wait.
type arrival struct {
	context.Context
	arrived chan struct{}
}

func (a arrival) Done() <-chan struct{} {
	close(a.arrived)
	return a.Context.Done()
}
