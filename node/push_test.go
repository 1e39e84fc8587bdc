package node

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hengedb/henge/node/publish"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

func TestDuplicatesInFlightCountOnce(t *testing.T) {
	nodes := startCluster(t, 3, 0)
	want := totals{}
	var clients sync.WaitGroup
	for i := range 20 {
		batch := fmt.Sprint(i)
		want[batch] = 3
		for _, n := range append(nodes, nodes[i%3]) {
			clients.Go(func() { n.push(batch, threeDays(batch)) })
		}
	}
	clients.Wait()
	if _, err := nodes[1].tryPush(t.Context(), "7", threeDays("other")); problem.KindOf(err) != problem.KeyReused {
		t.Errorf("a used key with another body gave %v", err)
	}
	wantTotals(t, want, nodes...)
	awaitCopies(t, nodes...)
}

func TestALostReplyIsRetriedEvenAfterTheClientHasGone(t *testing.T) {
	n := startCluster(t, 1, 0)[0]
	client, hangUp := context.WithCancel(t.Context())
	var attempts atomic.Int32
	answered := make(chan struct{})
	n.tap.propose.Store(new(proposeHook(func(ctx context.Context, command raftfsm.Command) (raftfsm.Outcome, error) {
		switch attempts.Add(1) {
		case 1:
			hangUp()
			<-answered
			return raftfsm.Outcome{}, errors.New("the request was lost")
		case 2, 3:
			n.do(command)
			return raftfsm.Outcome{}, errors.New("the reply was lost")
		}
		return n.cluster.Propose(ctx, command)
	})))
	if _, err := n.tryPush(client, "", threeDays("a")); !errors.Is(err, publish.ErrUnknownOutcome) {
		t.Errorf("the client was told %v", err)
	}
	close(answered)
	n.push("", threeDays("b"))
	wantTotals(t, totals{"a": 3, "b": 3}, n)
}

func TestARejectedGroupSparesItsInnocentMembers(t *testing.T) {
	nodes := startCluster(t, 3, 0)
	// Holding each publish back makes groups. One key of each is then used elsewhere first.
	keys := sync.Map{}
	var rejected atomic.Bool
	nodes[0].tap.propose.Store(new(proposeHook(func(ctx context.Context, command raftfsm.Command) (raftfsm.Outcome, error) {
		if p := command.Publish; p != nil && p.Push != nil && !rejected.Load() {
			time.Sleep(50 * time.Millisecond)
			if len(p.Push.Keys) > 1 {
				batch, _ := keys.Load(p.Push.Keys[0].Answer.Sent)
				nodes[1].push(batch.(string), strings.Repeat(threeDays(batch.(string)), int(p.Push.Keys[0].Answer.Sent/3)))
			}
		}
		outcome, err := nodes[0].cluster.Propose(ctx, command)
		if outcome.Rejection == raftfsm.KeyUsed {
			rejected.Store(true)
		}
		return outcome, err
	})))
	want := totals{}
	for !rejected.Load() && !t.Failed() {
		var clients sync.WaitGroup
		for range 4 {
			size := len(want) + 1 // A batch's size tells the hook which it is.
			batch := fmt.Sprint(size)
			want[batch], want["no key "+batch] = 3*int64(size), 3
			keys.Store(want[batch], batch)
			clients.Go(func() { nodes[0].push(batch, strings.Repeat(threeDays(batch), size)) })
			clients.Go(func() { nodes[0].push("", threeDays("no key "+batch)) })
		}
		clients.Wait()
	}
	wantTotals(t, want, nodes...)
}

func TestRowsAreParsedAgainWhenTheSchemaChangesUnderThem(t *testing.T) {
	n := startCluster(t, 1, 0)[0]
	n.before(isPush, func() {
		n.declare(strings.Replace(ledgerSchema("day"), `"fieldName": "amount"`, `"fieldName": "cents"`, 1))
	})
	n.push("key", `{"ts": 0, "batch": "a", "amount": 1, "cents": 100}`+"\n")
	wantTotals(t, totals{"a": 100}, n)
}

func TestAFrozenOrFailingPeerIsReplaced(t *testing.T) {
	nodes := startCluster(t, 3, 0)
	frozen := nodes[1].cluster.ID()
	nodes[0].tap.call.Store(new(callHook(func(ctx context.Context, node, method, _ string) error {
		if node == frozen && method == http.MethodPut {
			<-ctx.Done()
		}
		return ctx.Err()
	})))
	nodes[0].push("", threeDays("a"))
	for g := range nodes[0].current().Segments() {
		if g.HeldBy(frozen) {
			t.Errorf("segment %d is recorded on the frozen node", g.Number)
		}
	}

	nodes[0].tap.call.Store(new(callHook(func(context.Context, string, string, string) error { return errors.New("disk full") })))
	if _, err := nodes[0].tryPush(t.Context(), "key", threeDays("b")); problem.KindOf(err) != problem.Unavailable || !strings.Contains(err.Error(), "disk full") {
		t.Errorf("with no peer to copy to, a push gave %v", err)
	}
	nodes[0].tap.call.Store(nil)
	wantTotals(t, totals{"a": 3}, nodes...)
	awaitSwept(t, nodes...)
}

func TestFilesAreStagedAgainWhenANodeJoinsBeforeThePublish(t *testing.T) {
	first := startCluster(t, 1, 0)[0]
	staged, joined := make(chan struct{}), make(chan struct{})
	first.before(isPush, func() { close(staged); <-joined })
	var client sync.WaitGroup
	client.Go(func() { first.push("", threeDays("a")) })
	<-staged
	second := first.join()
	close(joined)
	client.Wait()
	for g := range first.current().Segments() {
		if !second.store.Has(g.File) {
			t.Errorf("segment %d was acknowledged with one copy", g.Number)
		}
	}
	wantTotals(t, totals{"a": 3}, first, second)
}

func TestFilesThatWereSweptBeforeThePublishAreNotCommitted(t *testing.T) {
	n := startCluster(t, 1, 0)[0]
	staged, swept := make(chan struct{}), make(chan struct{})
	n.before(isPush, func() { close(staged); <-swept })
	var client sync.WaitGroup
	client.Go(func() {
		if _, err := n.tryPush(t.Context(), "key", threeDays("a")); problem.KindOf(err) != problem.Unavailable {
			t.Errorf("the push gave %v", err)
		}
	})
	<-staged
	awaitSwept(t, n)
	close(swept)
	client.Wait()
	wantTotals(t, totals{}, n)

	// A file that is still there is only stamped again.
	n.before(isPush, n.passHorizon)
	n.push("key", threeDays("a"))
	awaitSwept(t, n)
	wantTotals(t, totals{"a": 3}, n)
}

func TestWithoutAQuorumWritesAreRefusedAndReadsAreStale(t *testing.T) {
	nodes := startCluster(t, 3, 0)
	nodes[0].push("", threeDays("a"))
	nodes[0].current()
	nodes[1].stopNode()
	nodes[2].stopNode()
	if _, err := nodes[0].tryPush(t.Context(), "", threeDays("b")); problem.KindOf(err) != problem.Unavailable {
		t.Errorf("a push gave %v", err)
	}
	if snapshot, err := nodes[0].broker.Snapshot(t.Context(), false); err != nil || !snapshot.Stale {
		t.Errorf("a read gave %+v, %v", snapshot, err)
	}
	eventually(t, "the node gives up on a leader", func() bool { return !nodes[0].cluster.Ready() })
	files := len(nodes[0].store.Files())
	_, err := nodes[0].tryPush(t.Context(), "", threeDays("c"))
	if left := len(nodes[0].store.Files()) - files; problem.KindOf(err) != problem.Unavailable || errors.Is(err, publish.ErrUnknownOutcome) || left != 0 {
		t.Errorf("with no leader, a push gave %v and left %d files", err, left)
	}
	wantTotals(t, totals{"a": 3}, nodes[0])
}
