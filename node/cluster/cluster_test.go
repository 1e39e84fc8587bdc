package cluster

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/hengedb/henge/node/peer"
	"github.com/hengedb/henge/query/problem"
)

func (n *testNode) echo(to string) error {
	response, err := n.Call(n.t.Context(), to, http.MethodPost, "/peer/v1/echo", strings.NewReader("hello"))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); err != nil || string(body) != "hello" {
		n.t.Errorf("the echo is %q, %v", body, err)
	}
	return nil
}

func TestKilledLeaderIsReplacedAndReturns(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 3, Config{})
	leaderFirst(t, nodes)
	nodes[0].crash()
	index := nodes[1].mustPropose()
	eventually(t, "it is seen down, with its vote", func() bool {
		status := nodes[2].status(nodes[0].ID())
		return !status.Alive && status.SilentFor > 0 && status.Voter
	})

	nodes[0] = start(t, nodes[0].config)
	eventually(t, "it is ready", nodes[0].Ready)
	if got := nodes[0].State().Index(); got < index {
		t.Errorf("it was ready at entry %d of %d", got, index)
	}
	awaitHealthy(t, nodes...)
}

func TestWithoutQuorumReadsAreStaleAndWritesRefused(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 3, Config{})
	leaderFirst(t, nodes)
	last := nodes[0]
	index := last.mustPropose()
	nodes[1].crash()
	nodes[2].crash()

	if state, stale, err := last.Read(t.Context()); err != nil || !stale || state.Index() < index {
		t.Fatalf("Read: stale %v, %v", stale, err)
	}
	last.awaitWarning("no leader")
	if _, err := last.Propose(t.Context(), noop); !errors.Is(err, ErrNotProposed) || problem.KindOf(err) != problem.Unavailable {
		t.Errorf("Propose: %v", err)
	}
	if last.Ready() {
		t.Error("it is ready without a leader")
	}
}

func TestRestartedNodeWithoutQuorumAnswersNothing(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 3, Config{})
	for _, n := range nodes {
		n.crash()
	}
	nodes[2] = start(t, nodes[2].config)
	if _, _, err := nodes[2].Read(t.Context()); problem.KindOf(err) != problem.Unavailable {
		t.Errorf("Read: %v", err)
	}
	nodes[1], nodes[0] = start(t, nodes[1].config), start(t, nodes[0].config)
	awaitHealthy(t, nodes...)
}

func TestDeadVoterIsReplacedOnlyByALiveNode(t *testing.T) {
	t.Parallel()
	cfg := Config{DeadAfter: 100 * time.Millisecond}
	nodes := startCluster(t, 3, cfg)
	dead := nodes[2]
	dead.crash()
	eventually(t, "it is long dead", func() bool { return nodes[0].status(dead.ID()).SilentFor > 5*cfg.DeadAfter })
	if !nodes[0].status(dead.ID()).Voter {
		t.Fatal("it lost its vote with nobody to take it")
	}
	cfg.Join = []string{nodes[1].Address()}
	nodes[2] = start(t, cfg)
	awaitHealthy(t, nodes...)
	if status := nodes[0].status(dead.ID()); status.ID == "" || status.Voter {
		t.Errorf("it should be a member without a vote, and is %+v", status)
	}
}

func TestSixNodesHaveFiveVoters(t *testing.T) {
	t.Parallel()
	startCluster(t, 6, Config{})
}

func TestCloseFinishesRequestsAndHandsOver(t *testing.T) {
	t.Parallel()
	leader := open(t, Config{})
	entered := make(chan struct{})
	leader.Start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(entered)
		<-leader.running.Done()
		if _, err := leader.Propose(r.Context(), noop); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}))
	cfg := Config{Join: []string{leader.Address()}}
	second, third := start(t, cfg), start(t, cfg)
	awaitHealthy(t, leader, second, third)

	closed := make(chan error)
	go func() {
		<-entered
		closed <- leader.Close(t.Context())
	}()
	response, err := http.Get("http://" + leader.Address())
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if err := <-closed; err != nil || response.StatusCode != http.StatusOK {
		t.Errorf("the request got %s and Close %v", response.Status, err)
	}
	second.mustPropose()
	awaitHealthy(t, start(t, leader.config), second, third) // the port and the directory are free
}

func TestHoldingsSpread(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 3, Config{})
	if holdings := nodes[1].status(nodes[0].ID()).Holdings; holdings != nil {
		t.Errorf("holdings %v are known before they are set", holdings)
	}
	holdings := roaring64.BitmapOf(1, 1<<40)
	nodes[0].SetHoldings(holdings)
	for _, n := range nodes {
		eventually(t, "holdings are known", func() bool {
			got := n.status(nodes[0].ID()).Holdings
			return got != nil && got.Equals(holdings)
		})
	}
}

func TestOnlyMembersCallAndAreCalled(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 2, Config{})
	for _, to := range nodes {
		if err := nodes[0].echo(to.ID()); err != nil {
			t.Error(err)
		}
	}
	// This one knows the cluster's id, but has not been admitted.
	outsider := open(t, Config{Join: []string{nodes[0].Address()}})
	if err := outsider.form(t.Context()); err != nil {
		t.Fatal(err)
	}
	_, inbound := peer.Ask[struct{}](t.Context(), outsider.network, nodes[0].ID(), "/peer/v1/echo", []byte("{}"))
	for _, err := range []error{inbound, nodes[0].echo(outsider.ID())} {
		if err == nil || !strings.Contains(err.Error(), "not a member") {
			t.Errorf("got %v", err)
		}
	}
}
